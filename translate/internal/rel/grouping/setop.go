package grouping

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// SetOperation is INTERSECT or EXCEPT.
type SetOperation struct{ Except, All bool }

// CompareCounts does a set operation over the union of its two sides, in which a column says whether a row
// is from the left. It counts the copies of each row on each side. The result has further columns.
func (p *Planner) CompareCounts(op SetOperation, both rel.Relation, isLeft int) rel.Relation {
	onLeft, onRight := p.columns.NewCount(p.columns.Ref(isLeft)), p.columns.NewCount(scalar.Not(p.columns.Ref(isLeft)))
	counted := p.Summarize(both, p.columns.Refs(lists.Without(both.Own(), []int{isLeft})), onLeft, onRight).Relation
	l, r, zero := p.columns.Ref(onLeft.ID), p.columns.Ref(onRight.ID), scalar.Bigint(0)
	if op.Except && !op.All {
		return p.build.Filter(counted, p.typer.Apply("=", r, zero), p.typer.Apply(">", l, zero))
	}
	copies := p.typer.Call("least", l, r)
	if op.Except {
		copies = p.typer.Apply("-", l, r)
	}
	if !op.All {
		return p.build.Filter(counted, p.typer.Apply(">", copies, zero))
	}
	series := p.columns.NewSetCall(p.typer.Call(builtin.GenerateSeries, scalar.Bigint(1), copies), nil, diag.Nowhere)
	return p.build.Expand(counted, p.columns.NewExpansion(series))
}

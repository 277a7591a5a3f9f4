package decorrelate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// The functions here give the expression that stands for a subquery. No box is added until Supply is asked for it.

// Exists is EXISTS (subquery).
func (p *Planner) Exists(rows rel.Relation, location int32) *expr.Expr {
	return p.condition(&rel.Subquery{Kind: rel.ExistsSubquery, Rows: rows, Location: location})
}

// AddOperand makes an expression an operand of the Test of an ANY subquery. It gives the id under which the Test reads it.
func (p *Planner) AddOperand(sub *rel.Subquery, operand *expr.Expr) int {
	slot := p.columns.NewOf("", operand.Type, operand)
	sub.Operands, sub.Slots = append(sub.Operands, operand), append(sub.Slots, slot)
	return slot
}

// Any is true if the Test of a subquery holds for some row.
func (p *Planner) Any(sub *rel.Subquery) *expr.Expr {
	sub.Kind = rel.AnySubquery
	return p.condition(sub)
}

// All is true if the Test of a subquery holds for every row.
func (p *Planner) All(sub *rel.Subquery) *expr.Expr {
	sub.Test, sub.NullIsFalse = scalar.Not(sub.Test), false
	return scalar.Not(p.Any(sub))
}

func (p *Planner) condition(sub *rel.Subquery) *expr.Expr {
	id := p.columns.New("exists", types.Bool.Type())
	p.columns.At(id).Subquery = sub
	return p.columns.Ref(id)
}

// Value is a scalar subquery. The check for too many rows is left to the expression, so that only the rows of
// the enclosing query that ask for the value can fail.
func (p *Planner) Value(rows rel.Relation, location int32) *expr.Expr {
	column := p.columns.Ref(rows.Own()[0])
	value, count := p.columns.NewCall("first", column.Type, column), p.columns.NewCount(nil)
	value.Order = scalar.Order{{Value: column}}
	p.aggregates(rows, location, value, count)
	return expr.NewCase(expr.NewCall(builtin.AtMostOneRow, types.Bool.Type(), p.columns.Ref(count.ID)), p.columns.Ref(value.ID), scalar.Null(column.Type))
}

// Array is ARRAY (subquery), given its element. Where ORDER BY leaves the order open, the rows of a
// set-returning function keep theirs, even in a result that is revised.
func (p *Planner) Array(r rel.Result, element *expr.Expr, location int32) *expr.Expr {
	all := p.columns.NewCall("array_agg", element.Type.Array(), element)
	all.Order = slices.Clip(r.Order)
	for _, id := range r.In.Own() {
		if p.columns.At(id).IsOrdinal {
			all.Order = append(all.Order, scalar.SortTerm{Value: p.columns.Ref(id)})
		}
	}
	rows := p.Supply(r.In, all.Inputs()...)
	p.build.NoteHistorical(rows, "a subquery in an expression")
	p.aggregates(rows, location, all)
	return expr.NewCoalesce(p.columns.Ref(all.ID), expr.NewConst(train.Value{Type: element.Type.Array()}))
}

// aggregates makes the results of some calls stand for a subquery.
func (p *Planner) aggregates(rows rel.Relation, location int32, calls ...*rel.Call) {
	sub := &rel.Subquery{Kind: rel.ValueSubquery, Rows: rows, Calls: calls, Location: location}
	for _, call := range calls {
		p.columns.At(call.ID).Subquery = sub
	}
}

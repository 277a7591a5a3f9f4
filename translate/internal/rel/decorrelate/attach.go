package decorrelate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/scalar"
)

// attach adds the column that stands for a subquery to each row of a host relation.
func (p *Planner) attach(host rel.Relation, id int) rel.Relation {
	sub := p.columns.At(id).Subquery
	if p.report.Failed() {
		return host
	}
	host = p.Correlate(p.Supply(host, sub.Operands...), sub.Rows.Outer)
	kept := host.IDs
	var result *expr.Expr
	switch sub.Kind {
	case rel.ValueSubquery:
		return p.attachCalls(host, sub.Rows, sub.Calls...)
	case rel.ExistsSubquery:
		host, result = p.attachExists(host, sub, nil, nil)
	case rel.AnySubquery:
		host, result = p.attachAny(p.build.Extend(host, sub.Slots, sub.Operands), sub)
	}
	return p.build.Map(host, append(slices.Clip(kept), id), append(p.columns.Refs(kept), result))
}

// attachCalls adds aggregates over a subquery's rows. They are NULL where it has none.
func (p *Planner) attachCalls(host, rows rel.Relation, calls ...*rel.Call) rel.Relation {
	return p.joins.Join(graph.LeftJoin, host, p.grouping.Summarize(rows, nil, calls...).Relation)
}

// attachExists tests whether a subquery has a row whose keys equal some wanted values of the host.
func (p *Planner) attachExists(host rel.Relation, sub *rel.Subquery, wanted, keys []*expr.Expr) (rel.Relation, *expr.Expr) {
	count := p.columns.NewCount(nil)
	groups := p.grouping.Summarize(sub.Rows, keys, count)
	var conditions []*expr.Expr
	for i, key := range keys {
		conditions = append(conditions, p.typer.Apply("=", wanted[i], p.columns.Ref(groups.ID(key))))
	}
	kind := graph.LeftJoin
	if sub.Required && !host.Endless() && !groups.Endless() {
		kind = graph.InnerJoin // which lets the host be read by key
	}
	return p.joins.Join(kind, host, groups.Relation, conditions...), p.isPositive(count)
}

func (p *Planner) isPositive(count *rel.Call) *expr.Expr {
	return p.typer.Apply(">", expr.NewCoalesce(p.columns.Ref(count.ID), scalar.Bigint(0)), scalar.Bigint(0))
}

// attachAny gives true if some row passes the test, else NULL if the test of some row is NULL, else false.
func (p *Planner) attachAny(host rel.Relation, sub *rel.Subquery) (rel.Relation, *expr.Expr) {
	var wanted, keys []*expr.Expr
	tests := sub.Test.Conjuncts()
	for _, test := range tests {
		if key, ok := joins.AsEquality(test, sub.Slots, sub.Rows.IDs); ok {
			wanted, keys = append(wanted, key.Left), append(keys, key.Right)
		}
	}
	if len(keys) < len(tests) || len(keys) > 1 && !sub.NullIsFalse {
		return p.attachEveryPair(host, sub)
	}
	host, found := p.attachExists(host, sub, wanted, keys)
	if sub.NullIsFalse {
		return host, found
	}
	rows, nulls := p.columns.NewCount(nil), p.columns.NewCount(scalar.IsNull(keys[0]))
	unknown := scalar.AnyOf(p.isPositive(nulls), scalar.AllOf(p.isPositive(rows), scalar.IsNull(wanted[0])))
	return p.attachCalls(host, sub.Rows, rows, nulls), threeValued(found, unknown)
}

// attachEveryPair is attachAny for a test that is no key. It tests each distinct value of the operands against each row.
func (p *Planner) attachEveryPair(host rel.Relation, sub *rel.Subquery) (rel.Relation, *expr.Expr) {
	values := p.joins.Domain(host, lists.Union(sub.Slots, sub.Rows.Outer))
	pairs := p.joins.Join(graph.InnerJoin, values, sub.Rows, expr.NewCoalesce(sub.Test, scalar.Bool(true)))
	passed, notFailed := p.columns.NewCount(sub.Test), p.columns.NewCount(nil)
	return p.attachCalls(host, pairs, passed, notFailed), threeValued(p.isPositive(passed), p.isPositive(notFailed))
}

func threeValued(isTrue, elseUnknown *expr.Expr) *expr.Expr {
	return expr.NewCase(isTrue, scalar.Bool(true), expr.NewCase(elseUnknown, scalar.Null(types.Bool.Type()), scalar.Bool(false)))
}

package rel

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/present"
)

// In a result that is kept current, a Clock box goes before each Filter or Map that compares a row with now().
// It adds a column that stands in for now(), and retracts and adds the row again when a comparison changes.

// withClock adds a Clock box if some expressions need one, and restates them over its column.
func (b *Builder) withClock(in Relation, exprs []*expr.Expr) (Relation, []*expr.Expr) {
	if !in.Endless() || !slices.ContainsFunc(exprs, b.clock.FollowsClock) {
		return in, exprs
	}
	spec, instant := &graph.Clock{}, b.columns.New("now", types.Timestamptz.Type())
	exprs = lists.Map(exprs, func(e *expr.Expr) *expr.Expr {
		if !b.clock.FollowsClock(e) {
			return e
		}
		comparisons, _ := temporal.Comparisons(in.Localize(e))
		for _, comparison := range comparisons {
			if b.report.Charge(len(spec.Comparisons)); !slices.ContainsFunc(spec.Comparisons, comparison.Equal) {
				spec.Comparisons = append(spec.Comparisons, comparison)
			}
		}
		return temporal.At(e, b.columns.Ref(instant))
	})
	out := b.Add(spec, append(slices.Clip(in.IDs), instant), nil, in)
	return b.MarkRetracting(out, "a comparison with now()", "Compare with _time."), exprs
}

// filterByClock is Filter for conditions of which some follow the clock. The others go first, so that
// the Clock box holds no row which they rule out.
func (b *Builder) filterByClock(in Relation, conditions []*expr.Expr) Relation {
	timed, plain := lists.Partition(conditions, b.clock.FollowsClock)
	in = b.supplier.Supply(b.Filter(in, plain...), timed...)
	rows, timed := b.withClock(in, timed)
	return b.Add(&graph.Filter{Predicate: rows.Localize(expr.Conjoin(timed)), Keep: lists.UpTo[int](len(in.IDs))}, in.IDs, rows.Times(), rows)
}

// CheckNotByClock refuses something that needs final rows, if a Clock box is why those at a port are not.
func (b *Builder) CheckNotByClock(in graph.Port, what string, location int32) {
	if in.Box.Schema.Retracts && slices.ContainsFunc(graph.Upstream(in).Boxes, graph.Is[*graph.Clock]) {
		b.report.Fail(present.ErrOverClock(what).At(location))
	}
}

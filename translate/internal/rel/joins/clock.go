package joins

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/timebound"
	"aurora-sql/translate/internal/scalar"
)

// A Join box cannot keep a comparison with now() current, so such a condition becomes a filter or a column.

// deferClockConditions takes out of a set the comparisons with now() that have to wait until it is joined.
// The others filter their inputs first, so that a join can drop the rows that they rule out.
func (p *Planner) deferClockConditions(set Set) (Set, []*expr.Expr) {
	if !slices.ContainsFunc(set.Conditions, p.clock.FollowsClock) {
		return set, nil
	}
	// A lookup, a time bound and commit_time() need rows that are final.
	needsFinalRows := p.lookups.ForJoins() && !p.lookups.Provisional || slices.ContainsFunc(set.Conditions, func(e *expr.Expr) bool {
		timed := lists.Filter(set.Inputs, func(in rel.Relation) bool {
			return len(lists.Intersect(scalar.ColumnsIn(e), p.exact.StreamTimes(in))) > 0
		})
		return !p.clock.FollowsClock(e) && (len(timed) > 1 || builtin.ReadsClock(e))
	})
	var deferred []*expr.Expr
	deferred, set.Conditions = lists.Partition(set.Conditions, func(e *expr.Expr) bool {
		input := slices.IndexFunc(set.Inputs, func(in rel.Relation) bool { return in.CanCompute(e) })
		return p.clock.FollowsClock(e) && (needsFinalRows || input < 0 || !set.Inputs[input].Endless())
	})
	return set, deferred
}

// joinByClock is JoinWithin for conditions of which some follow the clock. It reports false if there are
// none, or if they cannot be taken out of the join.
func (p *Planner) joinByClock(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr, within *timebound.Bound) (rel.Relation, bool) {
	timed, plain := lists.Partition(conditions, p.clock.FollowsClock)
	if len(timed) == 0 || !left.Endless() && !right.Endless() {
		return left, false
	}
	if kind == graph.InnerJoin {
		return p.build.Filter(p.JoinWithin(kind, left, right, plain, within), timed...), true
	}
	onRight, rest := lists.Partition(timed, func(e *expr.Expr) bool { return right.Endless() && right.CanCompute(e) })
	onLeft, onBoth := lists.Partition(rest, func(e *expr.Expr) bool { return left.Endless() && left.CanCompute(e) })
	switch {
	case within != nil:
		p.report.Fail(present.ErrOverClock("an outer join with WITHIN"))
		return left, true
	case len(onBoth) == 0:
		l, r := p.build.Compute(left, onLeft), p.build.Compute(right, onRight)
		return p.Join(kind, l.Relation, r.Relation, slices.Concat(plain, lists.Map(onLeft, l.Replace), lists.Map(onRight, r.Replace))...), true
	case kind == graph.FullJoin:
		return left, false
	case kind == graph.RightJoin:
		left, right = right, left
	}
	// An inner join finds the matches for each distinct value that the conditions read. Each row then takes those of its own value.
	values := p.Domain(left, lists.Intersect(lists.Union(scalar.ColumnsIn(conditions...), right.IDs), left.IDs))
	return p.Join(graph.LeftJoin, left, p.Join(graph.InnerJoin, values, right, conditions...)), true
}

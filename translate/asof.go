package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// asOf is an ASOF JOIN.
func (b binder) asOf(kind graph.JoinType, left, right relation, conditions []*expr.Expr, join *sqlfront.Join) relation {
	left, right = b.provideSides(graph.LeftJoin, left, right, conditions)
	b.refuse(len(right.outer) > 0, "an ASOF JOIN whose right side refers to another query", join.Location)
	stream := b.unjoin(left)
	b.needsFinalRows = b.needsFinalRows || stream.joined != nil
	if left = stream.relation; b.mayBeJoined(left) || b.mayBeJoined(right) || !b.admitsAll(stream, conditions) {
		b.fail(errNeedsFinalRows("an ASOF JOIN").At(join.Location))
	}
	bound, conditions := b.asOfBound(left, right, conditions, join)
	if b.failed() {
		return left
	}

	// A condition that is left to the box makes it keep every right row, so those on one side are not.
	onRight, conditions := lists.Partition(conditions, func(e *expr.Expr) bool { return right.hasAll(idsIn(e)) && !isVolatile(e) })
	onLeft, conditions := lists.Partition(conditions, func(e *expr.Expr) bool { return left.hasAll(idsIn(e)) && !isVolatile(e) })
	if right = b.filter(right, onRight...); len(onLeft) > 0 {
		var present *expr.Expr
		right, present = b.mark(right)
		conditions = append(conditions, b.operator("=", nowhere, unwritten(expr.Conjoin(onLeft)), unwritten(present)))
	}
	match, left, right := b.matchWithin(left, right, conditions, bound)
	ids := slices.Concat(left.ids, right.ids)
	spec := &graph.AsOfJoin{Match: match, Outer: kind == graph.LeftJoin, Keep: upTo(len(ids))}
	return b.rejoin(stream, b.emit(spec, ids, left.times(), left, right))
}

// asOfBound finds the first inequality that says how late a right row may be. That names the time
// columns, to which WITHIN applies too. It returns the conditions that the bound does not imply.
func (b binder) asOfBound(left, right relation, conditions []*expr.Expr, join *sqlfront.Join) (*timeBound, []*expr.Expr) {
	for _, condition := range conditions {
		limit, _ := b.asTimeLimit(condition, left, right)
		if limit == nil || limit.high == unbounded || condition.Name == "=" {
			continue
		}
		if join.Within != nil {
			d := b.duration(join.Within, b.columns[limit.left].typ.Kind, "WITHIN")
			limit.low, limit.high = max(limit.low, -d), min(limit.high, d)
		}
		return b.narrowBound(*limit, left, right, conditions)
	}
	b.fail(sqlerr.New(sqlerr.WindowingError, "an ASOF JOIN needs a condition that bounds the right time column by the left one").
		At(join.Location).WithHint("Write it as in a ASOF JOIN b ON a.k = b.k AND b.ts <= a.ts, where each ts is the event time of a stream."))
	return nil, nil
}

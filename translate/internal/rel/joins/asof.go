package joins

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/exactjoin"
	"aurora-sql/translate/internal/rel/timebound"
	"aurora-sql/translate/internal/scalar"
)

// AsOf is an ASOF JOIN, which pairs each left row with the latest right row that matches. within may be nil.
func (p *Planner) AsOf(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr, within Within, location int32) rel.Relation {
	left, right = p.SupplySides(graph.LeftJoin, left, right, conditions)
	p.report.Refuse(len(right.Outer) > 0, "an ASOF JOIN whose right side refers to another query", location)
	stream := p.exact.Unjoin(left)
	if stream.WasJoined() {
		p.build.Findings.NeedsFinalRows = true
	}
	if left = stream.Relation; p.exact.MayBeJoined(left) || p.exact.MayBeJoined(right) || !p.exact.Admits(stream, conditions...) {
		p.report.Fail(exactjoin.ErrNeedsFinalRows("an ASOF JOIN").At(location))
	}
	bound, conditions := p.asOfBound(left, right, conditions, within, location)
	if p.report.Failed() {
		return left
	}
	// With any condition besides keys the box must keep every right row. So a condition on the right side alone
	// becomes a filter, and one on the left side alone becomes a key that has to be true.
	onRight, conditions := lists.Partition(conditions, func(e *expr.Expr) bool { return right.CanCompute(e) && !scalar.IsVolatile(e) })
	onLeft, conditions := lists.Partition(conditions, func(e *expr.Expr) bool { return left.CanCompute(e) && !scalar.IsVolatile(e) })
	if right = p.build.Filter(right, onRight...); len(onLeft) > 0 {
		var alwaysTrue *expr.Expr
		right, alwaysTrue = p.build.Mark(right)
		conditions = append(conditions, p.typer.Apply("=", expr.Conjoin(onLeft), alwaysTrue))
	}
	match, left, right := p.matchKeys(left, right, conditions, bound)
	ids := slices.Concat(left.IDs, right.IDs)
	spec := &graph.AsOfJoin{Match: match, Outer: kind == graph.LeftJoin, Keep: lists.UpTo[int](len(ids))}
	return p.exact.Rejoin(stream, p.build.Add(spec, ids, left.Times(), left, right))
}

// asOfBound finds the first inequality that says how late a right row may be. That names the time
// columns, to which WITHIN applies too. It also returns the conditions that the bound does not imply.
func (p *Planner) asOfBound(left, right rel.Relation, conditions []*expr.Expr, within Within, location int32) (*timebound.Bound, []*expr.Expr) {
	for _, condition := range conditions {
		bound, _ := p.bounds.Of(condition, left, right)
		if bound == nil || bound.High == timebound.Unbounded || condition.Name == "=" {
			continue
		}
		if within != nil {
			distance := within(p.columns.At(bound.Left).Type.Kind)
			bound.Low, bound.High = max(bound.Low, -distance), min(bound.High, distance)
		}
		return p.bounds.Narrow(*bound, left, right, conditions)
	}
	p.report.Fail(sqlerr.New(sqlerr.WindowingError, "an ASOF JOIN needs a condition that bounds the right time column by the left one").
		At(location).WithHint("Write it as in a ASOF JOIN b ON a.k = b.k AND b.ts <= a.ts, where each ts is the event time of a stream."))
	return nil, nil
}

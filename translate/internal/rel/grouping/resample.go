package grouping

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/exactjoin"
	"aurora-sql/translate/internal/rel/timebound"
)

// ResampleJoin is a RESAMPLE JOIN, which adds to each row on its left aggregates over the rows on its right
// that match. It drops no rows, so it can wait until the select list has said what those aggregates are.
type ResampleJoin struct {
	Right      rel.Relation
	Conditions []*expr.Expr
	Within     *timebound.Bound
	Calls      []*rel.Call
	Location   int32
}

// Resample applies a RESAMPLE JOIN to its left side.
func (p *Planner) Resample(left rel.Relation, join *ResampleJoin) rel.Relation {
	if p.report.Failed() {
		return left
	}
	stream, reads := p.exact.Unjoin(left), rel.CallInputs(join.Calls)
	if stream.WasJoined() {
		p.build.Findings.NeedsFinalRows = true
	}
	evaluated := slices.Concat(join.Conditions, reads)
	if left = stream.Relation; p.exact.MayBeJoined(join.Right) || p.exact.IsHidden(stream) || !p.exact.Admits(stream, evaluated...) {
		p.report.Fail(exactjoin.ErrNeedsFinalRows("a RESAMPLE JOIN").At(join.Location))
		return left
	}
	if !left.IsTime(join.Within.Left) {
		p.report.Fail(sqlerr.Unsupported("a RESAMPLE JOIN followed by a join with no time bound").At(join.Location).
			WithHint("Put the RESAMPLE JOIN and its aggregates in a subquery."))
		return left
	}
	left, right := p.joins.SupplySides(graph.LeftJoin, left, join.Right, evaluated)
	p.report.Refuse(len(right.Outer) > 0, "a RESAMPLE JOIN whose right side refers to another query", join.Location)
	match, left, right := p.joins.Match(left, right, join.Conditions, join.Within)
	spec := &graph.ResampleJoin{Match: match}
	var inputs rel.Computed
	if right.CanCompute(reads...) {
		inputs = p.build.Compute(right, reads)
		right = inputs.Relation
	} else {
		inputs, spec.Arguments = p.computeForPairs(left, right, reads)
	}
	spec.Calls = p.lowerCalls(join.Calls, inputs, true)
	return p.exact.Rejoin(stream, p.build.Add(spec, slices.Concat(left.IDs, rel.CallIDs(join.Calls)), left.Times(), left, right))
}

// computeForPairs is Builder.Compute for expressions that the join has to evaluate itself, for each pair of
// rows. The right side's time comes first among them.
func (p *Planner) computeForPairs(left, right rel.Relation, exprs []*expr.Expr) (rel.Computed, []*expr.Expr) {
	c := rel.Computed{Relation: rel.Relation{IDs: []int{right.Time}, Time: right.Time}, IDOf: map[*expr.Expr]int{}}
	for _, e := range exprs {
		c.IDOf[e] = p.columns.New("", e.Type)
		c.IDs = append(c.IDs, c.IDOf[e])
	}
	pair := rel.Relation{IDs: slices.Concat(left.IDs, right.IDs)}
	return c, lists.Map(slices.Insert(exprs, 0, p.columns.Ref(right.Time)), pair.Localize)
}

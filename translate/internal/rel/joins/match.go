package joins

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/timebound"
	"aurora-sql/translate/internal/scalar"
)

// Equality is a condition that can be a key of a join.
type Equality struct {
	Left, Right *expr.Expr
	NullsMatch  bool
}

// AsEquality reads a condition as a key between sides that have the given columns.
func AsEquality(condition *expr.Expr, left, right []int) (Equality, bool) {
	nullsMatch := condition.Op == expr.Not && condition.Args[0].Op == expr.IsDistinct
	if nullsMatch {
		condition = condition.Args[0]
	} else if condition.Op != expr.Call || condition.Name != "=" {
		return Equality{}, false
	}
	a, b := condition.Args[0], condition.Args[1]
	hashAlike := a.Type.Kind == b.Type.Kind || a.Type.IsInteger() && b.Type.IsInteger()
	inA, inB := scalar.ColumnsIn(a), scalar.ColumnsIn(b)
	switch {
	case !hashAlike || len(inA) == 0 || len(inB) == 0 || scalar.IsVolatile(condition) || foldsToNull(condition):
		return Equality{}, false
	case lists.IsSubset(inA, left) && lists.IsSubset(inB, right):
		return Equality{a, b, nullsMatch}, true
	}
	return Equality{b, a, nullsMatch}, lists.IsSubset(inB, left) && lists.IsSubset(inA, right)
}

// foldsToNull reports whether a constant NULL makes an expression NULL, so that its other operands are never evaluated.
func foldsToNull(e *expr.Expr) bool {
	return e.Op == expr.Const && e.Value.Null || e.Op == expr.Call && slices.ContainsFunc(e.Args, foldsToNull) && builtin.IsStrict(e)
}

// Match sorts a join's conditions into keys, a time bound and the rest. The bound of WITHIN may be nil.
// It returns the sides with their keys computed.
func (p *Planner) Match(left, right rel.Relation, conditions []*expr.Expr, bound *timebound.Bound) (graph.Match, rel.Relation, rel.Relation) {
	if bound != nil || left.Endless() == right.Endless() {
		bound, conditions = p.bounds.Find(left, right, conditions, bound)
	}
	return p.matchKeys(left, right, conditions, bound)
}

// matchKeys is Match for a join whose time bound, or lack of one, is settled.
func (p *Planner) matchKeys(left, right rel.Relation, conditions []*expr.Expr, bound *timebound.Bound) (graph.Match, rel.Relation, rel.Relation) {
	var keys []Equality
	var others []*expr.Expr
	for _, condition := range conditions {
		if key, ok := AsEquality(condition, left.IDs, right.IDs); ok {
			keys = append(keys, key)
		} else {
			others = append(others, condition)
		}
	}
	l := p.build.Compute(left, lists.Map(keys, func(key Equality) *expr.Expr { return key.Left }))
	r := p.build.Compute(right, lists.Map(keys, func(key Equality) *expr.Expr { return key.Right }))
	match := graph.Match{Keys: lists.Map(keys, func(key Equality) graph.JoinKey {
		return graph.JoinKey{Left: l.At(key.Left), Right: r.At(key.Right), NullsMatch: key.NullsMatch}
	})}
	if bound != nil {
		match.Bound = &graph.TimeBound{Left: l.Position(bound.Left), Right: r.Position(bound.Right), Low: bound.Low, High: bound.High}
	}
	if len(others) > 0 {
		match.Other = rel.Localize(expr.Conjoin(others), slices.Concat(l.IDs, r.IDs))
	}
	return match, l.Relation, r.Relation
}

// Within evaluates the distance of a WITHIN clause, once the kind of the time columns is known.
type Within func(timeKind types.Kind) int64

// WithinBound bounds the distance between the default time columns of two sides. It gives nil if a side has none, and fails.
func (p *Planner) WithinBound(left, right rel.Relation, within Within, location int32) *timebound.Bound {
	left, right = p.exact.WithStreamTime(left), p.exact.WithStreamTime(right)
	if !p.exact.NeedTime(left, "the left side of this join", location) || !p.exact.NeedTime(right, "the right side of this join", location) {
		return nil
	}
	l, r := p.columns.At(left.Time).Type.Kind, p.columns.At(right.Time).Type.Kind
	if !p.bounds.SameScale(left.Time, right.Time) {
		p.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "time columns of types %s and %s cannot be matched", l, r).At(location))
	}
	distance := within(l)
	return &timebound.Bound{Left: left.Time, Right: right.Time, Low: -distance, High: distance}
}

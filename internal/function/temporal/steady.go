package temporal

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var always = expr.NewConst(train.Bool(true))

// steady builds a test that is true only if a comparison keeps its value from now until an instant. The test is
// never NULL. It is nil if the comparison uses the clock in a way that cannot be bounded.
func steady(comparison, until *expr.Expr) *expr.Expr {
	e := At(comparison, Now())
	switch e.Op {
	case expr.IsNull:
		if !boundsOf(e.Args[0], until).known() {
			return nil
		}
		return always
	case expr.Call:
		return steadyPair(e.Args[0], e.Name, e.Args[1], until)
	default: // IS DISTINCT FROM, or IN
		var tests []*expr.Expr
		for _, item := range e.Args[1:] {
			tests = append(tests, steadyPair(e.Args[0], "=", item, until))
		}
		if slices.Contains(tests, nil) {
			return nil
		}
		return expr.NewTest(expr.And, tests...)
	}
}

func steadyPair(left *expr.Expr, op string, right, until *expr.Expr) *expr.Expr {
	a, b := boundsOf(asCompared(left, right), until), boundsOf(asCompared(right, left), until)
	switch {
	case !a.known() || !b.known():
		return nil
	case left.Equal(right):
		return always
	// Bounds cannot tell that two sides move together, as they do in coalesce(ended, now()) >= now().
	case a.moves() && b.moves() && left.Op == expr.Coalesce:
		return byBranch(left, func(branch *expr.Expr) *expr.Expr { return steadyPair(branch, op, right, until) })
	case a.moves() && b.moves() && right.Op == expr.Coalesce:
		return byBranch(right, func(branch *expr.Expr) *expr.Expr { return steadyPair(left, op, branch, until) })
	}
	operator, _, isQuantified := compare(left, op, right).Quantifier()
	switch {
	case operator != "=" && operator != "<>":
		return expr.NewTest(expr.Not, expr.NewTest(expr.IsDistinct, compare(a.low, op, b.high), compare(a.high, op, b.low)))
	case !isQuantified:
		equal := expr.NewTest(expr.And, compare(a.low, "=", b.high), compare(a.high, "=", b.low))
		return steadyIfNull(expr.NewTest(expr.Or, compare(a.high, "<", b.low), compare(a.low, ">", b.high), equal))
	case left.Type.Kind == types.Date && !b.moves():
		// A date is looked for in an array once a day, for as long as it is among the elements' dates.
		before, after := compare(a.high, expr.Quantified(">=", false), right), compare(a.low, expr.Quantified("<=", false), right)
		among := expr.NewCoalesce(expr.NewTest(expr.And, before, after), expr.NewConst(train.Bool(false)))
		return steadyIfNull(expr.NewTest(expr.Or, compare(a.low, "=", a.high), expr.NewTest(expr.Not, among)))
	}
	return nil
}

// asCompared writes out the conversion that comparing a timestamp with a timestamptz implies.
func asCompared(e, other *expr.Expr) *expr.Expr {
	if e.Type.Kind == types.Timestamp && other.Type.Kind.Element() == types.Timestamptz && moves(e) {
		return cast(e, types.Timestamptz)
	}
	return e
}

// byBranch tests whichever argument of a COALESCE gives its value.
func byBranch(coalesce *expr.Expr, test func(branch *expr.Expr) *expr.Expr) *expr.Expr {
	var args []*expr.Expr
	for _, branch := range coalesce.Args {
		args = append(args, expr.NewTest(expr.Not, expr.NewTest(expr.IsNull, branch)), test(branch))
	}
	if slices.Contains(args, nil) {
		return nil
	}
	return &expr.Expr{Op: expr.Case, Type: always.Type, Args: append(args, always)}
}

// steadyIfNull makes a test true where it is NULL. A comparison with NULL is steady, since the clock never makes a
// value NULL.
func steadyIfNull(test *expr.Expr) *expr.Expr { return expr.NewCoalesce(test, always) }

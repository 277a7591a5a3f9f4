// Package temporal works out when an expression that compares a row with the clock will next change its value.
//
// It does so by interval arithmetic. Given that the clock is somewhere between now and a later instant, bounds.go
// builds expressions for the least and the greatest value of each side of a comparison, and steady.go one that says
// whether the comparison keeps its value all that while. A Forecast then searches for the first instant at which it may
// not. The analysis may be too cautious, which costs a needless re-evaluation, but it never misses a change.
package temporal

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

// Now is the call of now().
func Now() *expr.Expr { return expr.NewCall("now", types.Timestamptz.Type()) }

// At rewrites an expression so that instant, of type timestamptz, takes the place of now() and similar functions.
func At(e, instant *expr.Expr) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		switch {
		case !builtin.IsNow(node):
			return nil
		case node.Name == "age":
			midnight := cast(cast(instant, types.Date), node.Args[0].Type.Kind)
			return expr.NewCall(node.Name, node.Type, midnight, At(node.Args[0], instant))
		}
		return cast(instant, node.Type.Kind)
	})
}

// Comparisons lists the comparisons through which an expression depends on the present. If it depends on
// the present in any other way, stray is the call of now(), or of its like, by which it does.
func Comparisons(e *expr.Expr) (comparisons []*expr.Expr, stray *expr.Expr) {
	var visit func(e *expr.Expr, isCompared bool)
	visit = func(e *expr.Expr, isCompared bool) {
		switch {
		case builtin.IsNow(e) && !isCompared && stray == nil:
			stray = e
		case isComparison(e) && slices.ContainsFunc(e.Args, moves):
			if isCompared = steady(e, Now()) != nil; !slices.ContainsFunc(comparisons, e.Equal) {
				comparisons = append(comparisons, e)
			}
		}
		for _, arg := range e.Args {
			visit(arg, isCompared)
		}
	}
	visit(e, false)
	return comparisons, stray
}

// moves reports whether a value changes with the clock while the comparisons inside it stay as they are.
func moves(e *expr.Expr) bool {
	return builtin.IsNow(e) || !isComparison(e) && slices.ContainsFunc(e.Args, moves)
}

func isComparison(e *expr.Expr) bool {
	op, _, _ := e.Quantifier()
	return e.Op == expr.IsNull || e.Op == expr.IsDistinct || e.Op == expr.In ||
		e.Op == expr.Call && slices.Contains([]string{"<", "<=", "=", "<>", ">=", ">"}, op)
}

func cast(e *expr.Expr, to types.Kind) *expr.Expr {
	if e.Type.Kind == to {
		return e
	}
	return &expr.Expr{Op: expr.Cast, Type: to.Type(), Args: []*expr.Expr{e}}
}

// withArgs is the same operation on other arguments.
func withArgs(e *expr.Expr, args ...*expr.Expr) *expr.Expr {
	changed := *e
	changed.Args = args
	return &changed
}

func compare(a *expr.Expr, op string, b *expr.Expr) *expr.Expr {
	return expr.NewCall(op, types.Bool.Type(), a, b)
}

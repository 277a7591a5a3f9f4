package upgrade

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

// isMovingWindow reports whether format 1 re-evaluated a condition as time passed. It did so for time > now() - age and
// for >=, however the terms were arranged.
func isMovingWindow(condition *expr.Expr) bool {
	if condition.Op != expr.Call || !slices.Contains([]string{"<", "<=", ">=", ">"}, condition.Name) {
		return false
	}
	var terms windowTerms
	greater := condition.Name[0] == '>'
	return terms.add(condition.Args[0], greater) && terms.add(condition.Args[1], !greater) && terms == windowTerms{times: 1, clocks: 1}
}

// windowTerms counts the terms of time - now() + age, other than the intervals.
type windowTerms struct{ times, clocks int }

// add counts the terms of a sum that is added or subtracted, and reports whether they fit that pattern.
func (w *windowTerms) add(e *expr.Expr, plus bool) bool {
	switch readsClock := e.Any(builtin.IsNow); {
	case !readsClock && !e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column }):
		return e.Type.Kind == types.Interval
	case !readsClock:
		w.times++
		return plus && (e.Type.IsTimestamp() || e.Type.Kind == types.Date)
	case e.Op == expr.Call && len(e.Args) == 2 && (e.Name == "+" || e.Name == "-"):
		return w.add(e.Args[0], plus) && w.add(e.Args[1], plus == (e.Name == "+"))
	}
	inner := e.Uncast()
	w.clocks++
	return !plus && builtin.IsNow(inner) && inner.Type.IsTimestamp() && e.Type.IsTimestamp()
}

func isInterval(e *expr.Expr) bool { return e.Op == expr.Const && e.Type.Kind == types.Interval }

// Package finish has the passes over a complete graph: it folds constants, refuses what cannot be kept
// current, and finds the state that a client should be warned of.
package finish

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel/exactjoin"
	"aurora-sql/translate/internal/scalar"
)

// CheckClock refuses a graph in which something that depends on an advancing present would not be kept current.
func CheckClock(g *graph.Graph, clock *present.Tracker, report *diag.Reporter) {
	clock.CheckIndirect()
	// byClock has the boxes whose rows are retracted as time passes, and limited those after a LIMIT that ends the query.
	byClock, limited := map[*graph.Box]bool{}, map[*graph.Box]bool{}
	for _, box := range g.Boxes {
		isClock := graph.Is[*graph.Clock](box)
		if !isClock {
			clock.CheckNotFrozen(box.Spec.Expressions()...)
		}
		byClock[box], limited[box] = isClock, graph.Is[*graph.Limit](box) && box.Schema.Endless
		for port, input := range box.Inputs {
			if what := needsFinalRows(box, port); what != "" && byClock[input.Box] {
				report.Fail(present.ErrOverClock(what))
			}
			report.Refuse(isClock && limited[input.Box], "a comparison with now() after a LIMIT that ends a continuous query", diag.Nowhere)
			byClock[box] = byClock[box] || byClock[input.Box] && box.Schema.Retracts
			limited[box] = limited[box] || limited[input.Box]
		}
	}
}

// needsFinalRows names a box if it cannot take retractions on an input, and otherwise gives "". That is so of
// any kind that waits for a watermark there.
func needsFinalRows(box *graph.Box, port int) string {
	join, isJoin := box.Spec.(*graph.Join)
	switch {
	case graph.Is[graph.Windowed](box) || graph.Is[*graph.Label](box):
		return "a window"
	case isJoin && join.Lookup && port == graph.Left:
		return "a lookup"
	case box.TimeColumn(port) != graph.None:
		return "a join or a sort by time"
	}
	return ""
}

// CheckRetractions refuses an expression that would give a row one value when it is added, and another when it
// is retracted. With hasExactJoins, the hint also offers lookups as a way out.
func CheckRetractions(g *graph.Graph, hasExactJoins bool) error {
	differs := func(e *expr.Expr) bool { return builtin.ReadsClock(e) || scalar.IsVolatile(e) }
	for _, box := range g.Boxes {
		// These two retract the rows that they hold, and compute nothing again. Every other kind is checked.
		isExempt := graph.Is[*graph.Clock](box) || graph.Is[*graph.XSection](box)
		if !isExempt && box.Schema.Retracts && slices.ContainsFunc(box.Spec.Expressions(), differs) {
			hint := "Call it in the query that reads the result, or on a stream's rows before they are grouped or joined."
			if hasExactJoins {
				hint += " " + exactjoin.LookupHint
			}
			return sqlerr.Unsupported("the time of a commit, or random(), over rows that can be taken back").WithHint("%s", hint)
		}
	}
	return nil
}

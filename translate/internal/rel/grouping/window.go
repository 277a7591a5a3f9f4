package grouping

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

func (p *Planner) groupByWindow(in rel.Computed, keys []int, calls []*rel.Call, w *rel.Window) rel.Relation {
	spec, bounds := w.Spec.Clone(), []int{w.Start, w.End}
	// A bound is a time column only where it is known to have a watermark. For any other kind of window
	// neither is, so whatever needs one is refused.
	var times []int
	inResample := false
	switch spec := spec.(type) {
	case *graph.TimeWindow:
		times = bounds
	case *graph.Grid:
		times, inResample = bounds, true
	case *graph.Session, *graph.RowWindow:
		times = []int{w.End}
	case *graph.XSection:
		if spec.Committed = in.Position(w.Close.Committed); w.Close.Until != nil {
			spec.UntilCalls = p.lowerCalls(w.Close.Calls, in, false)
			spec.Until = rel.Localize(w.Close.Until, slices.Concat(rel.CallIDs(w.Close.Calls), in.IDs))
		}
	}
	early := w.Early && in.Endless()
	*spec.Common() = graph.Grouping{
		Time: in.Position(w.Time), Slack: w.Slack, Early: early, Keys: in.Positions(keys), Calls: p.lowerCalls(calls, in, inResample),
	}
	out := p.exact.WindowFirst(p.build.Add(spec, slices.Concat(keys, bounds, rel.CallIDs(calls)), times, in.Relation), w.Location)
	if early {
		return p.build.MarkRetracting(out, "a window with EARLY", "Leave out EARLY to get each window once, when it closes.")
	}
	return out
}

// closeInputs lists what the UNTIL of an XSECTION reads of each row.
func (p *Planner) closeInputs(c rel.CloseCondition) []*expr.Expr {
	if c.Until == nil {
		return nil
	}
	return append(rel.CallInputs(c.Calls), p.columns.Refs(lists.Without(scalar.ColumnsIn(c.Until), rel.CallIDs(c.Calls)))...)
}

// groupByBound groups rows that already carry a bound of their window, and sends each group when that window closes.
func (p *Planner) groupByBound(in rel.Computed, keys []int, calls []*rel.Call, bound int) rel.Relation {
	column := p.columns.At(bound)
	end, hasEnd := p.columns.OtherBound(in.Relation, bound)
	times := []int{bound, end}
	if !hasEnd || column.Bound.IsEnd {
		end, times = p.columns.New(scope.WindowEnd, column.Type), times[:1]
	}
	keys = lists.Without(keys, times)
	spec := &graph.TimeWindow{
		Grouping: graph.Grouping{Time: in.Position(bound), Keys: in.Positions(keys), Calls: p.lowerCalls(calls, in, false)},
		Windows:  graph.Windows{Size: column.Bound.Size, Advance: column.Bound.Size}, Labelled: true,
	}
	return p.exact.WindowFirst(p.build.Add(spec, slices.Concat(keys, []int{bound, end}, rel.CallIDs(calls)), times, in.Relation), diag.Nowhere)
}

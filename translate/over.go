package translate

import (
	"slices"

	"aurora-sql/internal/graph"
)

// over adds a column for each call, with one box for each partitioning and order.
func (t *translator) over(in relation, calls []*overCall) relation {
	for len(calls) > 0 {
		var alike []*overCall
		alike, calls = split(calls, calls[0].sameWindow)
		in = t.overWindow(in, alike)
	}
	return in
}

func (t *translator) overWindow(in relation, calls []*overCall) relation {
	w := calls[0]
	plain := mapped(calls, func(c *overCall) *call { return c.call })
	c := t.compute(in, slices.Concat(w.partition, sortExprs(w.ordering), callInputs(plain)))
	partition := merged(c.outer, mapped(w.partition, c.id))
	spec := &graph.Over{Order: sortKeys(w.ordering, c), Calls: mapped(calls, func(o *overCall) graph.OverCall {
		return graph.OverCall{AggregateCall: t.lowerCall(o.call, c, false), Frame: o.frame, Offset: o.offset}
	})}
	inOrder := followsTime(w.ordering, c.relation)
	bound, isWindowed := t.windowBoundAmong(c.relation, partition)
	switch {
	case !c.endless():
	case inOrder && !slices.ContainsFunc(spec.Calls, needsWholePartition):
		spec.Pace = graph.ByOrder
	case isWindowed:
		spec.Pace, partition = graph.ByPartition, merged([]int{bound}, partition)
	}
	spec.Partition = c.positions(partition)
	out := t.emit(spec, slices.Concat(c.ids, callIDs(plain)), c.times(), c.relation)
	what := "a window function that needs the end of its partition"
	if !inOrder {
		what = "an OVER whose order does not begin with the time column ascending"
		t.looksBack(in, what)
	}
	if spec.Pace != graph.AtEnd {
		return out
	}
	if w.standsFor != "" {
		return t.revises(out, w.standsFor, "Order by the time column ascending, or filter on row_number() OVER (PARTITION BY window_start ORDER BY …).")
	}
	return t.revises(out, what, "Order it by the time column with a bounded frame, or partition it by window_start.")
}

func needsWholePartition(call graph.OverCall) bool {
	if call.UsesFrame() {
		return call.Frame.End.Kind == graph.UnboundedFollowing
	}
	return call.Name == "percent_rank" || call.Name == "cume_dist" || call.Name == "ntile"
}

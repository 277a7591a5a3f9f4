package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
)

// over adds a column for each call, with one box for each partitioning and order.
func (t *translator) over(in relation, calls []*overCall) relation {
	// Calls that break ties by arrival go first, since a box that waits or sorts loses that order.
	counting, _ := lists.Partition(calls, func(c *overCall) bool { return followsTime(c.ordering, in) && c.countsRows() })
	inTurn, reordering := lists.Partition(byWindow(calls), func(alike []*overCall) bool {
		return in.endless() && !slices.ContainsFunc(alike, func(c *overCall) bool { return !slices.Contains(counting, c) || !c.isPrompt() })
	})
	for _, alike := range inTurn {
		in = t.overWindow(in, alike)
	}
	sensitive, others := lists.Partition(reordering, func(alike []*overCall) bool {
		return slices.ContainsFunc(alike, func(c *overCall) bool { return slices.Contains(counting, c) })
	})
	if len(sensitive) > 1 {
		in, sensitive = t.numberArrivals(in, sensitive)
	}
	for _, alike := range slices.Concat(sensitive, others) {
		in = t.overWindow(in, alike)
	}
	return in
}

func byWindow(calls []*overCall) (windows [][]*overCall) {
	for len(calls) > 0 {
		var alike []*overCall
		alike, calls = lists.Partition(calls, calls[0].sameWindow)
		windows = append(windows, alike)
	}
	return windows
}

// numberArrivals adds a column by which the windows after the first can still break their ties.
func (t *translator) numberArrivals(in relation, windows [][]*overCall) (relation, [][]*overCall) {
	arrival := &overCall{call: t.newCall("row_number", types.Int8.Type(), nil), ordering: windows[0][0].ordering[:1]}
	later := slices.Concat(windows[1:]...)
	for _, c := range later {
		if c.countsRows() {
			c.ordering = append(slices.Clip(c.ordering), sortTerm{value: t.ref(arrival.id)})
		}
	}
	return t.overWindow(in, []*overCall{arrival}), append(windows[:1], byWindow(later)...)
}

// countsRows reports whether a call's results depend on the order of tied rows.
func (c *overCall) countsRows() bool {
	switch c.name {
	case "rank", "dense_rank", "percent_rank", "cume_dist":
		return false
	case "row_number", "ntile", "lag", "lead":
		return true
	}
	return c.frame.Unit == graph.Rows
}

// isPrompt reports whether a call that is ordered by time has its result as soon as a row's turn comes.
func (c *overCall) isPrompt() bool {
	switch {
	case len(c.ordering) > 1 || c.name == "ntile":
		return false
	case c.name == "lag" || c.name == "lead":
		return c.offset == 0 || c.offset > 0 == (c.name == "lag")
	}
	return c.name == "row_number" || c.frame.Unit == graph.Rows && c.frame.End.Kind <= graph.CurrentRow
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
	bound, isWindowed := t.windowBoundAmong(c.times(), partition)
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

package ordering

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// Over adds a column for each call, with one box for each partitioning and order.
//
// Calls that are ordered by time break ties by arrival, and a box that waits or sorts loses that order. So the
// boxes that keep it go first, and then those that need it.
func (p *Planner) Over(in rel.Relation, calls []*OverCall) rel.Relation {
	byArrival := lists.Filter(calls, func(c *OverCall) bool { return in.FollowsTime(c.Order) && c.dependsOnTies() })
	isByArrival := func(c *OverCall) bool { return slices.Contains(byArrival, c) }
	keepOrder, reorder := lists.Partition(byBox(calls), func(box []*OverCall) bool {
		return in.Endless() && !slices.ContainsFunc(box, func(c *OverCall) bool { return !isByArrival(c) || !c.needsNoLaterRow() })
	})
	for _, box := range keepOrder {
		in = p.addOver(in, box)
	}
	needOrder, others := lists.Partition(reorder, func(box []*OverCall) bool { return slices.ContainsFunc(box, isByArrival) })
	if len(needOrder) > 1 {
		in, needOrder = p.numberArrivals(in, needOrder)
	}
	for _, box := range slices.Concat(needOrder, others) {
		in = p.addOver(in, box)
	}
	return in
}

// byBox groups the calls that can share a box.
func byBox(calls []*OverCall) (boxes [][]*OverCall) {
	for len(calls) > 0 {
		var box []*OverCall
		box, calls = lists.Partition(calls, calls[0].sharesBox)
		boxes = append(boxes, box)
	}
	return boxes
}

// Numbered numbers rows as they come, and gives the order that puts them back after boxes which shuffle them.
func (p *Planner) Numbered(in rel.Relation) (rel.Relation, scalar.Order) {
	number := &OverCall{Call: p.columns.NewCall("row_number", types.Int8.Type()), Window: Window{Frame: defaultFrame}}
	return p.addOver(in, []*OverCall{number}), scalar.Order{{Value: p.columns.Ref(number.Call.ID)}}
}

// numberArrivals adds a column by which the boxes after the first can still break their ties by arrival.
func (p *Planner) numberArrivals(in rel.Relation, boxes [][]*OverCall) (rel.Relation, [][]*OverCall) {
	arrival := &OverCall{Call: p.columns.NewCall("row_number", types.Int8.Type()), Window: Window{Order: boxes[0][0].Order[:1]}}
	later := slices.Concat(boxes[1:]...)
	for _, c := range lists.Filter(later, (*OverCall).dependsOnTies) {
		c.Order = append(slices.Clip(c.Order), scalar.SortTerm{Value: p.columns.Ref(arrival.Call.ID)})
	}
	return p.addOver(in, []*OverCall{arrival}), append(boxes[:1], byBox(later)...)
}

// addOver adds the box for some calls that can share one.
func (p *Planner) addOver(in rel.Relation, calls []*OverCall) rel.Relation {
	w := calls[0]
	plain := lists.Map(calls, func(c *OverCall) *rel.Call { return c.Call })
	c := p.build.Compute(in, slices.Concat(w.Partition, w.Order.Values(), rel.CallInputs(plain)))
	partition := lists.Union(c.Outer, lists.Map(w.Partition, c.ID))
	spec := &graph.Over{Order: c.SortKeys(w.Order), Calls: lists.Map(calls, func(o *OverCall) graph.OverCall {
		return graph.OverCall{AggregateCall: p.grouping.LowerCall(o.Call, c), Frame: o.Frame, Offset: o.Offset}
	})}
	byTime := c.FollowsTime(w.Order)
	bound, isWindowed := p.columns.WindowBoundAmong(c.Times(), partition)
	switch {
	case !c.Endless():
	case byTime && !slices.ContainsFunc(spec.Calls, needsWholePartition):
		spec.Pace = graph.ByOrder
	case isWindowed:
		spec.Pace, partition = graph.ByPartition, lists.Union([]int{bound}, partition)
	}
	spec.Partition = c.Positions(partition)
	out := p.build.Add(spec, slices.Concat(c.IDs, rel.CallIDs(plain)), c.Times(), c.Relation)
	what := "a window function that needs the end of its partition"
	if !byTime {
		what = "an OVER whose order does not begin with the time column ascending"
		p.build.NoteHistorical(in, what)
	}
	switch {
	case spec.Pace != graph.AtEnd:
		return out
	case w.standsFor != "":
		return p.build.MarkRetracting(out, w.standsFor, "Order by the time column ascending, or filter on row_number() OVER (PARTITION BY window_start ORDER BY …).")
	}
	return p.build.MarkRetracting(out, what, "Order it by the time column with a bounded frame, or partition it by window_start.")
}

func needsWholePartition(call graph.OverCall) bool {
	if call.UsesFrame() {
		return call.Frame.End.Kind == graph.UnboundedFollowing
	}
	return call.Name == "percent_rank" || call.Name == "cume_dist" || call.Name == "ntile"
}

package graph

import "aurora-sql/internal/base/lists"

// Over computes window functions that share a partitioning and an order, and breaks ties by arrival. It sends
// the input columns, of which the time columns stay so, followed by the calls.
type Over struct {
	noExpressions
	passesInput
	Partition []int      `json:"Partition"`
	Order     []SortKey  `json:"Order"`
	Pace      OverPace   `json:"Pace"`
	Calls     []OverCall `json:"Calls"`
}

// OverCall is an aggregate or one of PostgreSQL's window functions.
type OverCall struct {
	AggregateCall
	Frame Frame `json:"Frame"`
	// Offset is the constant argument of lag, lead, nth_value or ntile, which Args leaves out.
	Offset int64 `json:"Offset"`
}

// UsesFrame is false for the functions that look at the whole partition whatever the frame says.
func (c *OverCall) UsesFrame() bool {
	switch c.Name {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead":
		return false
	}
	return true
}

// OverPace says when an Over or a TopN knows enough to send a row.
type OverPace uint8

// The paces. Their numbers are stored.
const (
	// AtEnd waits for the input to end. If the input is endless, rows are sent at once and revised later.
	AtEnd OverPace = iota
	// ByOrder waits for the watermark of the first ordering key, an ascending time column. Aurora calls this a Slide.
	ByOrder
	// ByPartition waits for the watermark of the first partitioning column, which is the bound of a window.
	ByPartition
)

func (p OverPace) waitsOn(partition []int, order []SortKey) []int {
	switch p {
	case ByOrder:
		return []int{order[0].Column}
	case ByPartition:
		return []int{partition[0]}
	default:
		return []int{None}
	}
}

// Kind implements Spec.
func (o *Over) Kind() string {
	if o.Pace == ByOrder {
		return "Slide"
	}
	return "Over"
}

// Describe implements Spec.
func (o *Over) Describe(d *Describer) string {
	calls := lists.Map(o.Calls, func(call OverCall) string {
		if !call.UsesFrame() {
			return call.format(d.Inputs[0])
		}
		return words(call.format(d.Inputs[0]), d.frame(call.Frame))
	})
	return words(list(calls), d.over(o.Partition, o.Order))
}

func (d *Describer) over(partition []int, order []SortKey) string {
	return "OVER (" + words(clause("PARTITION BY", d.columns(partition)), formatOrder(order, d.Inputs[0])) + ")"
}

// Renumber implements Spec.
func (o *Over) Renumber(r Renumbering) Spec {
	n := r.input(0)
	calls := lists.Map(o.Calls, func(call OverCall) OverCall {
		call.AggregateCall = n.call(call.AggregateCall)
		return call
	})
	return &Over{Partition: n.columns(o.Partition), Order: n.order(o.Order), Pace: o.Pace, Calls: calls}
}

// WaitsOn implements Spec.
func (o *Over) WaitsOn() []int { return o.Pace.waitsOn(o.Partition, o.Order) }

// Horizon implements Spec. Within an ordered partition, only frames that are measured in time bound it.
func (o *Over) Horizon(*Box) Horizon {
	switch o.Pace {
	case AtEnd:
		return forever
	case ByPartition:
		return within(1)
	}
	spans := []int64{1}
	for _, call := range o.Calls {
		span, bounded := call.Frame.span()
		if !bounded || !call.UsesFrame() {
			return forever
		}
		spans = append(spans, span)
	}
	return within(spans...)
}

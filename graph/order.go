package graph

import "aurora-sql/internal/value/train"

// Unlimited is the count of a LIMIT ALL.
const Unlimited = -1

// Sort orders its input, ties by arrival. It is a WSort if Timed, and otherwise waits for the end,
// so its input must have one.
type Sort struct {
	Keys  []SortKey
	Timed bool  // the first key is a time column, ascending
	Slack int64 // if Timed
	Count int64 // only so many first rows are wanted, or Unlimited
}

// Limit passes on Count rows after Offset, then ends.
type Limit struct {
	Offset, Count int64
}

// FrameUnit is what the bounds of a frame count.
type FrameUnit uint8

// The units.
const (
	Rows FrameUnit = iota
	Range
	Groups
)

// BoundKind is the form of one end of a frame.
type BoundKind uint8

// The forms, in order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset is a bigint for ROWS, GROUPS and a RANGE over integers, an interval for a RANGE over
	// dates, times and intervals, and otherwise of the ordering column's layout. It is not negative.
	Offset train.Value
}

// Frame is the rows that a window function sees.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
}

// OverCall is an aggregate or one of PostgreSQL's window functions.
type OverCall struct {
	AggregateCall
	Frame Frame
	// Offset is the constant argument of lag, lead, nth_value or ntile, which Args leaves out.
	Offset int64
}

// OverPace says when an Over knows enough to send a row.
type OverPace uint8

// The paces.
const (
	AtEnd       OverPace = iota // when its input ends; if that is endless, at once, to be revised
	ByOrder                     // the first ordering key is a time column, ascending: a Slide
	ByPartition                 // the first partitioning column is a window bound, and its watermark has passed
)

// Over computes window functions that share a partitioning and an order, ties by arrival. It sends
// the input columns, time columns staying so, followed by the calls.
type Over struct {
	Partition []int
	Order     []SortKey
	Pace      OverPace
	Calls     []OverCall
}

// Ranking is how rows are given their places: by the window function of this name.
type Ranking string

// The rankings.
const (
	RowNumber Ranking = "row_number"
	Rank      Ranking = "rank"
	DenseRank Ranking = "dense_rank"
)

// TopN is an Over of one ranking that sends only the rows whose place is past Offset and at most Last.
// Its pace is never ByOrder.
type TopN struct {
	Partition    []int
	Order        []SortKey
	Pace         OverPace
	Ranking      Ranking
	Offset, Last int64 // Last may be Unlimited
	Numbered     bool  // the place is sent, as a last column
}

// Kind implements Spec.
func (*TopN) Kind() string { return "TopN" }

// Kind implements Spec.
func (s *Sort) Kind() string {
	if s.Timed {
		return "WSort"
	}
	return "Sort"
}

// Kind implements Spec.
func (*Limit) Kind() string { return "Limit" }

// Kind implements Spec.
func (o *Over) Kind() string {
	if o.Pace == ByOrder {
		return "Slide"
	}
	return "Over"
}

// UsesFrame is false of the functions that look at the whole partition whatever the frame says.
func (c *OverCall) UsesFrame() bool {
	switch c.Name {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead":
		return false
	}
	return true
}

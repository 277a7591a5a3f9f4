package graph

import "aurora-sql/internal/types"

// AggregateCall is one aggregate function over input columns that have its declared kinds.
type AggregateCall struct {
	Name     string
	Args     []int // none for count(*)
	Type     types.Type
	Distinct bool
	Filter   int       // a boolean column, or None
	Order    []SortKey // ties go by arrival
}

// Aggregate groups all its input. It sends the keys, then the calls. With no keys it sends exactly
// one row, and with no calls it is DISTINCT. It has no time columns.
type Aggregate struct {
	Keys  []int
	Calls []AggregateCall
}

// Windows are the intervals [start, start+Size), one starting at Origin plus each multiple of
// Advance. They tumble if Advance equals Size, and leave gaps if it is greater.
type Windows struct {
	Size, Advance, Origin int64
}

// Label is tumble() or hop() in FROM. It sends each row once for each of its windows, with
// window_start and window_end added as last columns, and holds nothing back. If Time is a time
// column then so are those two: each watermark, arrival watermarks too, becomes the bounds of the
// first window that ends past it.
type Label struct {
	Time    int
	Windows Windows
}

// TimeWindow groups by keys and window: a Tumble, or a Slide if the windows do not tumble. It sends
// the keys, window_start, window_end, then the calls, in the order of the windows.
type TimeWindow struct {
	Time    int
	Windows Windows
	Slack   int64
	// Labelled says that Time already holds the start of each row's window. A window is then closed
	// by a watermark past its start, and a row is late if its arrival watermark is past it.
	Labelled bool
	Keys     []int
	Calls    []AggregateCall
}

// Grid is WINDOW RESAMPLE: a row for each key and each instant t, Origin plus a multiple of Every,
// that has rows at most Within away. Its columns are those of a TimeWindow, both bounds being t.
type Grid struct {
	Time                  int
	Every, Within, Origin int64
	Slack                 int64
	Keys                  []int
	Calls                 []AggregateCall
}

// Kind implements Spec.
func (*Aggregate) Kind() string { return "Aggregate" }

// Kind implements Spec.
func (*Label) Kind() string { return "Map" }

// Kind implements Spec.
func (w *TimeWindow) Kind() string {
	if w.Windows.Advance == w.Windows.Size {
		return "Tumble"
	}
	return "Slide"
}

// Kind implements Spec.
func (*Grid) Kind() string { return "Resample" }

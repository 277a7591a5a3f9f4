package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// Windows are the intervals [start, start+Size), one starting at Origin plus each multiple of
// Advance. They tumble if Advance equals Size, and leave gaps if it is greater.
type Windows struct {
	Size, Advance, Origin int64
	Calendar              *Calendar // or nil. Only windows that tumble have one.
}

// Calendar says that windows are measured in what a zone's clocks show. Each begins when they first
// reach its start.
type Calendar struct {
	Zone *datetime.Zone
	// Months says that Size, Advance and Origin count months from January 2000, each of which begins
	// Shift after the midnight of its first day.
	Months bool
	Shift  int64
	// Steady says instead that the windows, which are shorter than a day, keep their length when the
	// clocks change: see datetime.Periods.
	Steady bool `json:",omitzero"`
}

// Epoch is the Origin of windows that no OFFSET has shifted, over a time column of some kind. It is
// the origin of time_bucket.
func (w Windows) Epoch(time types.Kind) int64 {
	if !time.IsTimestamp() || w.Calendar != nil && w.Calendar.Months {
		return 0
	}
	return datetime.FirstMonday
}

// Label is tumble() or hop() in FROM. It sends each row once for each of its windows, with
// window_start and window_end added as last columns, and holds nothing back. If Time is a time
// column then so are those two: each watermark, arrival watermarks too, becomes the bounds of the
// first window that ends past it.
type Label struct {
	Time    int
	Windows Windows
}

// Windowed is a box that groups by keys and window. It sends the keys, window_start, window_end, then
// the calls.
type Windowed interface {
	Spec
	Common() *Grouping
	// Clone makes a shallow copy.
	Clone() Windowed
}

// Grouping is what all kinds of window have in common.
type Grouping struct {
	Time  int
	Slack int64
	// Early sends the open windows too, and takes them back as they change. The box then sends the net
	// changes of each commit, and has no time columns.
	Early bool
	Keys  []int
	Calls []AggregateCall
}

// TimeWindow is a Tumble, or a Slide if the windows do not tumble. It sends them in order.
type TimeWindow struct {
	Grouping
	Windows Windows
	// Labelled says that Time already holds the start of each row's window. A window is then closed
	// by a watermark past its start, and a row is late if its arrival watermark is past it.
	Labelled bool
	// Fill has a Tumble send a key's empty windows that start less than this after the end of its last
	// one with rows.
	Fill int64
}

// Grid is WINDOW RESAMPLE: a row for each key and each instant t, Origin plus a multiple of Every,
// that has rows at most Within away. Both bounds are t.
type Grid struct {
	Grouping
	Every, Within, Origin int64
}

// Session groups a key's rows that are less than Gap apart. Its time column is window_end, which is
// Gap after the last row.
type Session struct {
	Grouping
	Gap int64
}

// RowWindow takes a key's rows in time order, ties by arrival, and starts a window of Size rows at
// every Advance rows. Its bounds are the times of the first row and the last, which is its time column.
type RowWindow struct {
	Grouping
	Size, Advance int64
}

// XSection has one open window for each key, which takes rows as they arrive. Its bounds are the least
// time and the greatest, and it has no time column.
type XSection struct {
	Grouping
	// Until closes a window. Its columns are UntilCalls, over the window's rows so far, followed by the
	// newest of those rows. It may be nil.
	Until      *expr.Expr
	UntilCalls []AggregateCall
	// Timeout, unless 0, closes a window that many microseconds after its first row was committed.
	Timeout int64
	// Committed is the column that says when that was, if the input is not live. Otherwise it is None.
	Committed int
}

// Common implements Windowed.
func (g *Grouping) Common() *Grouping { return g }

// Clone implements Windowed.
func (w TimeWindow) Clone() Windowed { return &w }

// Clone implements Windowed.
func (g Grid) Clone() Windowed { return &g }

// Clone implements Windowed.
func (s Session) Clone() Windowed { return &s }

// Clone implements Windowed.
func (w RowWindow) Clone() Windowed { return &w }

// Clone implements Windowed.
func (x XSection) Clone() Windowed { return &x }

// Kind implements Spec.
func (*Label) Kind() string { return "Map" }

// Kind implements Spec.
func (w *TimeWindow) Kind() string { return hoppingKind(w.Windows.Size, w.Windows.Advance) }

// Kind implements Spec.
func (*Grid) Kind() string { return "Resample" }

// Kind implements Spec.
func (*Session) Kind() string { return "Tumble" }

// Kind implements Spec.
func (w *RowWindow) Kind() string { return hoppingKind(w.Size, w.Advance) }

// Kind implements Spec.
func (*XSection) Kind() string { return "XSection" }

func hoppingKind(size, advance int64) string {
	if advance == size {
		return "Tumble"
	}
	return "Slide"
}

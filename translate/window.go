package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// The columns that a window offers.
const (
	windowStart = "window_start"
	windowEnd   = "window_end"
)

// window is a way to group rows by time.
type window struct {
	spec       graph.Windowed // without its Grouping; nil for WINDOW WSORT
	time       int            // the column that it goes by
	start, end int            // the columns of its bounds
	slack      int64
	early      bool
	closer     closer // of an XSECTION
	location   int32
}

func (t *translator) newWindow(time int) *window {
	typ := t.columns[time].typ.WithMod(-1)
	return &window{location: nowhere, time: time, start: t.newColumn(windowStart, typ), end: t.newColumn(windowEnd, typ)}
}

// setTimeWindows makes a window a time TUMBLE or SLIDE. The Origin given is the offset from the epoch.
func (t *translator) setTimeWindows(w *window, windows graph.Windows) *graph.TimeWindow {
	windows.Origin += windows.Epoch(t.columns[w.time].typ.Kind)
	spec := &graph.TimeWindow{Windows: windows}
	if w.spec = spec; windows.Calendar == nil {
		t.markBounds(w, windows.Size)
		return spec
	}
	// Their lengths vary, so each bound names a window but does not tell the other.
	t.columns[w.start].bound, t.columns[w.end].bound = &catalog.WindowBound{Window: w.start}, &catalog.WindowBound{Window: w.end}
	return spec
}

// maxWindowsPerRow is three years' worth of seconds.
const maxWindowsPerRow = 100_000_000

// checkFanOut refuses windows of which one row would give rise to too many.
func (t *translator) checkFanOut(w *window, location int32) {
	var length, step int64
	switch spec := w.spec.(type) {
	case *graph.TimeWindow:
		if length, step = max(spec.Windows.Size, spec.Fill), spec.Windows.Advance; spec.Windows.Calendar != nil && spec.Windows.Calendar.Months {
			return
		}
	case *graph.Grid:
		length, step = 2*spec.Within, spec.Every
	}
	if step > 0 && length/step > maxWindowsPerRow {
		t.fail(sqlerr.New(sqlerr.ProgramLimitExceeded, "each row would give rise to %d windows, and the limit is %d", length/step, maxWindowsPerRow).
			At(location).WithHint("Put the windows further apart, or have them reach less far."))
	}
}

// markBounds notes that each bound of a window tells the other.
func (t *translator) markBounds(w *window, size int64) {
	t.columns[w.start].bound = &catalog.WindowBound{Window: w.start, Size: size}
	t.columns[w.end].bound = &catalog.WindowBound{Window: w.start, Size: size, IsEnd: true}
}

func (w *window) isBound(e *expr.Expr) bool {
	return e.Op == expr.Column && (e.Index == w.start || e.Index == w.end)
}

// needTime fails unless a relation has a time column.
func (t *translator) needTime(in relation, what string, location int32) bool {
	if in.time == graph.None {
		t.checkNotByClock(in, what, location)
	}
	switch {
	case in.time != graph.None:
		t.checkUndoubted(in, what, location)
	case t.mayBeJoined(in):
		t.fail(errNeedsFinalRows(what).At(location))
	default:
		t.fail(sqlerr.New(sqlerr.WindowingError, "%s needs an input with a time column", what).At(location).
			WithHint("A subquery must select the time column of its stream unchanged. A join with no time bound, and a result that is revised, have none."))
	}
	return in.time != graph.None
}

func (t *translator) groupByWindow(in computed, keys []int, calls []*call, w *window) relation {
	spec, bounds := w.spec.Clone(), []int{w.start, w.end}
	times, inResample := bounds, false
	switch spec := spec.(type) {
	case *graph.Grid:
		inResample = true
	case *graph.Session, *graph.RowWindow:
		times = []int{w.end}
	case *graph.XSection:
		times = nil
		t.lowerCloser(spec, w.closer, in)
	}
	early := w.early && in.endless()
	*spec.Common() = graph.Grouping{
		Time: in.position(w.time), Slack: w.slack, Early: early, Keys: in.positions(keys), Calls: t.lowerCalls(calls, in, inResample),
	}
	out := t.windowFirst(t.emit(spec, slices.Concat(keys, bounds, callIDs(calls)), times, in.relation), w.location)
	if early {
		return t.revises(out, "a window with EARLY", "Leave out EARLY to get each window once, when it closes.")
	}
	return out
}

// otherBound finds the column that holds the other end of the windows that a column bounds.
func (t *translator) otherBound(in relation, id int) (int, bool) {
	if bound := t.columns[id].bound; bound != nil {
		for _, other := range in.ids {
			if b := t.columns[other].bound; b != nil && b.Window == bound.Window && b.IsEnd != bound.IsEnd {
				return other, true
			}
		}
	}
	return 0, false
}

// windowBoundAmong finds a window bound that is one of some time columns, and prefers a start to an end.
func (t *translator) windowBoundAmong(times, ids []int) (int, bool) {
	bounds, _ := lists.Partition(ids, func(id int) bool { return t.columns[id].bound != nil && slices.Contains(times, id) })
	if len(bounds) == 0 {
		return 0, false
	}
	return bounds[max(0, slices.IndexFunc(bounds, func(id int) bool { return !t.columns[id].bound.IsEnd }))], true
}

// groupByBound groups rows that already carry their window, and sends each group when that closes.
func (t *translator) groupByBound(in computed, keys []int, calls []*call, bound int) relation {
	size := t.columns[bound].bound.Size
	end, hasEnd := t.otherBound(in.relation, bound)
	times := []int{bound, end}
	if !hasEnd || t.columns[bound].bound.IsEnd {
		end, times = t.newColumn(windowEnd, t.columns[bound].typ), times[:1]
	}
	keys = without(keys, times)
	spec := &graph.TimeWindow{
		Grouping: graph.Grouping{Time: in.position(bound), Keys: in.positions(keys), Calls: t.lowerCalls(calls, in, false)},
		Windows:  graph.Windows{Size: size, Advance: size}, Labelled: true,
	}
	return t.windowFirst(t.emit(spec, slices.Concat(keys, []int{bound, end}, callIDs(calls)), times, in.relation), nowhere)
}

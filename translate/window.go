package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/sqlfront"
)

// The columns that a window offers.
const (
	windowStart = "window_start"
	windowEnd   = "window_end"
)

// window is a way to group rows by time.
type window struct {
	kind       sqlfront.WindowKind
	time       int // the column that it goes by
	start, end int // the columns of its bounds
	graph.Windows
	within int64 // for RESAMPLE
	slack  int64
}

func (t *translator) newWindow(time int) *window {
	typ := t.columns[time].typ.WithMod(-1)
	w := &window{kind: sqlfront.Slide, time: time, start: t.newColumn(windowStart, typ), end: t.newColumn(windowEnd, typ)}
	if typ.IsTimestamp() {
		w.Origin = datetime.UnixEpoch
	}
	return w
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
		t.fail(sqlerr.New(sqlerr.WindowingError, "%s needs an input with a time column", what).At(location).
			WithHint("A subquery must select the time column of its stream unchanged. A join with no time bound, and a result that is revised, have none."))
	}
	return in.time != graph.None
}

func (t *translator) groupByWindow(in computed, keys []int, calls []*call, w *window) relation {
	time, positions, lowered := in.position(w.time), in.positions(keys), t.lowerCalls(calls, in, w.kind == sqlfront.Resample)
	var spec graph.Spec = &graph.TimeWindow{Time: time, Windows: w.Windows, Slack: w.slack, Keys: positions, Calls: lowered}
	if w.kind == sqlfront.Resample {
		spec = &graph.Grid{Time: time, Every: w.Advance, Within: w.within, Origin: w.Origin, Slack: w.slack, Keys: positions, Calls: lowered}
	}
	bounds := []int{w.start, w.end}
	return t.emit(spec, slices.Concat(keys, bounds, callIDs(calls)), bounds, in.relation)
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

// windowBoundAmong finds a window bound that has a watermark, and prefers a start to an end.
func (t *translator) windowBoundAmong(in relation, ids []int) (int, bool) {
	bounds, _ := split(ids, func(id int) bool { return t.columns[id].bound != nil && in.isTime(id) })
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
		Time: in.position(bound), Windows: graph.Windows{Size: size, Advance: size}, Labelled: true,
		Keys: in.positions(keys), Calls: t.lowerCalls(calls, in, false),
	}
	return t.emit(spec, slices.Concat(keys, []int{bound, end}, callIDs(calls)), times, in.relation)
}

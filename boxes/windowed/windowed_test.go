package windowed

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// windowTrial is a window box under test. With EARLY, it settles after some of the trains.
type windowTrial struct {
	t     *rapid.T
	input boxtest.Stream
	calls boxtest.NaiveCalls
	graph.Grouping
	env eval.Env
	out *boxtest.View
	box *boxtest.Twins
}

func drawWindowTrial(t *rapid.T, calls []boxtest.NaiveCall) *windowTrial {
	endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
	w := &windowTrial{t: t, input: boxtest.DrawStream(t, endless), calls: boxtest.DrawCalls(t, calls)}
	w.Grouping = drawGrouping(t, w.calls)
	w.Early = endless && rapid.IntRange(0, 2).Draw(t, "early") == 2
	return w
}

// startTrial makes the box, given which of its bounds are time columns unless it has EARLY.
func startTrial[S graph.Windowed](w *windowTrial, construct operator.Constructor[S], spec S, startIsTime, endIsTime bool) {
	bounds := slices.Clone(boundColumns)
	bounds[0].IsTime, bounds[1].IsTime = startIsTime && !w.Early, endIsTime && !w.Early
	w.out = boxtest.NewView(w.t, w.calls.Schema(w.input.Schema.Endless, append(lists.Pick(w.input.Schema.Columns, w.Keys), bounds...)...))
	w.box = boxtest.NewTwins(w.t, construct, boxtest.Node(spec, w.out.Schema, w.input.Schema), w.out, &w.env)
}

func (w *windowTrial) inner() windowBox {
	switch box := w.box.Original.(type) {
	case *earlyWindows:
		return box.windowBox
	case earlyTimer:
		return box.windowBox
	}
	return w.box.Original.(windowBox)
}

// expect fails unless the rows that stand are those of the closed windows and, with EARLY, the open ones.
func (w *windowTrial) expect(closed, open []naiveWindow) {
	w.t.Helper()
	if w.Early {
		if len(w.out.Changed) == 0 && rapid.Bool().Draw(w.t, "commit goes on") {
			return
		}
		boxtest.NoError(w.t, w.box.Settle())
		w.out.ExpectNet()
		closed = slices.Concat(closed, open)
	}
	var want [][]train.Value
	for _, window := range closed {
		want = append(want, w.calls.Groups(window.rows, w.Keys, window.start, window.end)...)
	}
	w.out.ExpectRows(want)
}

// expectAwaited fails unless the box waits for the first of some windows to close.
func (w *windowTrial) expectAwaited(open []naiveWindow) {
	w.t.Helper()
	want := train.FinalWatermark
	for _, window := range open {
		want = min(want, window.closes)
	}
	if got, waiting := w.box.Awaited(0); waiting != (len(open) > 0) || waiting && got != want {
		w.t.Fatalf("Awaited = %d, %t, want %d for %d open windows", got, waiting, want, len(open))
	}
}

func (w *windowTrial) expectLate(seen boxtest.Stream) {
	w.t.Helper()
	if late := boxtest.CountLate(w.Slack, seen); w.out.LateRows != late {
		w.t.Fatalf("%d rows were late, want %d", w.out.LateRows, late)
	}
}

// byKey groups rows, and keeps their order.
func (w *windowTrial) byKey(rows []boxtest.Row) [][]boxtest.Row {
	groups := map[string][]boxtest.Row{}
	for _, r := range rows {
		key := boxtest.FormatRow(lists.Pick(r.Values, w.Keys))
		groups[key] = append(groups[key], r)
	}
	return slices.Collect(maps.Values(groups))
}

// inTimeOrder gives the rows that are not late, ties by arrival.
func (w *windowTrial) inTimeOrder(s boxtest.Stream) []boxtest.Row {
	rows := slices.DeleteFunc(slices.Clone(s.Rows), func(r boxtest.Row) bool { return r.IsLate(w.Slack) })
	slices.SortStableFunc(rows, func(a, b boxtest.Row) int { return int(a.Time() - b.Time()) })
	return rows
}

func inArrivalOrder(rows []boxtest.Row) []boxtest.Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b boxtest.Row) int {
		return int(a.Values[boxtest.IDColumn].Int - b.Values[boxtest.IDColumn].Int)
	})
}

// splitAt parts the windows that have rows into those that a watermark closes and the others.
func splitAt(watermark int64, windows []naiveWindow) (closed, open []naiveWindow) {
	for _, w := range windows {
		switch {
		case len(w.rows) == 0:
		case w.closes <= watermark:
			closed = append(closed, w)
		default:
			open = append(open, w)
		}
	}
	return closed, open
}

func TestEarlyTimeWindowsMatchRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWindowTrial(t, boxtest.AllCalls())
		w.Early = w.input.Schema.Endless
		spec := &graph.TimeWindow{Grouping: w.Grouping, Windows: drawWindows(t)}
		startTrial(w, NewTimeWindow, spec, true, true)
		boxtest.Drive(t, w.box, []boxtest.Stream{w.input}, func(seen []boxtest.Stream) {
			windows, _ := naiveTimeWindows(seen[0], spec)
			closed, open := splitAt(seen[0].Watermark, windows)
			w.expect(closed, open)
			w.expectAwaited(open)
		})
		w.expectEmpty()
	})
}

func TestEarlyGridMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWindowTrial(t, boxtest.AllResamplingCalls())
		w.Early = w.input.Schema.Endless
		spec := &graph.Grid{Grouping: w.Grouping, Every: rapid.Int64Range(1, 8).Draw(t, "every"), Within: rapid.Int64Range(0, 12).Draw(t, "within")}
		startTrial(w, NewGrid, spec, true, true)
		boxtest.Drive(t, w.box, []boxtest.Stream{w.input}, func(seen []boxtest.Stream) { w.expect(splitAt(seen[0].Watermark, naiveGrid(seen[0], spec))) })
		w.expectEmpty()
	})
}

// expectEmpty fails if the box still holds anything.
func (w *windowTrial) expectEmpty() {
	w.t.Helper()
	if s := w.inner().common(); s.set.Len() > 0 || s.table.Len() > 0 {
		w.t.Fatalf("%d slots and %d keys are left", s.set.Len(), s.table.Len())
	}
	if e, ok := w.box.Original.(*earlyWindows); ok && e.provisional.Len() > 0 {
		w.t.Fatalf("%d provisional rows are left", e.provisional.Len())
	}
}

func TestFillMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, size := drawWindowTrial(t, boxtest.AllCalls()), rapid.Int64Range(1, 9).Draw(t, "size")
		spec := &graph.TimeWindow{Grouping: w.Grouping, Windows: graph.Windows{Size: size, Advance: size}, Fill: rapid.Int64Range(1, 30).Draw(t, "fill")}
		startTrial(w, NewTimeWindow, spec, true, true)
		boxtest.Drive(t, w.box, []boxtest.Stream{w.input}, func(seen []boxtest.Stream) {
			var want [][]train.Value
			var open []naiveWindow
			for _, rows := range w.byKey(seen[0].Rows) {
				windows, _ := naiveTimeWindows(boxtest.Stream{Rows: rows}, spec)
				until := train.NoWatermark
				for _, window := range windows {
					if len(window.rows) > 0 {
						until = window.end + spec.Fill
					}
					isClosed := window.closes <= seen[0].Watermark
					if window.start < until && !isClosed {
						open = append(open, window)
					}
					if window.start < until && isClosed || len(window.rows) > 0 && w.Early {
						leading := append(lists.Pick(rows[0].Values, w.Keys), bigint(window.start), bigint(window.end))
						want = append(want, w.calls.Row(window.rows, 0, leading...))
					}
				}
			}
			if w.Early {
				boxtest.NoError(t, w.box.Settle())
			}
			w.out.ExpectRows(want)
			w.expectAwaited(open)
		})
		w.expectEmpty()
	})
}

func bigint(n int64) train.Value { return train.Int(boundColumns[0].Type.Kind, n) }

package boxes

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// windowTrial is a window box under test. With EARLY, it settles after some of the trains.
type windowTrial struct {
	t     *rapid.T
	input testStream
	calls naiveCallList
	graph.Grouping
	env eval.Env
	out *mirror
	box *twins
}

func drawWindowTrial(t *rapid.T, calls []naiveCall) *windowTrial {
	endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
	w := &windowTrial{t: t, input: drawStream(t, endless), calls: drawCalls(t, calls)}
	w.Grouping = drawGrouping(t, w.calls)
	w.Early = endless && rapid.IntRange(0, 2).Draw(t, "early") == 2
	return w
}

// start makes the box, given which of its bounds are time columns unless it has EARLY.
func (w *windowTrial) start(spec graph.Windowed, startIsTime, endIsTime bool) {
	bounds := slices.Clone(boundColumns)
	bounds[0].IsTime, bounds[1].IsTime = startIsTime && !w.Early, endIsTime && !w.Early
	w.out = newMirror(w.t, w.calls.schema(w.input.schema.Endless, append(pickColumns(w.input.schema.Columns, w.Keys), bounds...)...))
	w.box = newTwins(w.t, testNode(spec, w.out.schema, w.input.schema), w.out, &w.env)
}

func (w *windowTrial) inner() windowBox {
	switch box := w.box.original.(type) {
	case *early:
		return box.windowBox
	case earlyTimer:
		return box.windowBox
	}
	return w.box.original.(windowBox)
}

// expect fails unless the rows that stand are those of the closed windows and, with EARLY, the open ones.
func (w *windowTrial) expect(closed, open []naiveWindow) {
	w.t.Helper()
	if w.Early {
		if len(w.out.changed) == 0 && rapid.Bool().Draw(w.t, "commit goes on") {
			return
		}
		succeed(w.t, w.box.Settle())
		w.out.expectNet()
		closed = slices.Concat(closed, open)
	}
	var want [][]train.Value
	for _, window := range closed {
		want = append(want, w.calls.groups(window.rows, w.Keys, window.start, window.end)...)
	}
	w.out.expectRows(want)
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

func (w *windowTrial) expectLate(seen testStream) {
	w.t.Helper()
	if late := countLate(w.Slack, seen); w.out.late != late {
		w.t.Fatalf("%d rows were late, want %d", w.out.late, late)
	}
}

// byKey groups rows, and keeps their order.
func (w *windowTrial) byKey(rows []testRow) [][]testRow {
	groups := map[string][]testRow{}
	for _, r := range rows {
		key := showRow(pickColumns(r.values, w.Keys))
		groups[key] = append(groups[key], r)
	}
	return slices.Collect(maps.Values(groups))
}

// inTimeOrder gives the rows that are not late, ties by arrival.
func (w *windowTrial) inTimeOrder(s testStream) []testRow {
	rows := slices.DeleteFunc(slices.Clone(s.rows), func(r testRow) bool { return r.isLate(w.Slack) })
	slices.SortStableFunc(rows, func(a, b testRow) int { return int(a.time() - b.time()) })
	return rows
}

func inArrivalOrder(rows []testRow) []testRow {
	return slices.SortedFunc(slices.Values(rows), func(a, b testRow) int { return int(a.values[idColumn].Int - b.values[idColumn].Int) })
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
		w := drawWindowTrial(t, naiveCalls())
		w.Early = w.input.schema.Endless
		spec := &graph.TimeWindow{Grouping: w.Grouping, Windows: drawWindows(t)}
		w.start(spec, true, true)
		feed(t, w.box, []testStream{w.input}, func(seen []testStream) {
			windows, _ := naiveTimeWindows(seen[0], spec)
			closed, open := splitAt(seen[0].watermark, windows)
			w.expect(closed, open)
			w.expectAwaited(open)
		})
		w.expectEmpty()
	})
}

func TestEarlyGridMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWindowTrial(t, naiveResamplingCalls())
		w.Early = w.input.schema.Endless
		spec := &graph.Grid{Grouping: w.Grouping, Every: rapid.Int64Range(1, 8).Draw(t, "every"), Within: rapid.Int64Range(0, 12).Draw(t, "within")}
		w.start(spec, true, true)
		feed(t, w.box, []testStream{w.input}, func(seen []testStream) { w.expect(splitAt(seen[0].watermark, naiveGrid(seen[0], spec))) })
		w.expectEmpty()
	})
}

// expectEmpty fails if the box still holds anything.
func (w *windowTrial) expectEmpty() {
	w.t.Helper()
	if s := w.inner().common(); s.set.Len() > 0 || s.table.Len() > 0 {
		w.t.Fatalf("%d slots and %d keys are left", s.set.Len(), s.table.Len())
	}
	if e, ok := w.box.original.(*early); ok && e.drafts.Len() > 0 {
		w.t.Fatalf("%d drafts are left", e.drafts.Len())
	}
}

func TestFillMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, size := drawWindowTrial(t, naiveCalls()), rapid.Int64Range(1, 9).Draw(t, "size")
		spec := &graph.TimeWindow{Grouping: w.Grouping, Windows: graph.Windows{Size: size, Advance: size}, Fill: rapid.Int64Range(1, 30).Draw(t, "fill")}
		w.start(spec, true, true)
		feed(t, w.box, []testStream{w.input}, func(seen []testStream) {
			var want [][]train.Value
			var open []naiveWindow
			for _, rows := range w.byKey(seen[0].rows) {
				windows, _ := naiveTimeWindows(testStream{rows: rows}, spec)
				until := train.NoWatermark
				for _, window := range windows {
					if len(window.rows) > 0 {
						until = window.end + spec.Fill
					}
					isClosed := window.closes <= seen[0].watermark
					if window.start < until && !isClosed {
						open = append(open, window)
					}
					if window.start < until && isClosed || len(window.rows) > 0 && w.Early {
						leading := append(pickColumns(rows[0].values, w.Keys), bigint(window.start), bigint(window.end))
						want = append(want, w.calls.row(window.rows, 0, leading...))
					}
				}
			}
			if w.Early {
				succeed(t, w.box.Settle())
			}
			w.out.expectRows(want)
			w.expectAwaited(open)
		})
		w.expectEmpty()
	})
}

func bigint(n int64) train.Value { return train.Int(boundColumns[0].Type.Kind, n) }

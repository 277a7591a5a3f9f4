package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func naiveSessions(w *windowTrial, s testStream, gap int64) (windows []naiveWindow) {
	for _, rows := range w.byKey(w.inTimeOrder(s)) {
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && rows[n].time()-rows[n-1].time() < gap {
				n++
			}
			end := rows[n-1].time() + gap
			windows = append(windows, naiveWindow{start: rows[0].time(), end: end, closes: end + w.Slack, rows: inArrivalOrder(rows[:n])})
			rows = rows[n:]
		}
	}
	return windows
}

func TestSessionsMatchRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, gap := drawWindowTrial(t, naiveCalls()), rapid.Int64Range(1, 8).Draw(t, "gap")
		w.start(&graph.Session{Grouping: w.Grouping, Gap: gap}, false, true)
		feed(t, w.box, []testStream{w.input}, func(seen []testStream) {
			watermark := seen[0].watermark
			closed, open := splitAt(watermark, naiveSessions(w, seen[0], gap))
			w.expect(closed, open)
			w.expectAwaited(open)
			w.expectLate(seen[0])
			if slots := w.inner().common().set.Len(); slots != len(open) {
				t.Fatalf("%d slots for %d open sessions", slots, len(open))
			}
			want := watermark - w.Slack + gap
			for _, session := range open {
				want = min(want, session.end)
			}
			if got := w.out.watermarks[len(w.Keys)+1]; !w.Early && watermark != train.NoWatermark && !seen[0].ended() && got != want {
				t.Fatalf("watermark %d, want %d", got, want)
			}
		})
		w.expectEmpty()
	})
}

func TestOrderOfSessionsDoesNotDependOnTrains(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWindowTrial(t, naiveCalls())
		w.Early = false
		spec := &graph.Session{Grouping: w.Grouping, Gap: rapid.Int64Range(1, 8).Draw(t, "gap")}
		var first [][]train.Value
		for range 2 {
			if w.out != nil {
				first = w.out.rows
			}
			w.start(spec, false, true)
			feed(t, w.box, []testStream{w.input}, func([]testStream) {})
		}
		w.out.expectOrderedRows(first)
	})
}

// steadyKeyed returns a box and a function that pushes it the next train of a stream whose keys drift.
func steadyKeyed(tb testing.TB, spec graph.Windowed) (Box, func()) {
	tb.Helper()
	number := graph.Column{Type: types.Int8.Type()}
	input := graph.Schema{Endless: true, Columns: []graph.Column{boundColumns[0], number}}
	*spec.Common() = graph.Grouping{Keys: []int{1}, Calls: []graph.AggregateCall{{Name: "count", Filter: graph.None}}}
	box, err := New(testNode(spec, graph.Schema{Columns: slices.Repeat([]graph.Column{number}, 4)}, input), &discard{}, nil)
	succeed(tb, err)
	return box, driftingPush(tb, box, input, 16)
}

func TestSteadySessionsReuseTheirMemory(t *testing.T) {
	box, push := steadyKeyed(t, &graph.Session{Gap: 4096})
	expectSteady(t, box, push)
}

func BenchmarkSession(b *testing.B) {
	_, push := steadyKeyed(b, &graph.Session{Gap: 100_000})
	benchmarkPush(b, push)
}

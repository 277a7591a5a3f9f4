package windowed

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func naiveSessions(w *windowTrial, s boxtest.Stream, gap int64) (windows []naiveWindow) {
	for _, rows := range w.byKey(w.inTimeOrder(s)) {
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && rows[n].Time()-rows[n-1].Time() < gap {
				n++
			}
			end := rows[n-1].Time() + gap
			windows = append(windows, naiveWindow{start: rows[0].Time(), end: end, closes: end + w.Slack, rows: inArrivalOrder(rows[:n])})
			rows = rows[n:]
		}
	}
	return windows
}

func TestSessionsMatchRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, gap := drawWindowTrial(t, boxtest.AllCalls()), rapid.Int64Range(1, 8).Draw(t, "gap")
		startTrial(w, NewSession, &graph.Session{Grouping: w.Grouping, Gap: gap}, false, true)
		boxtest.Drive(t, w.box, []boxtest.Stream{w.input}, func(seen []boxtest.Stream) {
			watermark := seen[0].Watermark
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
			if got := w.out.Watermarks[len(w.Keys)+1]; !w.Early && watermark != train.NoWatermark && !seen[0].Ended() && got != want {
				t.Fatalf("watermark %d, want %d", got, want)
			}
		})
		w.expectEmpty()
	})
}

func TestOrderOfSessionsDoesNotDependOnTrains(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWindowTrial(t, boxtest.AllCalls())
		w.Early = false
		spec := &graph.Session{Grouping: w.Grouping, Gap: rapid.Int64Range(1, 8).Draw(t, "gap")}
		var first [][]train.Value
		for range 2 {
			if w.out != nil {
				first = w.out.Rows
			}
			startTrial(w, NewSession, spec, false, true)
			boxtest.Drive(t, w.box, []boxtest.Stream{w.input}, func([]boxtest.Stream) {})
		}
		w.out.ExpectOrderedRows(first)
	})
}

// steadyKeyed returns a box and a function that pushes it the next train of a stream whose keys drift.
func steadyKeyed[S graph.Windowed](tb testing.TB, construct operator.Constructor[S], spec S) (operator.Box, func()) {
	tb.Helper()
	number := graph.Column{Type: types.Int8.Type()}
	input := graph.Schema{Endless: true, Columns: []graph.Column{boundColumns[0], number}}
	*spec.Common() = graph.Grouping{Keys: []int{1}, Calls: []graph.AggregateCall{{Name: "count", Filter: graph.None}}}
	box := boxtest.Build(tb, construct, boxtest.Node(spec, graph.Schema{Columns: slices.Repeat([]graph.Column{number}, 4)}, input), &boxtest.Discard{})
	return box, driftingPush(tb, box, input, 16)
}

func TestSteadySessionsReuseTheirMemory(t *testing.T) {
	box, push := steadyKeyed(t, NewSession, &graph.Session{Gap: 4096})
	expectSteady(t, box, push)
}

func BenchmarkSession(b *testing.B) {
	_, push := steadyKeyed(b, NewSession, &graph.Session{Gap: 100_000})
	boxtest.MeasureRows(b, train.TargetRows, push)
}

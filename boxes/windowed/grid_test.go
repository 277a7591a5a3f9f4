package windowed

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
)

func naiveGrid(s boxtest.Stream, spec *graph.Grid) (windows []naiveWindow) {
	for _, at := range gridPoints(s, spec.Origin, spec.Every) {
		w := naiveWindow{start: at, end: at, closes: at + spec.Within + spec.Slack + 1}
		for _, r := range s.Rows {
			if !r.IsLate(spec.Slack) && at-spec.Within <= r.Time() && r.Time() <= at+spec.Within {
				w.rows = append(w.rows, r)
			}
		}
		windows = append(windows, w)
	}
	return windows
}

func TestGridMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
		input, calls := boxtest.DrawStream(t, endless), boxtest.DrawCalls(t, boxtest.AllResamplingCalls())
		spec := &graph.Grid{
			Every: rapid.Int64Range(1, 8).Draw(t, "every"), Within: rapid.Int64Range(0, 12).Draw(t, "within"),
			Origin: rapid.Int64Range(-9, 9).Draw(t, "origin"), Grouping: drawGrouping(t, calls),
		}
		out := boxtest.NewRecorder(t, calls.Schema(endless, append(lists.Pick(input.Schema.Columns, spec.Keys), boundColumns...)...))
		box := boxtest.NewTwins(t, NewGrid, boxtest.Node(spec, out.Schema, input.Schema), out, &eval.Env{})
		boxtest.Drive(t, box, []boxtest.Stream{input}, func(seen []boxtest.Stream) {
			checkWindows(t, box.Original.(*grid).panes, out, calls, naiveGrid(seen[0], spec), seen[0].Watermark)
			if late := boxtest.CountLate(spec.Slack, seen...); out.LateRows != late {
				t.Fatalf("%d rows were late, want %d", out.LateRows, late)
			}
		})
	})
}

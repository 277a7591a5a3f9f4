package boxes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
)

func naiveGrid(s testStream, spec *graph.Grid) (windows []naiveWindow) {
	for _, at := range gridPoints(s, spec.Origin, spec.Every) {
		w := naiveWindow{start: at, end: at, closes: at + spec.Within + spec.Slack + 1}
		for _, r := range s.rows {
			if !r.isLate(spec.Slack) && at-spec.Within <= r.time() && r.time() <= at+spec.Within {
				w.rows = append(w.rows, r)
			}
		}
		windows = append(windows, w)
	}
	return windows
}

func countLate(slack int64, streams ...testStream) (late int) {
	for _, s := range streams {
		for _, r := range s.rows {
			if r.isLate(slack) {
				late++
			}
		}
	}
	return late
}

func TestGridMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
		input, calls := drawStream(t, endless), drawCalls(t, naiveResamplingCalls())
		spec := &graph.Grid{
			Every: rapid.Int64Range(1, 8).Draw(t, "every"), Within: rapid.Int64Range(0, 12).Draw(t, "within"),
			Origin: rapid.Int64Range(-9, 9).Draw(t, "origin"), Grouping: drawGrouping(t, calls),
		}
		out := newRecorder(t, calls.schema(endless, append(pickColumns(input.schema.Columns, spec.Keys), boundColumns...)...))
		box := newTwins(t, testNode(spec, out.schema, input.schema), out, &eval.Env{})
		feed(t, box, []testStream{input}, func(seen []testStream) {
			checkWindows(box.original.(*grid).panes, out, calls, naiveGrid(seen[0], spec), seen[0].watermark)
			if late := countLate(spec.Slack, seen...); out.late != late {
				t.Fatalf("%d rows were late, want %d", out.late, late)
			}
		})
	})
}

package rank

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
)

func TestSortMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &graph.Sort{Keys: boxtest.DrawOrder(t, boxtest.KeyColumn, boxtest.TextColumn, boxtest.FloatColumn), Count: rapid.Int64Range(graph.Unlimited, 9).Draw(t, "count")}
		stream := boxtest.DrawStream(t, false)
		out := boxtest.NewRecorder(t, stream.Schema)
		box := boxtest.NewTwins(t, NewSort, boxtest.Node(spec, stream.Schema, stream.Schema), out, &eval.Env{})
		boxtest.Drive(t, box, []boxtest.Stream{stream}, func(seen []boxtest.Stream) {
			want := boxtest.SortNaively(spec.Keys, seen[0].Rows)
			if !seen[0].Ended() {
				want = nil
			} else if spec.Count != graph.Unlimited {
				want = want[:min(len(want), int(spec.Count))]
			}
			out.ExpectOrderedRows(boxtest.ValuesOf(want))
			if held := box.Original.(*sorter).input.Store().Len(); spec.Count != graph.Unlimited && held > 2*int(spec.Count) {
				t.Fatalf("holds %d rows for the first %d", held, spec.Count)
			}
		})
	})
}

func TestWSortMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &graph.Sort{Timed: true, Slack: rapid.Int64Range(0, 6).Draw(t, "wait"), Count: graph.Unlimited}
		spec.Keys = append([]graph.SortKey{{Column: boxtest.TimeColumn}}, boxtest.DrawOrder(t, boxtest.KeyColumn, boxtest.TextColumn)...)
		delay := spec.Slack + int64(min(len(spec.Keys)-1, 1))
		stream := boxtest.DrawStream(t, rapid.Bool().Draw(t, "endless"))
		out := boxtest.NewRecorder(t, stream.Schema)
		box := boxtest.NewTwins(t, NewSort, boxtest.Node(spec, stream.Schema, stream.Schema), out, &eval.Env{})
		boxtest.Drive(t, box, []boxtest.Stream{stream}, func(seen []boxtest.Stream) {
			rows := slices.DeleteFunc(boxtest.SortNaively(spec.Keys, seen[0].Rows), func(r boxtest.Row) bool { return r.IsLate(spec.Slack) })
			final := 0
			for final < len(rows) && rows[final].Time()+delay <= seen[0].Watermark {
				final++
			}
			out.ExpectOrderedRows(boxtest.ValuesOf(rows[:final]))
			held := rows[final:]
			out.ExpectHeldBack(seen[0], held)
			if stored := box.Original.(*sorter).input.Store().Len(); stored != len(held) || out.LateRows != len(seen[0].Rows)-len(rows) {
				t.Fatalf("%d rows held and %d late, want %d and %d", stored, out.LateRows, len(held), len(seen[0].Rows)-len(rows))
			}
			awaited, waiting := box.Awaited(0)
			if stream.Schema.Endless && (waiting != (len(held) > 0) || waiting && awaited != held[0].Time()+delay) {
				t.Fatalf("awaits %d (%v)", awaited, waiting)
			}
		})
	})
}

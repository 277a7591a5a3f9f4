package boxes

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func drawOrder(t *rapid.T, columns ...int) (order []graph.SortKey) {
	for _, column := range rapid.SliceOfN(rapid.SampledFrom(columns), 0, 2).Draw(t, "order") {
		order = append(order, graph.SortKey{
			Column: column, Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "nullsFirst"),
		})
	}
	return order
}

func compareNaively(order []graph.SortKey, a, b testRow) int {
	for _, key := range order {
		u, v := a.values[key.Column], b.values[key.Column]
		c := cmp.Or(cmp.Compare(u.Int, v.Int), cmp.Compare(u.Float, v.Float), cmp.Compare(u.Text, v.Text))
		if key.Descending {
			c = -c
		}
		if u.Null != v.Null {
			if c = 1; u.Null == key.NullsFirst {
				c = -1
			}
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

func sortNaively(order []graph.SortKey, rows []testRow) []testRow {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b testRow) int { return compareNaively(order, a, b) })
}

func valuesOfRows(rows []testRow) (values [][]train.Value) {
	for _, r := range rows {
		values = append(values, r.values)
	}
	return values
}

// expectHeldBack checks that the watermark of the time column is the greatest that some held rows allow.
func expectHeldBack(t *rapid.T, out *recorder, seen testStream, held []testRow) {
	best := seen.watermark
	for _, r := range held {
		best = min(best, max(r.time(), r.arrival))
	}
	if got := out.watermarks[timeColumn]; !seen.ended() && got != best {
		t.Fatalf("the watermark is %d, want %d", got, best)
	}
}

func TestSortMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &graph.Sort{Keys: drawOrder(t, keyColumn, textColumn, floatColumn), Count: rapid.Int64Range(graph.Unlimited, 9).Draw(t, "count")}
		stream := drawStream(t, false)
		out := newRecorder(t, stream.schema)
		box := newTwins(t, testNode(spec, stream.schema, stream.schema), out, &eval.Env{})
		feed(t, box, []testStream{stream}, func(seen []testStream) {
			want := sortNaively(spec.Keys, seen[0].rows)
			if !seen[0].ended() {
				want = nil
			} else if spec.Count != graph.Unlimited {
				want = want[:min(len(want), int(spec.Count))]
			}
			out.expectOrderedRows(valuesOfRows(want))
			if held := box.original.(*sorter).backlog.store.Len(); spec.Count != graph.Unlimited && held > 2*int(spec.Count) {
				t.Fatalf("holds %d rows for the first %d", held, spec.Count)
			}
		})
	})
}

func TestWSortMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &graph.Sort{Timed: true, Slack: rapid.Int64Range(0, 6).Draw(t, "wait"), Count: graph.Unlimited}
		spec.Keys = append([]graph.SortKey{{Column: timeColumn}}, drawOrder(t, keyColumn, textColumn)...)
		delay := spec.Slack + int64(min(len(spec.Keys)-1, 1))
		stream := drawStream(t, rapid.Bool().Draw(t, "endless"))
		out := newRecorder(t, stream.schema)
		box := newTwins(t, testNode(spec, stream.schema, stream.schema), out, &eval.Env{})
		feed(t, box, []testStream{stream}, func(seen []testStream) {
			rows := slices.DeleteFunc(sortNaively(spec.Keys, seen[0].rows), func(r testRow) bool { return r.isLate(spec.Slack) })
			final := 0
			for final < len(rows) && rows[final].time()+delay <= seen[0].watermark {
				final++
			}
			out.expectOrderedRows(valuesOfRows(rows[:final]))
			held := rows[final:]
			expectHeldBack(t, out, seen[0], held)
			if stored := box.original.(*sorter).backlog.store.Len(); stored != len(held) || out.late != len(seen[0].rows)-len(rows) {
				t.Fatalf("%d rows held and %d late, want %d and %d", stored, out.late, len(held), len(seen[0].rows)-len(rows))
			}
			awaited, waiting := box.Awaited(0)
			if stream.schema.Endless && (waiting != (len(held) > 0) || waiting && awaited != held[0].time()+delay) {
				t.Fatalf("awaits %d (%v)", awaited, waiting)
			}
		})
	})
}

func TestLimitMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &graph.Limit{Offset: rapid.Int64Range(0, 12).Draw(t, "offset"), Count: rapid.Int64Range(graph.Unlimited, 12).Draw(t, "count")}
		stream := drawStream(t, true)
		out := newRecorder(t, stream.schema)
		box := newTwins(t, testNode(spec, stream.schema, stream.schema), out, &eval.Env{})
		seen := testStream{schema: stream.schema, watermark: train.NoWatermark}
		for rows := range slices.Chunk(stream.rows, rapid.IntRange(1, 9).Draw(t, "size")) {
			err := lend(box, 0, &seen, rows)
			want := seen.rows[min(int(spec.Offset), len(seen.rows)):]
			satisfied := spec.Count != graph.Unlimited && len(want) >= int(spec.Count)
			if errors.Is(err, ErrSatisfied) != satisfied {
				t.Fatalf("after %d rows: %v", len(seen.rows), err)
			}
			if satisfied {
				out.expectOrderedRows(valuesOfRows(want[:spec.Count]))
				return
			}
			out.expectOrderedRows(valuesOfRows(want))
			expectHeldBack(t, out, seen, nil)
		}
		if err := box.End(0); errors.Is(err, ErrSatisfied) != (spec.Count == 0) {
			t.Fatalf("at the end: %v", err)
		}
	})
}

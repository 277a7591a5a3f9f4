package rank

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func TestLimitMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &graph.Limit{Offset: rapid.Int64Range(0, 12).Draw(t, "offset"), Count: rapid.Int64Range(graph.Unlimited, 12).Draw(t, "count")}
		stream := boxtest.DrawStream(t, true)
		out := boxtest.NewRecorder(t, stream.Schema)
		box := boxtest.NewTwins(t, NewLimit, boxtest.Node(spec, stream.Schema, stream.Schema), out, &eval.Env{})
		seen := boxtest.Stream{Schema: stream.Schema, Watermark: train.NoWatermark}
		for rows := range slices.Chunk(stream.Rows, rapid.IntRange(1, 9).Draw(t, "size")) {
			err := boxtest.PushRows(box, 0, &seen, rows)
			want := seen.Rows[min(int(spec.Offset), len(seen.Rows)):]
			satisfied := spec.Count != graph.Unlimited && len(want) >= int(spec.Count)
			if errors.Is(err, operator.ErrSatisfied) != satisfied {
				t.Fatalf("after %d rows: %v", len(seen.Rows), err)
			}
			if satisfied {
				out.ExpectOrderedRows(boxtest.ValuesOf(want[:spec.Count]))
				return
			}
			out.ExpectOrderedRows(boxtest.ValuesOf(want))
			out.ExpectHeldBack(seen, nil)
		}
		if err := box.End(0); errors.Is(err, operator.ErrSatisfied) != (spec.Count == 0) {
			t.Fatalf("at the end: %v", err)
		}
	})
}

package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// ended is the standing rows as a finished stream, for the naive recomputations.
func (c *churn) ended() testStream {
	s := testStream{schema: c.schema, watermark: train.FinalWatermark}
	for _, values := range c.rows {
		s.rows = append(s.rows, testRow{values: values, arrival: train.NoWatermark})
	}
	return s
}

// clear takes back every row.
func (c *churn) clear() *train.Train {
	changes := train.New(c.schema.Types())
	for _, row := range c.rows {
		changes.AppendValues(row...)
		changes.Diffs = append(changes.Diffs, takenBack)
	}
	c.rows = nil
	return changes
}

func TestJoinOfChangesMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawJoin(t)
		spec.Bound = nil
		spec.Keep = rapid.SampledFrom([][]int{spec.Keep, {flagColumn, streamWidth + textColumn}, {}}).Draw(t, "keep")
		inputs := [...]*churn{newChurn(true), newChurn(true)}
		node := joinNode(spec, inputs[0].schema, inputs[1].schema)
		node.Schema.Retracts = true
		out := newMirror(t, node.Schema)
		box := newTwins(t, node, out, &eval.Env{})
		c, open := box.original.(*changeJoin), []int{graph.Left, graph.Right}
		check := func() {
			succeed(t, box.Settle())
			want := joinNaively(spec, []testStream{inputs[0].ended(), inputs[1].ended()}).rows
			for i, row := range want {
				want[i] = pickColumns(row, spec.Keep)
			}
			out.expectRows(want)
		}
		for range 10 {
			port := rapid.SampledFrom(open).Draw(t, "port")
			succeed(t, box.Push(port, inputs[port].next(t)))
			if len(open) == 2 && rapid.IntRange(0, 20).Draw(t, "end") == 7 {
				succeed(t, box.End(port))
				open = []int{1 - port}
			}
			if rapid.Bool().Draw(t, "settle") {
				check()
			}
		}
		for _, port := range open {
			succeed(t, box.Push(port, inputs[port].clear()))
			check()
		}
		if held := c.held[0].Len() + c.held[1].Len() + c.table.Len(); len(open) == 2 && held != 0 {
			t.Fatalf("%d rows and keys are held for no input", held)
		}
	})
}

func TestLookupSeesTheRightSideAsItStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawJoin(t)
		spec.Bound, spec.Type, spec.Lookup = nil, spec.Type%2, true
		left, right := drawStream(t, true), newChurn(true)
		node := joinNode(spec, left.schema, right.schema)
		node.Schema.Columns[timeColumn].IsTime = true
		out := newRecorder(t, node.Schema)
		box := newTwins(t, node, out, &eval.Env{})
		var want [][]train.Value
		seen := testStream{schema: left.schema}
		for rows := range slices.Chunk(left.rows, 7) {
			succeed(t, box.Push(graph.Right, right.next(t)))
			succeed(t, lend(box, graph.Left, &seen, rows))
			succeed(t, box.Settle())
			want = append(want, joinNaively(spec, []testStream{{rows: rows, watermark: train.FinalWatermark}, right.ended()}).rows...)
			out.expectRows(want)
			if out.watermarks[timeColumn] != seen.watermark {
				t.Fatalf("the watermark is %d, want %d", out.watermarks[timeColumn], seen.watermark)
			}
		}
	})
}

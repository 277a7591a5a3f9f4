package join

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func TestJoinOfChangesMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawJoin(t)
		spec.Bound = nil
		spec.Keep = rapid.SampledFrom([][]int{spec.Keep, {boxtest.FlagColumn, boxtest.StreamWidth + boxtest.TextColumn}, {}}).Draw(t, "keep")
		inputs := [...]*boxtest.Changelog{boxtest.NewChangelog(true), boxtest.NewChangelog(true)}
		node := boxtest.JoinNode(spec, inputs[0].Schema, inputs[1].Schema)
		node.Schema.Retracts = true
		out := boxtest.NewView(t, node.Schema)
		box := boxtest.NewTwins(t, New, node, out, &eval.Env{})
		c, open := box.Original.(*retractingJoin), []int{graph.Left, graph.Right}
		check := func() {
			boxtest.NoError(t, box.Settle())
			want := joinNaively(spec, []boxtest.Stream{inputs[0].AsStream(), inputs[1].AsStream()}).rows
			for i, row := range want {
				want[i] = lists.Pick(row, spec.Keep)
			}
			out.ExpectRows(want)
		}
		for range 10 {
			port := rapid.SampledFrom(open).Draw(t, "port")
			boxtest.NoError(t, box.Push(port, inputs[port].Next(t)))
			if len(open) == 2 && rapid.IntRange(0, 20).Draw(t, "end") == 7 {
				boxtest.NoError(t, box.End(port))
				open = []int{1 - port}
			}
			if rapid.Bool().Draw(t, "settle") {
				check()
			}
		}
		for _, port := range open {
			boxtest.NoError(t, box.Push(port, inputs[port].RetractAll()))
			check()
		}
		if held := c.held[0].rows.Len() + c.held[1].rows.Len() + c.table.Len(); len(open) == 2 && held != 0 {
			t.Fatalf("%d rows and keys are held for no input", held)
		}
	})
}

func TestLookupSeesTheRightSideAsItStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawJoin(t)
		spec.Bound, spec.Type, spec.Lookup = nil, spec.Type%2, true
		left, right := boxtest.DrawStream(t, true), boxtest.NewChangelog(true)
		node := boxtest.JoinNode(spec, left.Schema, right.Schema)
		node.Schema.Columns[boxtest.TimeColumn].IsTime = true
		out := boxtest.NewRecorder(t, node.Schema)
		box := boxtest.NewTwins(t, New, node, out, &eval.Env{})
		var want [][]train.Value
		seen := boxtest.Stream{Schema: left.Schema}
		for rows := range slices.Chunk(left.Rows, 7) {
			boxtest.NoError(t, box.Push(graph.Right, right.Next(t)))
			boxtest.NoError(t, boxtest.PushRows(box, graph.Left, &seen, rows))
			boxtest.NoError(t, box.Settle())
			want = append(want, joinNaively(spec, []boxtest.Stream{{Rows: rows, Watermark: train.FinalWatermark}, right.AsStream()}).rows...)
			out.ExpectRows(want)
			if out.Watermarks[boxtest.TimeColumn] != seen.Watermark {
				t.Fatalf("the watermark is %d, want %d", out.Watermarks[boxtest.TimeColumn], seen.Watermark)
			}
		}
	})
}

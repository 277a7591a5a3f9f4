package rowwise

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func TestUnionSendsEveryRowAndTheLeastWatermark(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs := make([]boxtest.Stream, rapid.IntRange(1, 4).Draw(t, "inputs"))
		for port := range inputs {
			inputs[port] = boxtest.DrawStream(t, rapid.IntRange(0, 3).Draw(t, "endless") > 0)
		}
		out := boxtest.NewRecorder(t, boxtest.StreamSchema(true))
		node := boxtest.Node(&graph.Union{}, out.Schema, slices.Repeat([]graph.Schema{out.Schema}, len(inputs))...)
		boxtest.Drive(t, boxtest.NewTwins(t, NewUnion, node, out, &eval.Env{}), inputs, func(seen []boxtest.Stream) {
			all := boxtest.Stream{Watermark: train.FinalWatermark}
			for _, s := range seen {
				all.Rows, all.Watermark = append(all.Rows, s.Rows...), min(all.Watermark, s.Watermark)
			}
			out.ExpectRows(boxtest.ValuesOf(all.Rows))
			out.ExpectPassedOn(boxtest.TimeColumn, all)
		})
	})
}

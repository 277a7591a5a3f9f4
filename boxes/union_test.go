package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func TestUnionSendsEveryRowAndTheLeastWatermark(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs := make([]testStream, rapid.IntRange(1, 4).Draw(t, "inputs"))
		for port := range inputs {
			inputs[port] = drawStream(t, rapid.IntRange(0, 3).Draw(t, "endless") > 0)
		}
		out := newRecorder(t, streamSchema(true))
		node := testNode(&graph.Union{}, out.schema, slices.Repeat([]graph.Schema{out.schema}, len(inputs))...)
		feed(t, newTwins(t, node, out, &eval.Env{}), inputs, func(seen []testStream) {
			all := testStream{watermark: train.FinalWatermark}
			for _, s := range seen {
				all.rows, all.watermark = append(all.rows, s.rows...), min(all.watermark, s.watermark)
			}
			out.expectRows(all.values())
			out.expectPassedOn(timeColumn, all)
		})
	})
}

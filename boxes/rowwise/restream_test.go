package rowwise

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
)

func TestRestreamChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := boxtest.DrawStream(t, true)
		out := boxtest.NewRecorder(t, input.Schema)
		boxtest.Drive(t, boxtest.NewTwins(t, NewRestream, boxtest.Node(&graph.Restream{}, input.Schema, input.Schema), out, &eval.Env{}), []boxtest.Stream{input}, func(seen []boxtest.Stream) {
			out.ExpectOrderedRows(boxtest.ValuesOf(seen[0].Rows))
			out.ExpectPassedOn(boxtest.TimeColumn, seen[0])
		})
	})
}

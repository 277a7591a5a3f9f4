package boxes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
)

func TestRestreamChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := drawStream(t, true)
		out := newRecorder(t, input.schema)
		feed(t, newTwins(t, testNode(&graph.Restream{}, input.schema, input.schema), out, &eval.Env{}), []testStream{input}, func(seen []testStream) {
			out.expectOrderedRows(seen[0].values())
			out.expectPassedOn(timeColumn, seen[0])
		})
	})
}

package changes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
)

func TestTransientHoldsOneTrainUntilItSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, schema := boxtest.NewChangelog(false), boxtest.NewChangelog(true).Schema
		spec := &graph.Transient{}
		for column := range schema.Columns {
			spec.Keep = append(spec.Keep, column)
		}
		out := boxtest.NewView(t, schema)
		box := boxtest.Build(t, NewTransient, boxtest.Node(spec, schema, in.Schema), out)
		for range 8 {
			in.Rows = nil
			if boxtest.NoError(t, box.Push(0, in.Next(t))); len(in.Rows) > 0 {
				out.ExpectRows(in.Rows)
			}
			if rapid.Bool().Draw(t, "commits") {
				boxtest.NoError(t, box.(operator.Settler).Settle())
				out.ExpectRows(nil)
			}
		}
	})
}

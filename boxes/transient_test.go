package boxes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
)

func TestTransientHoldsOneTrainUntilItSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, schema := newChurn(false), newChurn(true).schema
		spec := &graph.Transient{}
		for column := range schema.Columns {
			spec.Keep = append(spec.Keep, column)
		}
		out := newMirror(t, schema)
		box := newTransient(testNode(spec, schema, in.schema), spec, out)
		for range 8 {
			in.rows = nil
			if succeed(t, box.Push(0, in.next(t))); len(in.rows) > 0 {
				out.expectRows(in.rows)
			}
			if rapid.Bool().Draw(t, "commits") {
				succeed(t, box.Settle())
				out.expectRows(nil)
			}
		}
	})
}

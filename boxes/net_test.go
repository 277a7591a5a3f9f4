package boxes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestNetSendsEachCommitsNetChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := newChurn(true)
		out := newMirror(t, in.schema)
		box := newTwins(t, testNode(&graph.Net{}, in.schema, in.schema), out, &eval.Env{})
		for range 8 {
			in.commit(t, box)
			out.expectRows(in.rows)
			out.expectNet()
		}
	})
}

func TestNetForgetsRowsThatCancel(t *testing.T) {
	schema := graph.Schema{Endless: true, Retracts: true, Columns: []graph.Column{{Type: types.Int8.Type()}}}
	out := newMirror(t, schema)
	box := newNet(testNode(&graph.Net{}, schema, schema), out)
	changes := train.New(schema.Types())
	for n := range int64(200_000) {
		changes.AppendValues(train.Int(types.Int8, n))
		if changes.Diffs = append(changes.Diffs, added); n > 2 {
			changes.AppendValues(train.Int(types.Int8, n-1))
			changes.Diffs = append(changes.Diffs, takenBack)
		}
		if n%100 == 99 {
			succeed(t, box.Push(0, changes))
			changes.Reset()
		}
	}
	if size := box.StateBytes(); size > 100_000 {
		t.Errorf("it holds %d bytes for three rows", size)
	}
	succeed(t, box.Settle())
	out.expectOrderedRows([][]train.Value{{train.Int(types.Int8, 0)}, {train.Int(types.Int8, 1)}, {train.Int(types.Int8, 199_999)}})
}

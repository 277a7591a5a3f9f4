package changes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestNetSendsEachCommitsNetChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := boxtest.NewChangelog(true)
		out := boxtest.NewView(t, in.Schema)
		box := boxtest.NewTwins(t, NewNet, boxtest.Node(&graph.Net{}, in.Schema, in.Schema), out, &eval.Env{})
		for range 8 {
			in.Commit(t, box)
			out.ExpectRows(in.Rows)
			out.ExpectNet()
		}
	})
}

func TestNetForgetsRowsThatCancel(t *testing.T) {
	schema := graph.Schema{Endless: true, Retracts: true, Columns: []graph.Column{{Type: types.Int8.Type()}}}
	out := boxtest.NewView(t, schema)
	box := NetOf(schema, out)
	changes := train.New(schema.Types())
	for n := range int64(200_000) {
		changes.AppendValues(train.Int(types.Int8, n))
		if changes.Diffs = append(changes.Diffs, train.Insertion); n > 2 {
			changes.AppendValues(train.Int(types.Int8, n-1))
			changes.Diffs = append(changes.Diffs, train.Retraction)
		}
		if n%100 == 99 {
			boxtest.NoError(t, box.Push(0, changes))
			changes.Reset()
		}
	}
	if size := box.StateBytes(); size > 100_000 {
		t.Errorf("it holds %d bytes for three rows", size)
	}
	boxtest.NoError(t, box.Settle())
	out.ExpectOrderedRows([][]train.Value{{train.Int(types.Int8, 0)}, {train.Int(types.Int8, 1)}, {train.Int(types.Int8, 199_999)}})
}

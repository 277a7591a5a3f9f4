package over

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestOverIsKeptCurrent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, calls := drawOver(t, graph.AtEnd)
		in, node, standing := boxtest.DrawChangelog(t, func(input graph.Schema) *graph.Box { return boxtest.OverNode(spec, input) })
		out := boxtest.NewView(t, node.Schema)
		box := boxtest.NewTwins(t, New, node, out, &eval.Env{})
		for range 15 {
			in.Commit(t, box)
			want, _ := boxtest.OverNaively(spec, calls, standing())
			out.ExpectRows(want)
		}
	})
}

func TestOverRecomputesOnlyNearAChange(t *testing.T) {
	const rows = 5000
	for name, c := range map[string]struct {
		frame graph.Frame
		at    int64
	}{
		"rows":    {boxtest.Trailing(graph.Rows, train.Int(types.Int8, 3)), rows / 2},
		"range":   {boxtest.Trailing(graph.Range, train.Int(types.Int8, 3)), rows / 2},
		"running": {graph.Frame{Unit: graph.Range, End: graph.FrameBound{Kind: graph.CurrentRow}}, rows - 3},
	} {
		spec := &graph.Over{Order: []graph.SortKey{{}}, Calls: []graph.OverCall{countOver(c.frame)}}
		input := graph.Schema{Endless: true, Columns: []graph.Column{{Type: types.Int8.Type()}}}
		box := boxtest.Build(t, New, boxtest.OverNode(spec, input), &boxtest.Discard{})
		for _, values := range [][]int{lists.UpTo[int](rows), {int(c.at)}} {
			changes := train.New(input.Types())
			for _, value := range values {
				changes.AppendValues(train.Int(types.Int8, int64(value)))
			}
			boxtest.NoError(t, box.Push(0, changes))
			boxtest.NoError(t, box.(operator.Settler).Settle())
		}
		if loaded := len(box.(*incremental).loaded); loaded > 2*prefixGap {
			t.Errorf("%s: one new row loaded %d", name, loaded)
		}
	}
}

func TestOverLeavesARowOutWhileItFails(t *testing.T) {
	float := func(f float64) train.Value { return train.Value{Type: types.Float8.Type(), Float: f} }
	sum := graph.AggregateCall{Name: "sum", Args: []int{0}, Type: types.Float8.Type(), Filter: graph.None}
	spec := &graph.Over{Order: []graph.SortKey{{}}, Calls: []graph.OverCall{{AggregateCall: sum, Frame: boxtest.Trailing(graph.Rows, train.Int(types.Int8, 1))}}}
	node := boxtest.OverNode(spec, graph.Schema{Endless: true, Retracts: true, Columns: []graph.Column{{Type: sum.Type}}})
	out := boxtest.NewView(t, node.Schema)
	box := boxtest.Build(t, New, node, out)
	commit := func(diff int8, value float64) {
		changes := train.New(node.Input(0).Types())
		changes.AppendValues(float(value))
		changes.Diffs = []int8{diff}
		boxtest.NoError(t, box.Push(0, changes))
		boxtest.NoError(t, box.(operator.Settler).Settle())
	}
	commit(train.Insertion, 1.5e308)
	commit(train.Insertion, 1e308)
	if out.ExpectRows([][]train.Value{{float(1e308), float(1e308)}}); len(out.Rejected) != 1 {
		t.Errorf("rejected %v, want one overflow", out.Rejected)
	}
	commit(train.Retraction, 1e308)
	out.ExpectRows([][]train.Value{{float(1.5e308), float(1.5e308)}})
}

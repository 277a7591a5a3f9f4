package boxes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestOverIsKeptCurrent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, calls := drawOver(t, graph.AtEnd)
		in, node, standing := drawChurn(t, func(input graph.Schema) *graph.Box { return overNode(spec, input) })
		out := newMirror(t, node.Schema)
		box := newTwins(t, node, out, &eval.Env{})
		for range 15 {
			in.commit(t, box)
			want, _ := overNaively(spec, calls, standing())
			out.expectRows(want)
		}
	})
}

func TestOverRecomputesOnlyNearAChange(t *testing.T) {
	const rows = 5000
	for name, c := range map[string]struct {
		frame graph.Frame
		at    int64
	}{
		"rows":    {trailing(graph.Rows, train.Int(types.Int8, 3)), rows / 2},
		"range":   {trailing(graph.Range, train.Int(types.Int8, 3)), rows / 2},
		"running": {graph.Frame{Unit: graph.Range, End: graph.FrameBound{Kind: graph.CurrentRow}}, rows - 3},
	} {
		spec := &graph.Over{Order: []graph.SortKey{{}}, Calls: []graph.OverCall{countOver(c.frame)}}
		input := graph.Schema{Endless: true, Columns: []graph.Column{{Type: types.Int8.Type()}}}
		box, err := newOver(overNode(spec, input), spec, &discard{}, &eval.Env{})
		succeed(t, err)
		for _, values := range [][]int{lists.UpTo[int](rows), {int(c.at)}} {
			changes := train.New(input.Types())
			for _, value := range values {
				changes.AppendValues(train.Int(types.Int8, int64(value)))
			}
			succeed(t, box.Push(0, changes))
			succeed(t, box.(Settler).Settle())
		}
		if loaded := len(box.(*overChanges).loaded); loaded > 2*milestoneGap {
			t.Errorf("%s: one new row loaded %d", name, loaded)
		}
	}
}

func TestOverLeavesARowOutWhileItFails(t *testing.T) {
	float := func(f float64) train.Value { return train.Value{Type: types.Float8.Type(), Float: f} }
	sum := graph.AggregateCall{Name: "sum", Args: []int{0}, Type: types.Float8.Type(), Filter: graph.None}
	spec := &graph.Over{Order: []graph.SortKey{{}}, Calls: []graph.OverCall{{AggregateCall: sum, Frame: trailing(graph.Rows, train.Int(types.Int8, 1))}}}
	node := overNode(spec, graph.Schema{Endless: true, Retracts: true, Columns: []graph.Column{{Type: sum.Type}}})
	out := newMirror(t, node.Schema)
	box, err := newOver(node, spec, out, &eval.Env{})
	succeed(t, err)
	commit := func(diff int8, value float64) {
		changes := train.New(node.Input(0).Types())
		changes.AppendValues(float(value))
		changes.Diffs = []int8{diff}
		succeed(t, box.Push(0, changes))
		succeed(t, box.(Settler).Settle())
	}
	commit(added, 1.5e308)
	commit(added, 1e308)
	if out.expectRows([][]train.Value{{float(1e308), float(1e308)}}); len(out.rejected) != 1 {
		t.Errorf("rejected %v, want one overflow", out.rejected)
	}
	commit(takenBack, 1e308)
	out.expectRows([][]train.Value{{float(1.5e308), float(1.5e308)}})
}

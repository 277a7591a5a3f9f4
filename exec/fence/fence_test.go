package fence_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/fence"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

type row = exectest.Row

// newKind is a kind of box that waits on time, of which the fences know only what its spec declares.
type newKind struct {
	graph.Spec
	horizon graph.Horizon
}

func (k newKind) Horizon(*graph.Box) graph.Horizon { return k.horizon }

func TestAFenceLetsABoxGoBackNoFurtherThanItHasSent(t *testing.T) {
	windows := exectest.Count(exectest.Live(&catalog.Relation{Kind: catalog.Stream, Columns: make([]catalog.Column, 3)}), 10, 0)
	with := func(spec graph.Spec) *graph.Box { return graph.Edit(windows, func(box *graph.Box) { box.Spec = spec }) }
	lastHundred := graph.Frame{
		Unit: graph.Range, Start: graph.FrameBound{Kind: graph.Preceding, Offset: train.Int(types.Int8, 100)}, End: graph.FrameBound{Kind: graph.CurrentRow},
	}
	// The frame counts although a call with no bound in time comes first.
	over := &graph.Over{Pace: graph.ByOrder, Order: []graph.SortKey{{Column: exectest.Time}}, Calls: []graph.OverCall{
		{AggregateCall: graph.AggregateCall{Name: "row_number"}}, {AggregateCall: graph.AggregateCall{Name: "count"}, Frame: lastHundred},
	}}
	for box, want := range map[*graph.Box]int64{
		windows:    30,
		with(over): 126,
		with(newKind{windows.Spec, graph.Horizon{Bounded: true, Span: 50}}): 76,
		with(newKind{windows.Spec, graph.Horizon{}}):                        1000,
	} {
		fences := fence.New(box)
		pass := func(mark int64, rewinds bool, rows ...row) int64 {
			rowsWithMark := exectest.Train(rows...)
			rowsWithMark.Columns[exectest.Time].Watermark = mark
			return fences.Pass(0, rowsWithMark, rewinds).Columns[exectest.Time].Watermark
		}
		pass(1000, false, row{25, 0, 0}, row{2000, 0, 0})
		if got := pass(5, true); got != want || fences.Shown(0) != want {
			t.Errorf("a %T goes back to %d, want %d", box.Spec, got, want)
		}
	}
}

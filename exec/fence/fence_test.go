package fence_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/fence"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/graph"
)

type row = exectest.Row

// newKind is a kind of box that waits on time, and that the fences know nothing else of.
type newKind struct{ graph.Spec }

func TestAFenceLetsABoxGoBackNoFurtherThanItHasSent(t *testing.T) {
	windows := exectest.Count(exectest.Live(&catalog.Relation{Kind: catalog.Stream, Columns: make([]catalog.Column, 3)}), 10, 0)
	unknown := graph.Edit(windows, func(box *graph.Box) { box.Spec = newKind{box.Spec} })
	for box, want := range map[*graph.Box]int64{windows: 30, unknown: 1000} {
		fences := fence.New(box)
		pass := func(mark int64, takesBack bool, rows ...row) int64 {
			rowsWithMark := exectest.Train(rows...)
			rowsWithMark.Columns[exectest.Time].Watermark = mark
			return fences.Pass(0, rowsWithMark, takesBack).Columns[exectest.Time].Watermark
		}
		pass(1000, false, row{25, 0, 0}, row{1000, 0, 0})
		if got := pass(5, true); got != want || fences.Shown(0) != want {
			t.Errorf("a %T goes back to %d, want %d", box.Spec, got, want)
		}
	}
}

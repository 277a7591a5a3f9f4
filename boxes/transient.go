package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// transient adds the rows of each train, and takes them back when the next comes or it settles.
type transient struct {
	out      Outlet
	keep     []int
	standing *train.Train
}

func newTransient(node *graph.Box, spec *graph.Transient, out Outlet) *transient {
	return &transient{out: out, keep: spec.Keep, standing: train.New(node.Schema.Types())}
}

func (b *transient) Push(_ int, t *train.Train) error {
	if t.Len == 0 {
		return nil
	}
	if err := b.Settle(); err != nil {
		return err
	}
	for i, column := range b.keep {
		b.standing.Columns[i].AppendRange(t.Columns[column], 0, t.Len)
	}
	b.standing.Len = t.Len
	return b.out.Send(0, b.standing)
}

func (b *transient) Settle() error {
	if b.standing.Len == 0 {
		return nil
	}
	for range b.standing.Len {
		b.standing.Diffs = append(b.standing.Diffs, takenBack)
	}
	defer b.standing.Reset()
	return b.out.Send(0, b.standing)
}

func (b *transient) End(int) error { return b.Settle() }

func (b *transient) Archive(a *state.Archive) { RequireSettled(a, b.standing.Len == 0) }

func (b *transient) StateBytes() int { return b.standing.Footprint() }

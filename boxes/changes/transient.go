package changes

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// transient inserts the rows of each train, and retracts them when the next train comes or the box settles.
type transient struct {
	out  operator.Outlet
	keep []int
	rows *train.Train
}

// NewTransient makes the operator for a Transient box.
func NewTransient(node *graph.Box, spec *graph.Transient, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	return &transient{out: out, keep: spec.Keep, rows: train.New(node.Schema.Types())}, nil
}

func (b *transient) Push(_ int, t *train.Train) error {
	if t.Len == 0 {
		return nil
	}
	if err := b.Settle(); err != nil {
		return err
	}
	for i, column := range b.keep {
		b.rows.Columns[i].AppendRange(t.Columns[column], 0, t.Len)
	}
	b.rows.Len = t.Len
	return b.out.Send(0, b.rows)
}

func (b *transient) Settle() error {
	if b.rows.Len == 0 {
		return nil
	}
	for range b.rows.Len {
		b.rows.Diffs = append(b.rows.Diffs, train.Retraction)
	}
	defer b.rows.Reset()
	return b.out.Send(0, b.rows)
}

func (b *transient) End(int) error { return b.Settle() }

func (b *transient) Archive(a *state.Archive) { operator.RequireSettled(a, b.rows.Len == 0) }

func (b *transient) StateBytes() int { return b.rows.Footprint() }

package preview

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// writes implements pipeline.Writes, for one scan.
type writes struct {
	overlay   *Overlay
	spec      *graph.Scan
	stream    *stream.Stream
	redefined *catalog.Relation
	pending   *pending // nil unless the relation's persistent query is affected
}

func (w *writes) Definition() (*catalog.Relation, commitlog.Definition) {
	if w.redefined == nil {
		return nil, commitlog.Definition{}
	}
	return w.redefined, w.overlay.txn.Definitions.Stored(w.redefined)
}

func (w *writes) Compute(ctx context.Context, position int64) (bytes int64, err error) {
	p := w.pending
	if p == nil || p.computed {
		return 0, nil
	}
	if err := w.overlay.preview(ctx, p, position); err != nil {
		return 0, err
	}
	p.computed = true
	return p.bytes, nil
}

func (w *writes) ReplacesStored() bool { return w.pending != nil && w.pending.whole }

func (w *writes) Change() (contents.Rows, *contents.Shape, error) {
	if p := w.pending; p != nil {
		return p.rows.Copy(), &p.shape, nil
	}
	change, err := w.overlay.txn.Change(w.stream)
	return change, nil, err
}

func (w *writes) Appended() *commitlog.Reader {
	if w.spec.Contents != nil {
		return nil
	}
	return w.overlay.txn.Appended(w.stream, w.spec.Columns)
}

func (w *writes) Erased() commitlog.RowSet { return w.overlay.txn.Erased(w.stream) }

// EachDerived passes on the scan's columns of the rows that the commit will add to a derived stream.
func (w *writes) EachDerived(now int64, emit func(*train.Train) error) error {
	if w.pending == nil {
		return nil
	}
	for _, whole := range w.pending.trains {
		t := &train.Train{Len: whole.Len}
		for _, slot := range w.spec.Columns {
			switch slot {
			case graph.RowID: // they have no numbers yet
				t.Columns = append(t.Columns, &train.Vector{Type: types.Int8.Type(), Ints: slices.Repeat([]int64{-1}, t.Len)})
			case graph.CommitTime:
				t.Columns = append(t.Columns, &train.Vector{Type: types.Timestamptz.Type(), Ints: slices.Repeat([]int64{now}, t.Len), Watermark: now})
			default:
				t.Columns = append(t.Columns, whole.Columns[slot])
			}
		}
		if err := emit(t); err != nil {
			return err
		}
	}
	return nil
}

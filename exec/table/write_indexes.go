package table

import (
	"context"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/contents"
)

// boundIndex is a secondary index that a transaction has retained in a heap.
type boundIndex struct {
	*graph.Index
	keyer *Keyer
}

// retention is a transaction's hold on the tree of an index.
type retention struct {
	keyer   *Keyer
	release func()
}

type retentionKey struct {
	heap      *Heap
	signature string
}

// bind has a heap keep an index until the transaction ends, and gives the transaction's change to it that index too.
func (ws *WriteSet) bind(ctx context.Context, h *Heap, index *graph.Index) (boundIndex, error) {
	key := retentionKey{h, index.Signature}
	r, isRetained := ws.retained[key]
	if !isRetained {
		var err error
		if r.keyer, r.release, err = h.retain(ctx, index); err != nil {
			return boundIndex{}, err
		}
		if ws.retained == nil {
			ws.retained = map[retentionKey]retention{}
		}
		ws.retained[key] = r
	}
	if c := ws.changes[h.stored]; c != nil && !c.rows.HasIndex(index.Signature) {
		tree, err := contents.BuildTree(r.keyer, c.rows.From(""), func(int64) error { return context.Cause(ctx) })
		if err != nil {
			return boundIndex{}, err
		}
		c.rows.AddIndex(tree)
	}
	return boundIndex{index, r.keyer}, nil
}

func (ws *WriteSet) releaseIndexes() {
	for _, r := range ws.retained {
		r.release()
	}
	ws.retained = nil
}

// Maintain gives a new writer the indexes that its table has in the transaction.
func (w *Writer) Maintain(indexes []*graph.Index) error {
	w.rows.KeepIndexes(func(signature string) bool {
		return slices.ContainsFunc(indexes, func(index *graph.Index) bool { return index.Signature == signature })
	})
	for _, index := range indexes {
		if index.Clustered {
			w.primaryKey = index
			continue
		}
		x, err := w.set.bind(w.ctx, w.heap, index)
		if err != nil {
			return err
		}
		w.indexes = append(w.indexes, x)
	}
	return nil
}

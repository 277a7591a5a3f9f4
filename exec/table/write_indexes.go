package table

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/datetime"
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
			w.primaryKey = index.ID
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

// BuildIndex makes the tree of an index that the transaction is creating, and fails unless all the rows suit it.
func (ws *WriteSet) BuildIndex(ctx context.Context, h *Heap, index *graph.Index) error {
	x, err := ws.bind(ctx, h, index)
	if err != nil {
		return err
	}
	rows := contents.Overlay{Change: ws.Change(h.stored)}
	if rows.Base, err = h.RowsAt(Newest); err != nil {
		return err
	}
	if x.keyer.computes {
		for row := range rows.From("") {
			if _, _, err := x.keyer.key(row); err != nil || ctx.Err() != nil {
				return cmp.Or(context.Cause(ctx), err)
			}
		}
	}
	if x.Uniqueness != graph.NotUnique {
		err = ws.checkDistinct(ctx, h, x, rows)
	}
	return cmp.Or(err, ws.measure())
}

func (ws *WriteSet) checkDistinct(ctx context.Context, h *Heap, x boundIndex, rows contents.Overlay) error {
	if !rows.HasIndex(x.Signature) {
		return errReshaped()
	}
	var previous string
	for row, count := range rows.Within(contents.Whole(x.Signature)) {
		key, exclusive, _ := x.keyer.key(row)
		if exclusive && (count > 1 || key == previous) {
			return x.errNotDistinct(row, h, ws.Zone)
		}
		if previous = key; ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (x boundIndex) errNotDistinct(row contents.Row, h *Heap, zone *datetime.Zone) error {
	return x.violation(sqlerr.New(sqlerr.UniqueViolation, `could not create unique index "%s"`, x.Name).
		WithDetail("Key %s is duplicated.", x.describeKey(row, zone)), h)
}

package table

import (
	"cmp"
	"context"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/datetime"
)

// This file holds the rows that a table already has to a key or an index that it is being given.

// CheckKey fails if two rows have the same primary key, which is new or has new values. They lie side by side in the heap.
func (ws *WriteSet) CheckKey(ctx context.Context, h *Heap, index *graph.Index) error {
	keyer, err := NewKeyer(index, h.shape)
	rows := contents.Overlay{Change: ws.Change(h.stored)}
	if err == nil {
		rows.Base, err = h.RowsAt(Newest)
	}
	if err != nil {
		return err
	}
	var previous string
	for row, count := range rows.From("") {
		if count > 1 || row.Key() == previous {
			return boundIndex{index, keyer}.errNotDistinct(row, h, ws.Zone)
		}
		if previous = row.Key(); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// BuildIndex makes the tree of an index that the transaction is creating, and fails if it checks the rows and any does not suit it.
func (ws *WriteSet) BuildIndex(ctx context.Context, h *Heap, index *graph.Index, checks bool) error {
	x, err := ws.bind(ctx, h, index)
	if err != nil || !checks {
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

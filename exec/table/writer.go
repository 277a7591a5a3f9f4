package table

import (
	"context"
	"errors"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
)

// Writer is one statement's way to write to a table. Rows have all the table's columns.
type Writer struct {
	contents.Shape
	*change
	set    *WriteSet
	name   string
	before contents.Rows // the change as it was before the statement
}

// Writer readies a statement to write to the table that has a heap, and a name in errors.
func (ws *WriteSet) Writer(h *Heap, name string) *Writer {
	c := ws.changes[h.stored]
	if c == nil {
		c = &change{heap: h, rows: contents.New()}
		ws.changes[h.stored] = c
	}
	return &Writer{Shape: c.heap.shape, change: c, set: ws, name: name, before: c.rows.Copy()}
}

// Insert adds a row, unless one has its primary key. It then returns that one, and claims nothing.
func (w *Writer) Insert(row contents.Row) (existing contents.Row, inserted bool, err error) {
	if len(w.Key) > 0 {
		claims := len(w.claimed)
		inserted = true
		err = w.withClaim(row.Key(), func(present contents.Overlay) {
			for existing = range present.From(row.Key()) {
				inserted = false
			}
		})
		if err != nil || !inserted {
			w.releaseAfter(claims)
			return existing, false, err
		}
	}
	w.rows.Add(row, +1)
	return existing, true, w.set.charge(row.Size())
}

// Delete removes a row that the statement has read, unless the statement has removed it already.
func (w *Writer) Delete(row contents.Row) (deleted bool, err error) {
	err = w.withClaim(row.Key(), func(present contents.Overlay) { deleted = present.Base.Count(row)+present.Change.Count(row) > 0 })
	switch {
	case err != nil:
		return false, err
	case deleted:
		w.rows.Add(row, -1)
	case w.rows.Count(row) >= w.before.Count(row):
		return false, w.conflict(nil)
	}
	return deleted, w.set.charge(row.Size())
}

// Take removes one row that has a key, if there is any, and returns it.
func (w *Writer) Take(key string) (row contents.Row, found bool, err error) {
	err = w.withClaim(key, func(present contents.Overlay) {
		for row = range present.From(key) {
			found = true
		}
	})
	if err != nil || !found {
		return row, false, err
	}
	w.rows.Add(row, -1)
	return row, true, w.set.charge(row.Size())
}

// Clear removes all the rows.
func (w *Writer) Clear() error {
	base, err := w.heap.RowsAt(Newest)
	if err != nil {
		return err
	}
	for row, count := range (contents.Overlay{Base: base, Change: w.rows.Copy()}).From("") {
		for range count {
			if _, _, err := w.Take(row.Key()); err != nil {
				return err
			}
		}
	}
	return nil
}

// withClaim claims a key, and then calls a function with the newest rows. Those with that key can no longer change.
func (w *Writer) withClaim(key string, look func(contents.Overlay)) error {
	h := w.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	switch holder := h.claims[key]; holder {
	case w.set:
	case nil:
		h.claims[key], w.claimed = w.set, append(w.claimed, key)
	default:
		return w.conflict(holder)
	}
	if err := h.catchUp(Newest); err != nil {
		return err
	}
	look(contents.Overlay{Base: h.rows, Change: w.rows})
	return nil
}

// transientConflict is the cause of a conflict with a transaction that has ended, or is about to.
type transientConflict struct{ over <-chan struct{} }

func (transientConflict) Error() string { return "concurrent update" }

// TransientConflict is the cause of an error of which IsTransient is true. The conflict is over when a channel is closed.
func TransientConflict(over <-chan struct{}) error { return transientConflict{over} }

// conflict is the error for a row that another transaction holds, or has already changed if the holder is nil.
func (w *Writer) conflict(holder *WriteSet) error {
	cause := errors.New(transientConflict{}.Error())
	switch {
	case holder == nil:
		cause = transientConflict{}
	case holder.brief.Load():
		cause = transientConflict{holder.ended}
	}
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to %w", cause).
		WithDetail(`Another transaction has written the same row of table "%s".`, w.name).WithHint("Run the transaction again.")
}

// IsTransient reports whether an error is a conflict that will be over soon, and gives a way to wait for that.
func IsTransient(err error) (wait func(context.Context) error, transient bool) {
	var conflict transientConflict
	return func(ctx context.Context) error {
		if conflict.over != nil {
			select {
			case <-conflict.over:
			case <-ctx.Done():
			}
		}
		return context.Cause(ctx)
	}, errors.As(err, &conflict)
}

package table

import (
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// This file has the writes that concern all the rows at once: TRUNCATE, and the rewriting or first filling of a table.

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
	return w.checkCleared()
}

// checkCleared fails if the transaction's snapshot still shows rows. Others have removed those since, so it cannot.
func (w *Writer) checkCleared() error {
	if w.set.Snapshot == 0 || w.heap.private || w.heap.stored.RowsAfter(w.set.Snapshot) == 0 {
		return nil
	}
	then, err := w.heap.RowsAt(w.set.Snapshot)
	if err != nil {
		return err
	}
	for _, count := range (contents.Overlay{Base: then, Change: w.rows}).From("") {
		if count > 0 {
			return ErrConcurrent("update", w.name)
		}
	}
	return nil
}

// Vacate removes all the rows, for a transaction that has locked the whole table and will Refill it.
func (w *Writer) Vacate() (err error) {
	base := contents.New()
	if !w.heap.private {
		if base, err = w.heap.RowsAt(Newest); err != nil {
			return err
		}
	}
	w.rows = contents.New()
	for row, count := range base.From("") {
		if w.rows.Add(row, -count); err == nil {
			err = w.set.charge(row.Size())
		}
	}
	return err
}

// Refill adds rows without a look at any key. Those are checked once all the rows are there.
func (w *Writer) Refill(rows *train.Train) error {
	w.heap.add(w.rows, rows, +1)
	return w.set.measure()
}

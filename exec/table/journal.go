package table

import "aurora-sql/internal/storage/contents"

// Journal has what Writers have done to a table, in order, for the foreign keys that concern it.
type Journal struct {
	Shape   contents.Shape
	Added   []contents.Row // the new rows of updates too
	Removed []Removal
}

// Removal is the deletion or the update of a row.
type Removal struct {
	Row, Replacement contents.Row
	IsDeletion       bool
}

// Record has the writer note its changes in a journal, which may be nil.
func (w *Writer) Record(j *Journal) {
	if w.journal = j; j != nil {
		j.Shape = w.Shape
	}
}

// Count gives the copies of a row among the newest ones, with the transaction's change.
func (w *Writer) Count(row contents.Row) (count int64, err error) {
	err = w.Look(func(present contents.Overlay) { count = present.Base.Count(row) + present.Change.Count(row) })
	return count, err
}

// Newest gives the newest rows with the transaction's change, to be read at leisure before it writes more. No commit up to
// the position is missing from them.
func (w *Writer) Newest() (_ contents.Overlay, position int64, err error) {
	position = w.heap.stored.Last().Position
	base, err := w.heap.RowsAt(Newest)
	return contents.Overlay{Base: base, Change: w.rows}, position, err
}

// AtSnapshot is Newest for the position at which the transaction reads throughout, if it does.
func (w *Writer) AtSnapshot() (_ contents.Overlay, isFixed bool, err error) {
	if w.set.Snapshot == 0 {
		return contents.Overlay{}, false, nil
	}
	base, err := w.heap.RowsAt(w.set.Snapshot)
	return contents.Overlay{Base: base, Change: w.rows}, true, err
}

package table

import (
	"context"
	"errors"

	"aurora-sql/exec/lock"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
)

// ErrMoved says that another transaction has changed or deleted a row since the statement read it. The statement is to be
// undone and run again, so no client sees this error.
var ErrMoved = errors.New("the row has changed since it was read")

// Writer is one statement's way to write to a table. Rows have all the table's columns. It locks each row that it writes,
// and waits for whoever has that locked.
type Writer struct {
	contents.Shape
	*change
	ctx    context.Context // ends its waits
	set    *WriteSet
	name   string
	before contents.Rows // the change as it was before the statement
	step   int32         // of its moves

	primaryKey *graph.Index // or nil
	indexes    []boundIndex
	journal    *Journal // or nil
}

// Writer readies a statement to write to the table that has a heap, and a name in errors.
func (ws *WriteSet) Writer(ctx context.Context, h *Heap, name string) *Writer {
	c := ws.changes[h.stored]
	if c == nil {
		c = &change{heap: h, rows: contents.New()}
		ws.changes[h.stored] = c
	}
	return &Writer{Shape: c.heap.shape, change: c, ctx: ctx, set: ws, name: name, before: c.rows.Copy(), step: c.nextStep()}
}

// Locks has those of the transaction.
func (w *Writer) Locks() *lock.Holder { return w.set.locks }

// LockRow locks the row that has a key, whether or not there is one.
func (w *Writer) LockRow(key string, mode lock.Mode) error {
	return w.acquire(lock.Row(w.heap.id, key), mode)
}

// LockKey locks a key of one of the table's unique indexes.
func (w *Writer) LockKey(index uint64, key string, mode lock.Mode) error {
	return w.acquire(lock.Key(index, key), mode)
}

func (w *Writer) acquire(tag lock.Tag, mode lock.Mode) error {
	if w.heap.private {
		return nil
	}
	return w.set.locks.Acquire(w.ctx, tag, mode)
}

// Look calls a function with the newest rows, and the transaction's change to them. It must not wait for a lock.
func (w *Writer) Look(look func(contents.Overlay)) error {
	return w.heap.Look(func(rows contents.Rows) { look(contents.Overlay{Base: rows, Change: w.rows}) })
}

// find gives one of the newest rows that have a key.
func (w *Writer) find(key string) (row contents.Row, found bool, err error) {
	err = w.Look(func(present contents.Overlay) { row, found = present.Find(key) })
	return row, found, err
}

// Insert adds a row, and fails if another has its key in the primary key or in a unique index.
func (w *Writer) Insert(row contents.Row) error {
	_, inserted, err := w.InsertOrLock(row, lock.Probe)
	if inserted || err != nil {
		return err
	}
	keyer, err := NewKeyer(w.primaryKey, w.Shape)
	if err != nil {
		return err
	}
	return w.errDuplicate(boundIndex{w.primaryKey, keyer}, row)
}

// InsertOrLock adds a row, unless one has its primary key. It then returns that one, locked in a mode.
func (w *Writer) InsertOrLock(row contents.Row, mode lock.Mode) (existing contents.Row, inserted bool, err error) {
	if len(w.Key) > 0 {
		if existing, found, err := w.claimPrimaryKey(row.Key(), mode); err != nil || found {
			return existing, false, err
		}
	}
	return existing, true, w.InsertInPlace(row)
}

// InsertInPlace adds a row whose primary key the caller knows to be locked and free.
func (w *Writer) InsertInPlace(row contents.Row) error {
	if err := w.admit(row); err != nil {
		return err
	}
	return w.add(row, +1)
}

// Delete removes a row that the statement has read, unless the statement has removed it already.
func (w *Writer) Delete(row contents.Row) (deleted bool, err error) {
	return w.remove(move{from: row, isDeletion: true}, lock.Write)
}

// Replace is Delete for a row that is being updated. The caller inserts the replacement, once keys can no longer be in one another's way.
func (w *Writer) Replace(row, replacement contents.Row) (replaced bool, err error) {
	mode := lock.Write
	if row.Key() == replacement.Key() && !w.changesUniqueKey(row, replacement) {
		mode = lock.Modify
	}
	return w.remove(move{from: row, to: replacement}, mode)
}

func (w *Writer) remove(m move, mode lock.Mode) (removed bool, err error) {
	row := m.from
	if err = w.LockRow(row.Key(), mode); err == nil {
		err = w.Look(func(present contents.Overlay) { removed = present.Base.Count(row)+present.Change.Count(row) > 0 })
	}
	switch {
	case err != nil:
		return false, err
	case removed:
		m.step = w.step
		if w.note(m); w.journal != nil {
			w.journal.Removed = append(w.journal.Removed, Removal{m.from, m.to, m.isDeletion})
		}
		return true, w.add(row, -1)
	case w.rows.Count(row) < w.before.Count(row):
		return false, nil
	case w.set.Snapshot == 0:
		return false, ErrMoved
	}
	return false, ErrConcurrent("update", w.name)
}

// Take removes one row that has a key, if there is any, and returns it.
func (w *Writer) Take(key string) (row contents.Row, found bool, err error) {
	if err = w.LockRow(key, lock.Write); err == nil {
		row, found, err = w.find(key)
	}
	if err != nil || !found {
		return row, false, err
	}
	w.note(move{from: row, isDeletion: true, step: w.nextStep()})
	return row, true, w.add(row, -1)
}

// NextStep says that the rows which have been written so far may be changed again, as if by another statement.
func (w *Writer) NextStep() { w.step = w.nextStep() }

// Succeed says that the row which Take has just returned was updated rather than deleted.
func (w *Writer) Succeed(replacement contents.Row) {
	last := &w.moves[len(w.moves)-1]
	last.to, last.isDeletion = replacement, false
}

// CheckVisible fails if one of the newest rows is too new for the transaction's snapshot.
func (w *Writer) CheckVisible(row contents.Row) error {
	if w.set.Snapshot == 0 || w.rows.Count(row) > 0 {
		return nil
	}
	then, err := w.heap.RowsAt(w.set.Snapshot)
	if err == nil && then.Count(row) == 0 {
		return ErrConcurrent("update", w.name)
	}
	return err
}

// add makes every change to the rows.
func (w *Writer) add(row contents.Row, diff int64) error {
	before := w.rows.Bytes()
	if w.rows.Add(row, diff); w.journal != nil && diff > 0 {
		w.journal.Added = append(w.journal.Added, row)
	}
	return w.set.charge(max(row.Size(), int(w.rows.Bytes()-before)))
}

// ErrConcurrent is the failure of a transaction that has to see the rows as of its snapshot.
func ErrConcurrent(event, table string) error {
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent %s", event).
		WithDetail(`Another transaction has written the same row of table "%s".`, table).WithHint("Run the transaction again.")
}

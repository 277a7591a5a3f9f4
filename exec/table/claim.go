package table

import (
	"aurora-sql/exec/lock"
	"aurora-sql/internal/storage/contents"
)

// claim locks a key for a new row, or else locks the row that has it in a mode. A Probe is given up at once.
// Whoever it waits for may add or remove that row, so it looks again until it holds the right lock for what it sees.
func (w *Writer) claim(mode lock.Mode, find func() (contents.Row, bool, error), lockFreeKey func() error) (row contents.Row, found bool, err error) {
	mark, seen := w.set.locks.Mark(), w.heap.stored.Last().Position
	row, found, err = find()
	for err == nil {
		expected, wasFound := row, found
		if found {
			err = w.LockRow(row.Key(), mode)
		} else {
			err = lockFreeKey()
		}
		if last := w.heap.stored.Last().Position; err == nil && last != seen {
			seen = last
			row, found, err = find()
		}
		isSettled := found == wasFound && (!found || row.Key() == expected.Key())
		if !isSettled || found && mode == lock.Probe {
			w.set.locks.ReleaseTo(mark)
		}
		if isSettled {
			break
		}
	}
	return row, found, err
}

// claimPrimaryKey claims a key of the heap itself.
func (w *Writer) claimPrimaryKey(key string, mode lock.Mode) (existing contents.Row, found bool, err error) {
	return w.claim(mode, func() (contents.Row, bool, error) { return w.find(key) }, func() error {
		// If the transaction has itself removed the row, its lock on that is enough for the next one, which as the other
		// half of an update must not wait for those who only rely on the key.
		if len(w.moves) > 0 && w.set.locks.Holds(lock.Row(w.heap.id, key), lock.Modify) {
			return nil
		}
		return w.LockRow(key, lock.Write)
	})
}

// claimKey claims a key of a unique index.
func (w *Writer) claimKey(x boundIndex, key string, mode lock.Mode) (existing contents.Row, found bool, err error) {
	find := func() (row contents.Row, found bool, err error) {
		rows, err := w.within(contents.Prefixed(x.Signature, key), 1, nil)
		if len(rows) == 0 {
			return row, false, err
		}
		return rows[0], true, nil
	}
	return w.claim(mode, find, func() error {
		if w.rows.Removes(x.Signature, key) { // it has the lock on the committed row
			return nil
		}
		return w.LockKey(x.ID, key, lock.Write)
	})
}

package table

import (
	"aurora-sql/exec/layout"
	"aurora-sql/internal/storage/contents"
)

// RowsAt gives the rows as of a position that is complete. If the heap has gone further, and has not kept them for a
// registered snapshot, it undoes the later changes.
func (h *Heap) RowsAt(position int64) (contents.Rows, error) {
	if rows, kept := h.config.Snapshots.find(h, position); kept {
		return rows, nil
	}
	h.mu.Lock()
	err := h.catchUp(position)
	rows, applied := h.rows.Copy(), h.applied
	h.mu.Unlock()
	if err != nil || applied <= position {
		return rows, err
	}
	if rows, kept := h.config.Snapshots.find(h, position); kept { // while this reader waited for the mutex
		return rows, nil
	}
	undone, err := h.undo(rows, position, applied)
	if err == nil {
		h.config.Snapshots.afterUndo(h, position, rows, undone)
	}
	return rows, err
}

// undo takes back from some rows the changes after one position and through another.
func (h *Heap) undo(rows contents.Rows, after, through int64) (undone aging, _ error) {
	later := h.newReader(after + 1)
	defer later.Close()
	for {
		if _, ok, err := later.Peek(through); err != nil || !ok {
			return undone, err
		}
		t, err := layout.Read(later, h.slots, h.relation)
		if err != nil {
			return undone, err
		}
		undone.add(h.add(rows, &t, -1))
	}
}

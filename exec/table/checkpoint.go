package table

import (
	"context"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// The checkpoint of a heap is a position, a number of slots, and the rows as the log would store them. It knows
// nothing of the columns or the key, so it serves any later shape.

// Checkpoint implements checkpoint.Saver.
func (h *Heap) Checkpoint() *checkpoint.Tracker { return &h.saved }

// Draft implements checkpoint.Saver. It saves a copy of the rows, so readers and writers go on meanwhile.
func (h *Heap) Draft(context.Context) (d *state.Draft, position int64, err error) {
	h.mu.Lock()
	if h.stopped { // the log may since have gained rows with slots that it would leave out
		h.mu.Unlock()
		return nil, 0, nil
	}
	err = h.catchUp(Newest)
	rows, position := h.rows.Copy(), h.applied
	h.mu.Unlock()
	if h.saved.ResetWork(); sqlerr.Is(err, sqlerr.DataCorrupted) || sqlerr.Is(err, sqlerr.OutOfMemory) {
		return nil, 0, nil // its readers are told, and it must not stop others being saved
	}
	if err != nil || h.saved.Covers(position) {
		return nil, 0, err
	}
	d, err = h.config.Store.Draft(checkpoint.RowsFile(h.id), func(a *state.Archive) {
		width, more := h.relation.Width(), true
		state.Int(a, &position)
		state.Int(a, &width)
		a.Fail(h.EachTrain(rows, func(t *train.Train) error {
			state.Bool(a, &more)
			a.Train(h.asStored(t))
			return a.Err()
		}))
		state.Bool(a, new(bool))
	})
	return d, position, err
}

// load restores the checkpoint. Without one it starts from the beginning, if the log still can.
func (h *Heap) load() error {
	if h.origin != nil {
		return h.inherit()
	}
	size, err := h.config.Store.Load(checkpoint.RowsFile(h.id), h.restore)
	if err != nil {
		h.rows, h.applied = contents.New(), 0
	}
	switch {
	case h.overflow.Load() != nil:
		return h.overflow.Load()
	case h.stored.First() <= h.applied+1:
		if err != nil {
			h.config.Logger.Warn("a checkpoint cannot be read, so its rows are rebuilt from the log", "error", err)
		}
		h.reader = h.newReader(h.applied + 1)
		h.saved.Note(h.applied, size, datetime.FromTime(h.config.Clock.Now()))
		return nil
	case err != nil:
		return err
	}
	return h.config.Store.ErrMissing(checkpoint.RowsFile(h.id))
}

func (h *Heap) restore(a *state.Archive) {
	var width int
	state.Int(a, &h.applied)
	if state.Int(a, &width); !a.Check(width >= 0 && width <= h.relation.Width()) {
		return
	}
	t, saved := train.New(h.relation.StoredTypes()[:width]), lists.UpTo[int](width)
	for {
		var more bool
		if state.Bool(a, &more); !more {
			return
		}
		if a.Train(t); a.Err() == nil {
			h.addPartial(h.rows, t, saved)
		}
		a.Fail(h.measure())
	}
}

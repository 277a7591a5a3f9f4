package table

import (
	"context"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// The checkpoint of a heap is a position, a number of columns, and the rows as trains. It knows
// nothing of the key, which a replaced query may change.

// Checkpoint implements checkpoint.Saver.
func (h *Heap) Checkpoint() *checkpoint.Tracker { return &h.saved }

// Draft implements checkpoint.Saver. It saves a copy of the rows, so readers and writers go on meanwhile.
func (h *Heap) Draft(context.Context) (d *state.Draft, position int64, err error) {
	h.mu.Lock()
	err = h.catchUp(Newest)
	rows, position := h.rows.Copy(), h.applied
	h.mu.Unlock()
	if h.saved.ResetWork(); sqlerr.Is(err, sqlerr.DataCorrupted) || sqlerr.Is(err, sqlerr.OutOfMemory) {
		return nil, 0, nil // its readers are told, and it must not stop others being saved
	}
	if err != nil || position <= h.saved.Position() {
		return nil, 0, err
	}
	d, err = h.config.Store.Draft(checkpoint.RowsFile(h.id), func(a *state.Archive) {
		width, more := len(h.shape.Columns), true
		state.Int(a, &position)
		state.Int(a, &width)
		a.Fail(h.EachTrain(rows, func(t *train.Train) error {
			state.Bool(a, &more)
			a.Train(t)
			return a.Err()
		}))
		state.Bool(a, new(bool))
	})
	return d, position, err
}

// load restores the checkpoint. Without one it starts from the beginning, if the log still can.
func (h *Heap) load() error {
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
		h.reader = h.stored.NewReader(h.applied+1, h.columns())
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
	if state.Int(a, &width); !a.Check(width >= 0 && width <= len(h.shape.Columns)) {
		return
	}
	t := train.New(h.shape.Columns)
	for {
		var more bool
		if state.Bool(a, &more); !more {
			return
		}
		stored := train.Train{Columns: t.Columns[:width]}
		a.Train(&stored)
		for _, added := range t.Columns[width:] {
			for added.Len() < stored.Len {
				added.AppendNull()
			}
		}
		t.Len = stored.Len
		h.add(h.rows, t, +1)
		a.Fail(h.measure())
	}
}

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

// The checkpoint of an index is a position, a number of columns, and the rows as trains. It knows
// nothing of the key, which a replaced query may change.

// Checkpoint implements checkpoint.Saver.
func (x *Index) Checkpoint() *checkpoint.Tracker { return &x.saved }

// Draft implements checkpoint.Saver. It saves a copy of the rows, so readers and writers go on meanwhile.
func (x *Index) Draft(context.Context) (d *state.Draft, position int64, err error) {
	x.mu.Lock()
	err = x.catchUp(Newest)
	rows, position := x.rows.Copy(), x.applied
	x.mu.Unlock()
	if x.saved.ResetWork(); sqlerr.Is(err, sqlerr.DataCorrupted) || sqlerr.Is(err, sqlerr.OutOfMemory) {
		return nil, 0, nil // its readers are told, and it must not stop others being saved
	}
	if err != nil || position <= x.saved.Position() {
		return nil, 0, err
	}
	d, err = x.config.Store.Draft(checkpoint.RowsFile(x.id), func(a *state.Archive) {
		width, more := len(x.shape.Columns), true
		state.Int(a, &position)
		state.Int(a, &width)
		a.Fail(x.EachTrain(rows, func(t *train.Train) error {
			state.Bool(a, &more)
			a.Train(t)
			return a.Err()
		}))
		state.Bool(a, new(bool))
	})
	return d, position, err
}

// load restores the checkpoint. Without one it starts from the beginning, if the log still can.
func (x *Index) load() error {
	size, err := x.config.Store.Load(checkpoint.RowsFile(x.id), x.restore)
	if err != nil {
		x.rows, x.applied = contents.New(), 0
	}
	switch {
	case x.overflow.Load() != nil:
		return x.overflow.Load()
	case x.stored.First() <= x.applied+1:
		if err != nil {
			x.config.Logger.Warn("a checkpoint cannot be read, so its rows are rebuilt from the log", "error", err)
		}
		x.reader = x.stored.NewReader(x.applied+1, x.columns())
		x.saved.Note(x.applied, size, datetime.FromTime(x.config.Clock.Now()))
		return nil
	case err != nil:
		return err
	}
	return x.config.Store.ErrMissing(checkpoint.RowsFile(x.id))
}

func (x *Index) restore(a *state.Archive) {
	var width int
	state.Int(a, &x.applied)
	if state.Int(a, &width); !a.Check(width >= 0 && width <= len(x.shape.Columns)) {
		return
	}
	t := train.New(x.shape.Columns)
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
		x.add(x.rows, t, +1)
		a.Fail(x.measure())
	}
}

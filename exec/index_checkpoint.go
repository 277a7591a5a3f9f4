package exec

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// The checkpoint of an index is a position, a number of columns, and the rows as trains. It knows
// nothing of the key, which a replaced query may change.

func (x *index) draft(context.Context) (d *state.Draft, position int64, err error) {
	x.mu.Lock()
	err = x.catchUp(never)
	rows, position := x.rows.Copy(), x.applied
	x.mu.Unlock()
	if x.work.Store(0); sqlerr.Is(err, sqlerr.DataCorrupted) || sqlerr.Is(err, sqlerr.OutOfMemory) {
		return nil, 0, nil // its readers are told, and it must not stop others being saved
	}
	if err != nil || position <= x.covered.Load() {
		return nil, 0, err
	}
	d, err = x.engine.store.Draft(rowsFile(x.id), func(a *state.Archive) {
		width, more := len(x.shape.Columns), true
		state.Int(a, &position)
		state.Int(a, &width)
		a.Fail(decodeRows(x.shape, rows.From(""), x.columns(), func(t *train.Train) (bool, error) {
			state.Bool(a, &more)
			a.Train(t)
			return true, a.Err()
		}))
		state.Bool(a, new(bool))
	})
	return d, position, err
}

// load restores the checkpoint. Without one it starts from the beginning, if the log still can.
func (x *index) load() error {
	size, err := x.engine.store.Load(rowsFile(x.id), x.restore)
	if err != nil {
		x.rows, x.applied = contents.New(), 0
	}
	switch {
	case x.overflow.Load() != nil:
		return x.overflow.Load()
	case x.stored.First() <= x.applied+1:
		if err != nil {
			x.engine.logger.Warn("a checkpoint cannot be read, so its rows are rebuilt from the log", "error", err)
		}
		x.reader = x.stored.NewReader(x.applied+1, x.columns())
		x.note(x.applied, size, x.engine.now())
		return nil
	case err != nil:
		return err
	}
	return x.engine.store.ErrMissing(rowsFile(x.id))
}

func (x *index) restore(a *state.Archive) {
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

package table_test

import (
	"errors"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

type row = exectest.Row

type fixture struct {
	*exectest.Database
	t    *testing.T
	heap *table.Heap
}

func newFixture(t *testing.T) fixture {
	db := exectest.NewDatabase(t)
	return fixture{db, t, exectest.Attach(db.Runtime(tuning.Never), db.Create(catalog.Table, "t")).Heap()}
}

func (f fixture) begin() (*table.WriteSet, *table.Writer) {
	ws := table.NewWriteSet(f.Memory, memory.Nobody, lock.NewManager(clock.System{}, f.Memory).NewHolder(memory.Nobody))
	return ws, ws.Writer(f.t.Context(), f.heap, "t")
}

func (f fixture) encode(r row) contents.Row {
	return f.heap.Shape().Encode(exectest.Train(r).Columns, 0)
}

func (f fixture) insert(w *table.Writer, r row) (bool, error) {
	_, inserted, err := w.InsertOrLock(f.encode(r), lock.Probe)
	return inserted, err
}

// change commits the deletion of some rows and the insertion of one.
func (f fixture) change(added row, deleted ...row) int64 {
	ws, w := f.begin()
	defer ws.End()
	for _, r := range deleted {
		_, err := w.Delete(f.encode(r))
		exectest.Check(f.t, err)
	}
	_, err := f.insert(w, added)
	exectest.Check(f.t, err)
	return f.Commit(ws.AppendTo)
}

func (f fixture) rowsAt(position int64) (all []row) {
	rows, err := f.heap.RowsAt(position)
	exectest.Check(f.t, err)
	exectest.Check(f.t, f.heap.EachTrain(rows, func(t *train.Train) error {
		all = append(all, exectest.Rows(t)...)
		return nil
	}))
	return all
}

func TestAnIndexGivesTheRowsOfAnyPosition(t *testing.T) {
	f := newFixture(t)
	first := f.change(row{0, 2, 20})
	second := f.change(row{0, 1, 10})
	f.change(row{0, 2, 21}, row{0, 2, 20})
	exectest.ExpectRows(t, f.rowsAt(table.Newest), row{0, 1, 10}, row{0, 2, 21})
	exectest.ExpectRows(t, f.rowsAt(second), row{0, 1, 10}, row{0, 2, 20})
	exectest.ExpectRows(t, f.rowsAt(first), row{0, 2, 20})
}

// A checkpoint lists its savers first, and a view may be given more columns before it comes to the old heap.
func TestAHeapThatHasBeenReplacedIsNotSaved(t *testing.T) {
	f := newFixture(t)
	f.change(row{0, 1, 10})
	f.heap.Stop()
	if draft, _, err := f.heap.Draft(t.Context()); draft != nil || err != nil {
		t.Errorf("got a draft, or the error %v", err)
	}
}

func TestARowThatAnotherHasChangedCannotBeDeleted(t *testing.T) {
	f := newFixture(t)
	f.change(row{0, 1, 10})
	_, w := f.begin()
	f.change(row{0, 1, 11}, row{0, 1, 10})
	if _, err := w.Delete(f.encode(row{0, 1, 10})); !errors.Is(err, table.ErrMoved) {
		t.Errorf("got %v, want to be told that it has moved", err)
	}
}

func TestARegisteredSnapshotIsNotUndone(t *testing.T) {
	db := exectest.NewDatabase(t)
	relation, config := db.Create(catalog.Table, "t"), &table.Config{Memory: db.Memory, Store: db.Store, Clock: db.Clock, Logger: db.Logger, CheckpointDue: func() {}}
	source := exectest.Attach(db.Runtime(tuning.Never), relation)
	f := fixture{db, t, table.NewPrivateHeap(config, source)}
	early, late := f.change(row{1, 1}), f.change(row{2, 2})
	defer config.Snapshots.Register(early)()
	for key := range int64(200) {
		f.rowsAt(f.change(row{3 + key, 0}))
	}
	isCheap := func(position int64) bool {
		return testing.AllocsPerRun(3, func() { _, _ = f.heap.RowsAt(position) }) < 20
	}
	if !isCheap(early) || isCheap(late) {
		t.Error("only the rows of a registered snapshot should be kept")
	}
	release := config.Snapshots.Register(late) // too late for a copy, so its first read undoes the changes
	if rows := f.rowsAt(late); len(rows) != 2 || len(f.rowsAt(early)) != 1 || !isCheap(late) {
		t.Errorf("read %v, and should then have kept them", rows)
	}
	if release(); isCheap(late) {
		t.Error("the rows outlive their snapshot")
	}
}

package maintenance_test

import (
	"testing"
	"testing/synctest"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

func TestExpiredRowsStayUntilTheirSinkHasReadThem(t *testing.T) {
	db := exectest.NewDatabase(t)
	input := db.Create(catalog.Stream, "input", func(r *catalog.Relation) { r.Options.Retention = retention.Period{Micros: datetime.Hour} })
	e, _ := db.Engine(input)
	read, err := e.Stream(input)
	exectest.Check(t, err)
	bookmark := read.Bookmark("sink", 0)
	position := db.Append(input, exectest.Row{1, 0, 0})
	db.Clock.Advance(2 * time.Hour)

	exectest.Check(t, e.Checkpoint(t.Context()))
	if first := db.Log.Stream(input.ID).First(); first > position {
		t.Fatalf("the log starts at %d, after a row that the sink has not read", first)
	}
	bookmark.Move(position)
	exectest.Check(t, e.Checkpoint(t.Context()))
	if first := db.Log.Stream(input.ID).First(); first <= position {
		t.Errorf("the log still starts at %d", first)
	}
}

func TestTheCheckpointOfADroppedTableIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := exectest.NewDatabase(t)
		accounts := db.Create(catalog.Table, "accounts")
		e, _ := db.Engine(accounts)
		e.Start()
		isSaved := func() bool {
			size, _ := db.Store.Load(checkpoint.RowsFile(accounts.ID), func(*state.Archive) {})
			return size > 0
		}
		db.Append(accounts, exectest.Row{0, 1, 10})
		if exectest.Check(t, e.Checkpoint(t.Context())); !isSaved() {
			t.Fatal("the table was not saved")
		}
		e.Detach(accounts.ID)
		if synctest.Wait(); isSaved() {
			t.Error("the file is still there")
		}
	})
}

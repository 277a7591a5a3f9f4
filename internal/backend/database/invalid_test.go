package database_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/commitlog"
)

// editCatalog changes some text wherever the stored definitions have it.
func editCatalog(t *testing.T, disk *vfs.Memory, old, text string) *vfs.Memory {
	t.Helper()
	log, err := commitlog.Open(disk, "data", clock.NewManual(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	txn := log.Begin()
	for key, value := range log.Metadata() {
		txn.Put(key, bytes.ReplaceAll(value, []byte(old), []byte(text)))
	}
	if _, err := txn.Commit(true); err != nil {
		t.Fatal(err)
	}
	return disk.Crash(nil)
}

func TestStoredQueryThatNoLongerTranslatesFailsAlone(t *testing.T) {
	for _, saved := range []string{"SELECT", "CHECKPOINT"} {
		before := open(t, &vfs.Memory{}, 0).run(network...).run(saved)
		u := open(t, editCatalog(t, before.disk.Crash(nil), "v + 1 AS w", "gone(v) AS w"), 0).run(moreRows, "CHECKPOINT", "COPY a TO STDOUT")
		if err := u.Query(t.Context(), "TABLE sums"); !sqlerr.Is(err, sqlerr.UndefinedFunction) {
			t.Fatalf("reading what is built on it: %v", err)
		}
		u.Fail()
		u.run("CREATE OR REPLACE STREAM b AS SELECT k, ts, v + 1 AS w FROM a", "SELECT w FROM history.b")
		expectSame(t, fmt.Sprint(u.Client.Lines), "[3 4 3 6 7]")
	}
}

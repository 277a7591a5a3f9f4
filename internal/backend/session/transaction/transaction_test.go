package transaction_test

import (
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
)

const createTable = "CREATE TABLE t (n int PRIMARY KEY)"

func TestASavepointUndoesRowsDDLSettingsAndCursors(t *testing.T) {
	s := sessiontest.New(t, createTable, "BEGIN", "INSERT INTO t VALUES (1)", "SAVEPOINT p",
		"INSERT INTO t VALUES (2)", "CREATE TABLE u (n int)", "SET my.own = 'x'", "DECLARE c CURSOR FOR TABLE t", "ROLLBACK TO p")
	s.Expect("SELECT n, to_regclass('u') IS NULL, current_setting('my.own', true), (SELECT count(*) FROM pg_cursors) FROM t", "1,t,,0")
}

func TestAFailedBlockTakesOnlyWhatEndsIt(t *testing.T) {
	s := sessiontest.New(t, createTable, "BEGIN", "INSERT INTO t VALUES (1)")
	s.ExpectError("INSERT INTO t VALUES (1)", sqlerr.UniqueViolation)
	s.ExpectError("SELECT 1", sqlerr.InFailedTransaction)
	if s.Run("COMMIT"); s.Client.Tag != "ROLLBACK" || s.Status() != transaction.Idle {
		t.Errorf("COMMIT gave %s, and status %d", s.Client.Tag, s.Status())
	}
	s.Expect("TABLE t", "")
}

func TestRepeatableReadKeepsItsSnapshot(t *testing.T) {
	s := sessiontest.New(t, createTable, "BEGIN ISOLATION LEVEL REPEATABLE READ", "TABLE t")
	s.Connect(access.BootstrapSuperuserName).Run("INSERT INTO t VALUES (1)")
	s.Expect("TABLE t", "")
	s.Run("COMMIT AND CHAIN").Expect("SELECT n, current_setting('transaction_isolation') FROM t", "1,repeatable read")
}

func TestASnapshotMayPrecedeTheFirstCommit(t *testing.T) {
	s := sessiontest.New(t, "BEGIN ISOLATION LEVEL REPEATABLE READ")
	s.Expect("SELECT pg_export_snapshot()", "00000001-00000001-1")
	s.Connect(access.BootstrapSuperuserName).Run(createTable, "INSERT INTO t VALUES (1)").
		Run("BEGIN ISOLATION LEVEL REPEATABLE READ", "SET TRANSACTION SNAPSHOT '00000001-00000001-1'").Expect("TABLE t", "")
	s.Expect("TABLE t", "")
}

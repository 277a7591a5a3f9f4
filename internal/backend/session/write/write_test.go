package write_test

import (
	"testing"

	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

const createTable = "CREATE TABLE t (k int PRIMARY KEY, v text DEFAULT 'none')"

func TestAllPathsWriteTheSameRows(t *testing.T) {
	s := sessiontest.New(t, createTable, "INSERT INTO t (k) VALUES (1)", "INSERT INTO t (k) SELECT 2",
		"PREPARE p (numeric) AS INSERT INTO t (k) VALUES ($1)", "EXECUTE p (2.6)", "EXECUTE p (3.6)")
	s.Client.Input = "5\n"
	s.Run("COPY t (k) FROM STDIN").Expect("SELECT * FROM t ORDER BY k", "1,none 2,none 3,none 4,none 5,none")
}

func TestUpdateMayMoveKeysPastOneAnother(t *testing.T) {
	s := sessiontest.New(t, createTable, "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "UPDATE t SET k = 3 - k")
	s.Expect("SELECT * FROM t ORDER BY k", "1,b 2,a")
}

func TestAnUpsertWritesAKeyOnlyOnce(t *testing.T) {
	const upsert = " ON CONFLICT (k) DO UPDATE SET v = t.v || excluded.v RETURNING v"
	s := sessiontest.New(t, createTable, "INSERT INTO t VALUES (1, 'a')")
	s.Expect("INSERT INTO t VALUES (1, 'b'), (2, 'c')"+upsert, "ab c")
	s.ExpectError("INSERT INTO t VALUES (3, 'd'), (3, 'e')"+upsert, sqlerr.CardinalityViolation)
}

func TestWhatCopyKeepsOfInputWithABadLine(t *testing.T) {
	for options, want := range map[string]string{"FORMAT csv": "", "streaming": "1", "on_error ignore": "1 3"} {
		s := sessiontest.New(t, "CREATE STREAM s (n int)")
		s.Client.Input = "1\nbad\n3\n"
		if err := s.Try("COPY s FROM STDIN (" + options + ")"); (err == nil) != (options == "on_error ignore") {
			t.Errorf("%s: %v", options, err)
		}
		s.Expect("TABLE history.s", want)
	}
}

package privilege_test

import (
	"testing"

	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestRevokeStopsAnOpenCursor(t *testing.T) {
	owner := sessiontest.New(t, "CREATE USER ann", "CREATE STREAM s (n int)", "GRANT SELECT ON s TO ann")
	ann := owner.Connect("ann").Run("DECLARE c CURSOR WITH HOLD FOR SELECT n FROM s")
	owner.Run("INSERT INTO s VALUES (1)")
	ann.Expect("FETCH c", "1")
	owner.Run("REVOKE SELECT ON s FROM ann; INSERT INTO s VALUES (2)")
	ann.ExpectError("FETCH c", sqlerr.InsufficientPrivilege)
}

func TestAViolationQuotesTheRowOnlyToItsReaders(t *testing.T) {
	const insert = "INSERT INTO t VALUES (1)"
	owner := sessiontest.New(t, "CREATE USER ann", "CREATE TABLE t (n int PRIMARY KEY)", "GRANT INSERT ON t TO ann", insert)
	if detail := owner.ExpectError(insert, sqlerr.UniqueViolation).Detail; detail != "Key (n)=(1) already exists." {
		t.Errorf("the owner is told %q", detail)
	}
	if detail := owner.Connect("ann").ExpectError(insert, sqlerr.UniqueViolation).Detail; detail != "" {
		t.Errorf("a role without SELECT is told %q", detail)
	}
}

package query_test

import (
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestAQuerySeesOnlyItsOwnUncommittedRows(t *testing.T) {
	s := sessiontest.New(t, "CREATE STREAM s (n int)", "BEGIN", "INSERT INTO s VALUES (1)")
	s.Expect("TABLE history.s", "1")
	s.Connect(access.BootstrapSuperuserName).Expect("TABLE history.s", "")
}

func TestAContinuousQueryCommitsTheStatementsBeforeIt(t *testing.T) {
	s := sessiontest.New(t, "CREATE STREAM s (n int)")
	s.Expect("INSERT INTO s VALUES (1); SELECT n FROM s LIMIT 1 SINCE BEGINNING", "1")
}

func TestReplacingAViewEndsAResumableQueryOfIt(t *testing.T) {
	s := sessiontest.New(t, "CREATE STREAM s (n int)", "CREATE VIEW v AS SELECT n FROM s", "DECLARE c CURSOR WITH HOLD FOR SELECT n FROM v EMIT CHANGES")
	s.Run("CREATE OR REPLACE VIEW v AS SELECT n FROM s WHERE n > 0").ExpectError("FETCH c", sqlerr.SnapshotTooOld)
}

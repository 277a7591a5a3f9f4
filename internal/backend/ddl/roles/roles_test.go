package roles_test

import (
	"testing"

	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestAMemberHasTheGrantsOfItsGroup(t *testing.T) {
	owner := sessiontest.New(t, "CREATE TABLE t (n int)", "CREATE ROLE readers", "CREATE USER ann IN ROLE readers", "GRANT SELECT ON t TO readers")
	ann := owner.Connect("ann").Run("TABLE t")
	owner.Run("REVOKE readers FROM ann")
	ann.ExpectError("TABLE t", sqlerr.InsufficientPrivilege)
}

func TestAnOwnerCanBeDroppedOnceItOwnsNothing(t *testing.T) {
	s := sessiontest.New(t, "CREATE ROLE ann", "CREATE TABLE t (n int)", "ALTER TABLE t OWNER TO ann")
	s.ExpectError("DROP ROLE ann", sqlerr.DependentObjectsStillExist)
	s.Run("REASSIGN OWNED BY ann TO CURRENT_USER", "DROP ROLE ann", "TABLE t")
}

func TestARolesSettingsAreCheckedAndApplyAtLogin(t *testing.T) {
	s := sessiontest.New(t, "CREATE USER ann", "ALTER ROLE ann SET timezone = 'Asia/Tokyo'")
	s.ExpectError("ALTER ROLE ann SET timezone = 'Nowhere'", sqlerr.InvalidParameterValue)
	s.Connect("ann").Expect("SHOW timezone", "Asia/Tokyo")
}

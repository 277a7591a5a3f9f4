package environment_test

import (
	"testing"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/clock"
)

func TestNowStandsStillInATransaction(t *testing.T) {
	s := sessiontest.New(t, "BEGIN")
	s.Server.Clock.(*clock.Manual).Advance(time.Minute)
	s.Expect("SELECT clock_timestamp() - now()", "00:01:00")
}

func TestParametersComeFromTheirKeepers(t *testing.T) {
	s := sessiontest.New(t, "BEGIN READ ONLY", "SELECT set_config('lock_timeout', '1s', true)")
	s.Expect("SELECT setting FROM pg_settings WHERE name IN ('lock_timeout', 'max_connections', 'transaction_read_only') ORDER BY name", "1000 100 on")
}

func TestTheCatalogsShowTheSessionsOwnState(t *testing.T) {
	s := sessiontest.New(t, "PREPARE p AS SELECT 1", "BEGIN", "CREATE TABLE t (n int)")
	const names = "SELECT name FROM pg_prepared_statements UNION ALL SELECT relname::text FROM pg_class WHERE relname = 't' ORDER BY 1"
	s.Expect(names, "p t")
	s.Connect(access.BootstrapSuperuserName).Expect(names, "")
}

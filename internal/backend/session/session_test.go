package session_test

import (
	"errors"
	"testing"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
)

func TestATextIsOneTransaction(t *testing.T) {
	s := sessiontest.New(t, "CREATE TABLE t (n int)")
	s.ExpectError("INSERT INTO t VALUES (1); SELECT 1 / 0", sqlerr.DivisionByZero)
	s.Expect("TABLE t", "")
}

func TestExtendedStepsCommitAtSync(t *testing.T) {
	s, ctx := sessiontest.New(t, "CREATE TABLE t (n int)"), t.Context()
	other := s.Connect(access.BootstrapSuperuserName)
	binding := session.Binding{Parameters: [][]byte{[]byte("7")}, BinaryParameters: []bool{false}}
	if err := errors.Join(s.Parse(ctx, "", "INSERT INTO t VALUES ($1)", nil), s.Bind(ctx, binding), s.Execute(ctx, "", 0)); err != nil {
		t.Fatal(err)
	}
	other.Expect("TABLE t", "")
	if err := s.Sync(ctx); err != nil {
		t.Fatal(err)
	}
	other.Expect("TABLE t", "7")
}

func TestOthersSeeWhatASessionIsDoing(t *testing.T) {
	s := sessiontest.New(t, "SET application_name = 'report'", "BEGIN")
	const activity = "SELECT state, query FROM pg_stat_activity WHERE application_name = 'report'"
	other := s.Connect(access.BootstrapSuperuserName)
	other.Expect(activity, "idle in transaction,BEGIN")
	s.Close()
	other.Expect(activity, "")
}

func TestTheIdleTimeoutDependsOnTheTransaction(t *testing.T) {
	s := sessiontest.New(t, "SET idle_in_transaction_session_timeout = '1s'")
	var cause error
	end := func(err error) { cause = err }
	if s.Idle(end) != nil {
		t.Error("a timer was set outside a transaction")
	}
	s.Run("BEGIN").Idle(end)
	if s.Server.Clock.(*clock.Manual).Advance(time.Second); !sqlerr.Is(cause, sqlerr.IdleInTransactionTimeout) {
		t.Errorf("got %v", cause)
	}
}

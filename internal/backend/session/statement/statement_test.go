package statement_test

import (
	"errors"
	"strings"
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestCommandTags(t *testing.T) {
	s := sessiontest.New(t)
	for _, c := range [][2]string{
		{"CREATE TABLE t (n int)", "CREATE TABLE"},
		{"INSERT INTO t VALUES (1), (2)", "INSERT 0 2"},
		{"UPDATE t SET n = n RETURNING n", "UPDATE 2"},
		{"COPY t TO STDOUT", "COPY 2"},
		{"DECLARE c CURSOR WITH HOLD FOR TABLE t", "DECLARE CURSOR"},
		{"MOVE 1 c", "MOVE 1"},
		{"FETCH ALL c", "FETCH 1"},
		{"SHOW TimeZone", "SHOW"},
		{"RESET ALL", "RESET"},
		{"DISCARD PLANS", "DISCARD PLANS"},
	} {
		if s.Run(c[0]); s.Client.Tag != c[1] {
			t.Errorf("%s: got %s", c[0], s.Client.Tag)
		}
	}
}

func TestAnUnsupportedStatementIsNamed(t *testing.T) {
	err := sessiontest.New(t).ExpectError("/* note */ create  extension s", sqlerr.FeatureNotSupported)
	if !strings.HasPrefix(err.Message, "CREATE EXTENSION ") {
		t.Error(err.Message)
	}
}

// boundPortal binds a query of a view to the portal p, and then replaces the view.
func boundPortal(t *testing.T, replacement string) *sessiontest.Session {
	s := sessiontest.New(t, "CREATE VIEW v AS SELECT 1 AS n", "BEGIN")
	if err := errors.Join(s.Parse(t.Context(), "q", "TABLE v", nil), s.Bind(t.Context(), session.Binding{Statement: "q", Portal: "p"})); err != nil {
		t.Fatal(err)
	}
	s.Connect(access.BootstrapSuperuserName).Run("DROP VIEW v; CREATE VIEW v AS " + replacement)
	return s
}

func TestAStalePlanIsMadeAgain(t *testing.T) {
	boundPortal(t, "SELECT 2 AS n").Expect("FETCH p", "2")
}

func TestFetchIsNotRetriedWhenItsPortalsColumnsHaveChanged(t *testing.T) {
	boundPortal(t, "SELECT 'text' AS n").ExpectError("FETCH p", sqlerr.SerializationFailure)
}

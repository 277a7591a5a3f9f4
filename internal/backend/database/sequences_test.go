package database_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func TestATransactionWithDDLSharesTheCounterThatAnotherHasRestarted(t *testing.T) {
	s := sessiontest.New(t, "CREATE SEQUENCE n")
	db := s.Server.Database
	txn, found := db.Begin(db.Locks().NewHolder(0)), db.Catalog().Lookup(catalog.PublicSchema, "n")
	caller := staging.Caller{Identity: access.As(access.BootstrapSuperuser), Notify: func(*sqlerr.Error) {}}
	parsed, err := sqlfront.Parse("CREATE SEQUENCE public.other")
	if err == nil {
		err = txn.Define(t.Context(), caller, parsed[0])
	}
	if err != nil {
		t.Fatal(err)
	}
	s.Run("ALTER SEQUENCE n RESTART WITH 1000")
	want, _ := db.Counter(found)
	if got, err := txn.Counter(found); err != nil || got != want {
		t.Errorf("the transaction has a counter of its own, or none: %v", err)
	}
}

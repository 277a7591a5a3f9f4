package transaction_test

import (
	"fmt"
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestAReadOnlyTransactionWritesOnlyTemporaryTables(t *testing.T) {
	s := sessiontest.New(t, "CREATE TABLE t (v int); CREATE TABLE pg_temp.t (v int)", "BEGIN READ ONLY")
	s.Run("INSERT INTO t VALUES (1)", "UPDATE t SET v = 2").Expect("TABLE t", "2")
	s.ExpectError("INSERT INTO public.t VALUES (1)", sqlerr.ReadOnlyTransaction)
}

func TestTemporaryObjectsBelongToOneSession(t *testing.T) {
	s := sessiontest.New(t, "CREATE TABLE pg_temp.t (v int)", "SELECT pg_my_temp_schema()::regnamespace::text")
	schema, other := s.Client.Lines[0], s.Connect(access.BootstrapSuperuserName)
	for _, verb := range []string{"TABLE %s.t", "INSERT INTO %s.t VALUES (1)", "COPY %s.t TO STDOUT", "DROP TABLE %s.t", "DROP SCHEMA %s CASCADE"} {
		other.ExpectError(fmt.Sprintf(verb, schema), sqlerr.FeatureNotSupported)
	}
	other.ExpectError("CREATE TABLE "+schema+".u (v int)", sqlerr.InvalidTableDefinition)
	other.ExpectError("SET search_path = "+schema+"; TABLE t", sqlerr.UndefinedTable)

	other.Run("BEGIN", "CREATE TABLE public.lasting (v int)")
	s.Run("CREATE TABLE pg_temp.u (v int)", "BEGIN", "INSERT INTO u VALUES (1)").Close()
	other.Run("COMMIT").Expect("SELECT count(*) FROM pg_namespace WHERE nspname = '"+schema+"'", "0")
}

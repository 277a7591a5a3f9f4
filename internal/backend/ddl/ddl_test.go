package ddl_test

import (
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func parse(t *testing.T, sql string) sqlfront.Statement {
	t.Helper()
	statements, err := sqlfront.Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	return statements[0]
}

func TestTag(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE MATERIALIZED VIEW v AS SELECT 1": "CREATE MATERIALIZED VIEW",
		"DROP FUNCTION f":                        "DROP FUNCTION",
		"REVOKE a FROM b":                        "REVOKE ROLE",
		"DROP EXTENSION s":                       "",
		"SELECT 1":                               "",
	} {
		if got := ddl.Tag(parse(t, sql)); got != want {
			t.Errorf("%s: got %q", sql, got)
		}
	}
}

func TestDropNeedsCascadeForDependents(t *testing.T) {
	s := sessiontest.New(t, "CREATE STREAM s (n int)", "CREATE VIEW v AS TABLE s")
	s.ExpectError("DROP STREAM s", sqlerr.DependentObjectsStillExist)
	s.Run("DROP STREAM s CASCADE").ExpectError("DROP VIEW v", sqlerr.UndefinedTable)
}

func TestAForecastBuildsOnItselfAndChangesNothing(t *testing.T) {
	db := sessiontest.New(t).Server.Database
	forecast := db.Forecast(staging.Caller{Identity: access.As(access.BootstrapSuperuser)})
	for _, sql := range []string{"CREATE STREAM s (n int)", "CREATE STREAM d AS SELECT n + 1 AS m FROM s"} {
		if _, err := forecast.Define(parse(t, sql)); err != nil {
			t.Fatal(err)
		}
	}
	if forecast.Lookup("d").ColumnIndex("m") != 0 || len(db.Catalog().All()) != 0 {
		t.Errorf("forecast %v; the database has %v", forecast.Lookup("d").Columns, db.Catalog().All())
	}
}

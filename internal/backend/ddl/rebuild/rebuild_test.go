package rebuild_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestOnlyQueriesWhoseBoxesChangeAreRebuilt(t *testing.T) {
	for replacement, want := range map[string]bool{"SELECT x.n FROM s AS x WHERE x.n > 1": false, "SELECT n FROM s WHERE n > 2": true} {
		s := sessiontest.New(t, "CREATE STREAM s (n int)", "CREATE VIEW v AS SELECT n FROM s WHERE n > 1", "CREATE MATERIALIZED VIEW m AS SELECT sum(n) FROM v")
		before := s.Server.Database.Catalog().Lookup(catalog.PublicSchema, "m").Query.Generation
		s.Run("CREATE OR REPLACE VIEW v AS " + replacement)
		if rebuilt := s.Server.Database.Catalog().Lookup(catalog.PublicSchema, "m").Query.Generation != before; rebuilt != want {
			t.Errorf("%s: rebuilt is %v", replacement, rebuilt)
		}
	}
}

func TestStoredValuesFollowARenamedOrDroppedColumn(t *testing.T) {
	s := sessiontest.New(t, "CREATE STREAM s (n int)", "CREATE STREAM d AS SELECT n + 1 AS a, n + 2 AS b FROM s", "INSERT INTO s VALUES (10)", "TABLE history.d")
	s.Run("CREATE OR REPLACE STREAM d AS SELECT n + 1 AS renamed FROM s").Expect("SELECT renamed, b FROM history.d", "11,12")
}

func TestAReplacementMayNotBreakItsDependents(t *testing.T) {
	s := sessiontest.New(t, "CREATE VIEW a AS SELECT 1 AS n", "CREATE VIEW b AS SELECT n FROM a")
	s.ExpectError("CREATE OR REPLACE VIEW a AS SELECT 1 AS other", sqlerr.UndefinedColumn)
	s.ExpectError("CREATE OR REPLACE VIEW a AS SELECT n FROM b", sqlerr.InvalidObjectDefinition)
}

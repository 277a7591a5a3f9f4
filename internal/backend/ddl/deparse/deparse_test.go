package deparse_test

import (
	"reflect"
	"slices"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/backend/stored"
)

func TestCreateStatementMakesTheSameDefinitionAgain(t *testing.T) {
	original, copied := sessiontest.New(t,
		`CREATE TABLE "Odd name" (k int PRIMARY KEY, v text NOT NULL DEFAULT 'x')`,
		`COMMENT ON COLUMN "Odd name".v IS 'it''s a value'`,
		"CREATE STREAM s (n int, ts timestamptz) WITH (slack = '2 s')",
		"CREATE MATERIALIZED VIEW m (total) WITH (on_error = 'skip') AS SELECT sum(n) FROM s",
	), sessiontest.New(t)
	for _, relation := range original.Server.Database.Catalog().All() {
		sql := deparse.CreateStatement(relation, stored.Reader(original.Server.Database.Catalog(), catalog.Path{}, nil))
		again := copied.Run(sql).Server.Database.Catalog().Lookup(catalog.PublicSchema, relation.Name)
		if !reflect.DeepEqual(again.Columns, relation.Columns) || !reflect.DeepEqual(again.Options, relation.Options) || !slices.Equal(again.Key, relation.Key) {
			t.Errorf("%s\n made %+v\n from %+v", sql, again, relation)
		}
	}
}

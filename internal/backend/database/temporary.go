package database

import (
	"fmt"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
)

// NewTempSchema names the schema in which a new session may create temporary objects.
func (db *Database) NewTempSchema() string {
	for {
		if name := fmt.Sprint(catalog.TempSchema, "_", db.tempSchemas.Add(1)); db.Catalog().Schema(name) == nil {
			return name
		}
	}
}

// DropTempSchema drops the temporary objects of a session that has ended, if it has any. After a failure they are out of
// everybody's reach until the server starts again, and drops them.
func (db *Database) DropTempSchema(name string) {
	if schema := db.Catalog().Schema(name); schema != nil {
		db.dropTemporary([]*catalog.Relation{schema})
	}
}

// dropLeftTempSchemas drops those that a crash or a backup has kept.
func (db *Database) dropLeftTempSchemas() {
	if left := lists.Filter(db.Catalog().Schemas(), func(s *catalog.Relation) bool { return catalog.IsTemporarySchema(s.Name) }); len(left) > 0 {
		db.dropTemporary(left)
	}
}

func (db *Database) dropTemporary(schemas []*catalog.Relation) {
	if err := db.newInternalCommit().run(func(c *staging.Change) error { return c.DropTemporary(schemas) }); err != nil {
		db.logger.Error("could not drop temporary objects", "error", err)
	}
}

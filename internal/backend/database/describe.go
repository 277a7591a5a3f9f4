package database

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/pgcatalog"
)

// Index describes the present definitions in PostgreSQL's terms.
func (db *Database) Index() *pgcatalog.Index {
	index := db.index.Load()
	if snapshot := db.Catalog(); index == nil || index.Snapshot != snapshot {
		index = db.newIndex(snapshot)
		db.index.Store(index)
	}
	return index
}

func (db *Database) newIndex(snapshot *catalog.Snapshot) *pgcatalog.Index {
	server := &pgcatalog.Server{
		Started: db.started, Views: map[string][]graph.Column{}, Options: storageOptions,
		Size: db.engine.Size, Rows: db.engine.Rows, RowsEver: db.engine.RowsEver,
	}
	for name, view := range systemViews {
		server.Views[strings.TrimPrefix(name, catalog.AuroraSchema+".")] = view.columns
	}
	return pgcatalog.NewIndex(snapshot, server)
}

// storageOptions gives a relation's options as pg_class has them.
func storageOptions(relation *catalog.Relation) []string {
	options := optionList(relation)
	for i, option := range options {
		name, value, _ := strings.Cut(option, " = ")
		options[i] = name + "=" + strings.ReplaceAll(strings.Trim(value, "'"), "''", "'")
	}
	return options
}

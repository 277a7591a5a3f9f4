// Package mirror is the source that keeps copies of PostgreSQL's tables, by logical replication with pgoutput.
//
// Every commit here leaves all the mirrors as they were at one place in PostgreSQL's WAL, and stores that place. The
// slot is told of no later one, so it can always send what follows.
//
// A table is in one of three states. It is pending until it has been copied, under the snapshot with which a slot was
// created. It then follows the stream of changes. If it can no longer be mirrored it is stopped, until the user refreshes it.
//
// Logical replication says nothing of DDL, so the source also audits PostgreSQL's catalog. A table whose rows may have
// changed unseen, as when a partition is detached, becomes pending again.
package mirror

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/sqlfront"
)

// Source is the source of kind postgres.
var Source = &driver.Source{
	End: driver.End{
		Options: connect.Options(
			driver.Option{Name: "tables", Type: driver.Text, HasNames: true,
				Doc: "The tables to mirror, as in `orders, sales.customers AS clients, \"Mixed Case\"`. By default they are all those of the database, or of `publication`."},
			driver.Option{Name: driver.IntoSchema, Type: driver.Text, HasNames: true, Default: catalog.PublicSchema, Fixed: true,
				Doc: "The schema of the mirrors. It is created if it does not exist."},
			driver.Option{Name: "publication", Type: driver.Text, Fixed: true,
				Doc: "An existing publication to read. By default the source makes its own, for which the user must own the tables."},
			driver.Option{Name: "text_columns", Type: driver.Text, HasNames: true,
				Doc: "Columns to mirror as `text` whatever their types, as in `orders.matrix, clients.path`. Each is named with its mirror."},
			driver.Option{Name: "max_message_size", Type: driver.Size, Default: "64MB", Min: 64 << 10, Max: 256 << 20,
				Doc: "The largest row or change, as text. A larger one stops the source until this is raised."},
		),
		Validate: validate, Probe: probe, IsLocal: connect.IsLocal, Clean: clean,
	},
	Mirrors:      true,
	RenameMirror: renameMirror,
	ListMirrors:  listMirrors,
	Run:          run,
}

func validate(spec *driver.Spec) error {
	if schema := spec.Options.Text(driver.IntoSchema); schema == "" || schema != sqlfront.TruncateName(schema, 0) || strings.HasPrefix(schema, "pg_") ||
		catalog.IsBuiltInSchema(schema) {
		return driver.InvalidOption(driver.IntoSchema, "is not the name of a schema that can hold tables")
	}
	if _, err := readOptions(spec); err != nil {
		return err
	}
	return connect.Validate(spec)
}

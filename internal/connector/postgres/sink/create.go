package sink

import (
	"context"
	"slices"

	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/types"
)

// creationLock is the advisory lock of sinks that are creating tables. Without it, IF NOT EXISTS fails in a race.
const creationLock = `pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('aurora-sql'), 0)`

// ownKeyPrefix begins the name of a primary key that a sink has created, and may therefore change.
const ownKeyPrefix = "aurora_key_"

// typeName is the type in which PostgreSQL can hold all the values of one of ours.
func typeName(t types.Type) string {
	switch element := t.Element(); {
	case element.Kind == types.Bpchar && element.Mod() < 0: // plain character would mean character(1)
		return t.ShortName()
	case slices.Contains([]types.Kind{types.NodeTree, types.ACLItem, types.Unknown, types.Enum, types.Record}, element.Kind):
		if t.IsArray() {
			return "text[]"
		}
		return "text"
	}
	return t.String()
}

func (t *target) createProgress(ctx context.Context) error {
	return t.exec(ctx, "SELECT %s; CREATE TABLE IF NOT EXISTS %s (%s)", creationLock, t.progress(), progressColumns)
}

func (t *target) createTable(ctx context.Context) error {
	elements := join(t.spec.Columns, ", ", func(c format.Column) string { return connect.Identifier(c.Name) + " " + typeName(c.Type) })
	if len(t.spec.Key) > 0 {
		elements += ", CONSTRAINT " + connect.Identifier(ownKeyPrefix+t.spec.Identity) + " PRIMARY KEY (" + t.names(t.spec.Key) + ")"
	}
	if err := t.exec(ctx, "SELECT %s; CREATE TABLE IF NOT EXISTS %s (%s)", creationLock, t.table(), elements); err != nil {
		return err
	}
	return t.locate(ctx)
}

// admitNullKeys turns a primary key that a sink has created into a unique constraint. Whether a view's key will ever have a
// NULL cannot be known in advance, and most never do. Any other table is left to refuse such a row.
func (t *target) admitNullKeys(ctx context.Context) error {
	rows, err := t.query(ctx, `SELECT conname, pg_catalog.current_setting('server_version_num')::int >= 150000 FROM pg_catalog.pg_constraint
		WHERE conrelid = %s AND contype = 'p' AND pg_catalog.starts_with(conname, '%s') AND %s`, t.oid, ownKeyPrefix, t.isKey("conkey"))
	if len(rows) == 0 {
		return err
	}
	name, unique := connect.Identifier(rows[0][0]), "UNIQUE"
	if rows[0][1] == "t" {
		unique += " NULLS NOT DISTINCT"
	}
	nullable := join(t.keyNames(), ", ", func(name string) string { return "ALTER COLUMN " + connect.Identifier(name) + " DROP NOT NULL" })
	// Without a primary key, a table that is in a publication can be updated only if its whole row identifies it.
	return t.exec(ctx, "ALTER TABLE %[1]s DROP CONSTRAINT %[2]s; ALTER TABLE %[1]s %[3]s, ADD CONSTRAINT %[2]s %[4]s (%[5]s), REPLICA IDENTITY FULL",
		t.table(), name, nullable, unique, t.names(t.spec.Key))
}

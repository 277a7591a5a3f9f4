package sink

import (
	"context"
	"slices"
)

// column is one of the target table's.
type column struct {
	name     string
	declared string // its type
	// plain is its type without any domain or modifier. A value that is cast to that, and then assigned, is refused if it is too
	// long, where a cast to the declared type would cut it.
	plain       string
	notNull     bool
	hasDefault  bool
	isGenerated bool
	granted     map[string]bool // of SELECT, INSERT and UPDATE
}

const columnsSQL = `SELECT attname, pg_catalog.format_type(atttypid, atttypmod), (
		WITH RECURSIVE chain (oid, base) AS (
			SELECT oid, typbasetype FROM pg_catalog.pg_type WHERE oid = atttypid
			UNION ALL
			SELECT t.oid, t.typbasetype FROM pg_catalog.pg_type t JOIN chain ON t.oid = chain.base)
		SELECT pg_catalog.format_type(oid, -1) FROM chain WHERE base = 0),
	attnotnull, atthasdef OR attidentity <> '' OR typdefault IS NOT NULL, attgenerated <> '',
	pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT'), pg_catalog.has_column_privilege(attrelid, attnum, 'INSERT'),
	pg_catalog.has_column_privilege(attrelid, attnum, 'UPDATE')
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type ON pg_type.oid = atttypid
WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped
ORDER BY attnum`

// columns describes the table's columns. filled has one for each of the sink's, with no name where the table has none.
func (t *target) columns(ctx context.Context) (filled, others []column, err error) {
	rows, err := t.query(ctx, columnsSQL, t.oid)
	filled, names := make([]column, len(t.spec.Columns)), t.columnNames()
	for _, row := range rows {
		c := column{
			name: row[0], declared: row[1], plain: row[2], notNull: row[3] == "t", hasDefault: row[4] == "t", isGenerated: row[5] == "t",
			granted: map[string]bool{"SELECT": row[6] == "t", "INSERT": row[7] == "t", "UPDATE": row[8] == "t"},
		}
		if i := slices.Index(names, c.name); i >= 0 {
			filled[i] = c
		} else {
			others = append(others, c)
		}
	}
	return filled, others, err
}

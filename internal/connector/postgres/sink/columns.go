package sink

import (
	"context"
	"slices"
	"strconv"

	"aurora-sql/internal/value/types"
)

// column is one of the target table's.
type column struct {
	name     string
	declared string // its type
	// plain is its type without any domain or modifier. A value that is cast to that, and then assigned, is refused if it is too
	// long, where a cast to the declared type would cut it.
	plain       string
	base        types.Type // beneath any domains; Unknown if this server has no such type
	isEnum      bool
	notNull     bool
	hasDefault  bool
	isGenerated bool
	granted     map[string]bool // of SELECT, INSERT and UPDATE
}

const columnsSQL = `SELECT attname, pg_catalog.format_type(atttypid, atttypmod), pg_catalog.format_type(base.oid, -1),
	attnotnull, atthasdef OR attidentity <> '' OR typdefault IS NOT NULL, attgenerated <> '',
	pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT'), pg_catalog.has_column_privilege(attrelid, attnum, 'INSERT'),
	pg_catalog.has_column_privilege(attrelid, attnum, 'UPDATE'), base.oid, base.modifier, base.kind = 'e'
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type ON pg_type.oid = atttypid, LATERAL (
	WITH RECURSIVE chain (oid, beneath, kind, modifier) AS (
		SELECT oid, typbasetype, typtype, greatest(atttypmod, typtypmod) FROM pg_catalog.pg_type WHERE oid = atttypid
		UNION ALL
		SELECT t.oid, t.typbasetype, t.typtype, greatest(modifier, t.typtypmod) FROM pg_catalog.pg_type t JOIN chain ON t.oid = beneath)
	SELECT * FROM chain WHERE beneath = 0) base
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
			base:    typeOf(row[9], row[10]), isEnum: row[11] == "t",
		}
		if i := slices.Index(names, c.name); i >= 0 {
			filled[i] = c
		} else {
			others = append(others, c)
		}
	}
	return filled, others, err
}

func typeOf(oid, modifier string) types.Type {
	number, _ := strconv.ParseUint(oid, 10, 32) // 0 is no type
	typmod, err := strconv.ParseInt(modifier, 10, 32)
	if kind, known := types.ByOID(uint32(number)); known && err == nil {
		return kind.WithMod(int32(typmod))
	}
	return types.Unknown.Type()
}

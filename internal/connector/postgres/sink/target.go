package sink

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/internal/format"
	"aurora-sql/sqlfront"
)

// target is a session with PostgreSQL, and what it has found of the sink's table.
type target struct {
	conn *pgconn.PgConn
	spec *driver.Spec

	schema, name string
	user         string
	oid          string // of the table, or empty if there is none
	progressOID  string // likewise, of the table of progress
}

// locateSQL finds a table's schema as PostgreSQL would: the one given, or else the first on the search path that has such a
// table, or else the one in which it would be created.
const locateSQL = `SELECT n.nspname, current_user,
	(SELECT oid FROM pg_catalog.pg_class WHERE relnamespace = n.oid AND relname = %[2]s),
	(SELECT oid FROM pg_catalog.pg_class WHERE relnamespace = n.oid AND relname = '` + progressTable + `')
FROM pg_catalog.pg_namespace n
WHERE n.nspname = coalesce(nullif(%[1]s, ''), (
	SELECT nspname
	FROM pg_catalog.unnest(pg_catalog.current_schemas(false)) WITH ORDINALITY AS path (nspname, place)
	JOIN pg_catalog.pg_namespace s USING (nspname)
	ORDER BY EXISTS (SELECT FROM pg_catalog.pg_class WHERE relnamespace = s.oid AND relname = %[2]s) DESC, place
	LIMIT 1))`

// open connects, and looks for the table.
func open(ctx context.Context, spec *driver.Spec) (_ *target, err error) {
	t := &target{spec: spec}
	if t.schema, t.name, err = tableName(spec.Options); err != nil {
		return nil, err
	}
	if t.conn, err = connect.Open(ctx, spec); err != nil {
		return nil, err
	}
	if err := t.locate(ctx); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *target) close() { connect.Close(t.conn) }

func (t *target) locate(ctx context.Context) error {
	rows, err := t.query(ctx, locateSQL, connect.Literal(t.schema), connect.Literal(t.name))
	switch {
	case err != nil:
		return err
	case len(rows) == 0 && t.schema != "":
		return sqlerr.New(sqlerr.InvalidSchemaName, `PostgreSQL has no schema "%s"`, t.schema).
			WithHint("Run there: CREATE SCHEMA %s;", sqlfront.QuoteIdentifier(t.schema))
	case len(rows) == 0:
		return sqlerr.New(sqlerr.InvalidSchemaName, "the user's search_path in PostgreSQL has no schema that the user may use").
			WithHint("Name the table's schema in the option table.")
	}
	t.schema, t.user, t.oid, t.progressOID = rows[0][0], rows[0][1], rows[0][2], rows[0][3]
	return nil
}

// query fills in a statement, and runs it. Its arguments are SQL.
func (t *target) query(ctx context.Context, format string, args ...any) ([][]string, error) {
	return connect.Query(ctx, t.conn, fmt.Sprintf(format, args...))
}

// exec is query for statements that give no rows.
func (t *target) exec(ctx context.Context, format string, args ...any) error {
	_, err := t.query(ctx, format, args...)
	return err
}

// holds evaluates a condition.
func (t *target) holds(ctx context.Context, condition string, args ...any) (bool, error) {
	rows, err := t.query(ctx, "SELECT "+condition, args...)
	return len(rows) == 1 && rows[0][0] == "t", err
}

func (t *target) exists() bool { return t.oid != "" }

// isEmpty looks for a row, if the user may.
func (t *target) isEmpty(ctx context.Context) (isEmpty, isKnown bool, err error) {
	if isKnown, err = t.holds(ctx, "pg_catalog.has_any_column_privilege(%s, 'SELECT')", t.oid); isKnown {
		isEmpty, err = t.holds(ctx, "NOT EXISTS (SELECT FROM %s)", t.table())
	}
	return isEmpty, isKnown && err == nil, err
}

// table is the table's name for a statement, and shown for a message.
func (t *target) table() string { return connect.Identifier(t.schema, t.name) }
func (t *target) shown() string { return t.shownIn(t.name) }

func (t *target) shownIn(name string) string {
	return sqlfront.QuoteIdentifier(t.schema) + "." + sqlfront.QuoteIdentifier(name)
}

// names lists some of the sink's columns for a statement.
func (t *target) names(columns []int) string {
	return join(columns, ", ", func(i int) string { return connect.Identifier(t.spec.Columns[i].Name) })
}

func (t *target) allColumns() []int { return lists.UpTo[int](len(t.spec.Columns)) }

// valueColumns lists those that are not in the key.
func (t *target) valueColumns() []int { return lists.Without(t.allColumns(), t.spec.Key) }

func (t *target) keyNames() []string {
	return lists.Map(t.spec.Key, func(i int) string { return t.spec.Columns[i].Name })
}

func (t *target) columnNames() []string {
	return lists.Map(t.spec.Columns, func(c format.Column) string { return c.Name })
}

func join[T any](items []T, separator string, write func(T) string) string {
	return strings.Join(lists.Map(items, write), separator)
}

package sink

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/sqlfront"
)

// check finds what would keep the sink from working, and gives the statement that mends it. It changes nothing.
func (t *target) check(ctx context.Context) error {
	checks := []func(context.Context) error{t.checkSession, t.checkProgress}
	if t.exists() {
		checks = append(checks, t.checkTable, t.checkColumns, t.checkIndex, t.checkKeyCollations)
	}
	for _, check := range checks {
		if err := check(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) checkSession(ctx context.Context) error {
	rows, err := t.query(ctx, `SELECT pg_catalog.current_setting('transaction_read_only'),
		pg_catalog.has_schema_privilege(%[1]s, 'USAGE'), pg_catalog.has_schema_privilege(%[1]s, 'CREATE')`, connect.Literal(t.schema))
	if err != nil {
		return err
	}
	schema := "SCHEMA " + sqlfront.QuoteIdentifier(t.schema)
	switch readOnly, mayUse, mayCreate := rows[0][0] == "on", rows[0][1] == "t", rows[0][2] == "t"; {
	case readOnly:
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "the session with PostgreSQL is read-only").
			WithHint("Connect to the primary, as a user without default_transaction_read_only.")
	case !mayUse:
		return t.errPrivilege("USAGE", schema)
	case !mayCreate && !t.exists():
		return t.errPrivilege("CREATE", schema).WithDetail("The sink has to create table %s.", t.shown())
	case !mayCreate && t.progressOID == "":
		progress := t.shownIn(progressTable)
		return t.errPrivilege("CREATE", schema).WithDetail("The sink keeps its position in table %s. Instead of that privilege it can have the table: "+
			"CREATE TABLE %[1]s (%s); %s", progress, progressColumns, t.grant(progressPrivileges, "TABLE "+progress))
	}
	return nil
}

func (t *target) grant(privileges, object string) string {
	return "GRANT " + privileges + " ON " + object + " TO " + sqlfront.QuoteIdentifier(t.user) + ";"
}

func (t *target) errPrivilege(privileges, object string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, `user "%s" of PostgreSQL lacks %s on %s`, t.user, privileges, object).
		WithHint("Run there: %s", t.grant(privileges, object))
}

func (t *target) checkProgress(ctx context.Context) error {
	if t.progressOID == "" {
		return nil
	}
	granted, err := t.holds(ctx, "pg_catalog.bool_and(pg_catalog.has_table_privilege(%s, p)) FROM pg_catalog.unnest('{%s}'::text[]) p", t.progressOID, progressPrivileges)
	if err != nil || granted {
		return err
	}
	return t.errPrivilege(progressPrivileges, "TABLE "+t.shownIn(progressTable)).WithDetail("Sinks keep their positions in that table.")
}

func (t *target) checkTable(ctx context.Context) error {
	rows, err := t.query(ctx, `SELECT relkind IN ('r', 'p'), relpersistence = 'p', pg_catalog.row_security_active(oid)
		FROM pg_catalog.pg_class WHERE oid = %s`, t.oid)
	switch {
	case err != nil:
		return err
	case len(rows) == 0 || rows[0][0] != "t":
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not a table", t.shown())
	case rows[0][1] != "t":
		return sqlerr.New(sqlerr.WrongObjectType, "table %s is unlogged, so a crash of PostgreSQL would lose its rows", t.shown()).
			WithHint("Run there: ALTER TABLE %s SET LOGGED;", t.shown())
	case rows[0][2] == "t":
		return sqlerr.New(sqlerr.InsufficientPrivilege, `row-level security applies to user "%s" in table %s`, t.user, t.shown()).
			WithHint("Connect as the table's owner, or run there: ALTER ROLE %s BYPASSRLS;", sqlfront.QuoteIdentifier(t.user))
	}
	return nil
}

func (t *target) checkColumns(ctx context.Context) error {
	filled, others, err := t.columns(ctx)
	if err != nil {
		return err
	}
	for i, c := range filled {
		switch name := t.spec.Columns[i].Name; {
		case c.name == "":
			return sqlerr.New(sqlerr.UndefinedColumn, `table %s has no column "%s"`, t.shown(), name).
				WithHint("Run there: ALTER TABLE %s ADD COLUMN %s %s;", t.shown(), sqlfront.QuoteIdentifier(name), typeName(t.spec.Columns[i].Type))
		case c.isGenerated:
			return sqlerr.New(sqlerr.GeneratedAlways, `column "%s" of table %s is generated`, name, t.shown()).
				WithHint("Run there: ALTER TABLE %s ALTER COLUMN %s DROP EXPRESSION;", t.shown(), sqlfront.QuoteIdentifier(name))
		}
	}
	for _, c := range others {
		if c.notNull && !c.hasDefault {
			return sqlerr.New(sqlerr.NotNullViolation, `column "%s" of table %s needs a value, and the sink has none for it`, c.name, t.shown()).
				WithHint("Give it a default, or run there: ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL;", t.shown(), sqlfront.QuoteIdentifier(c.name))
		}
	}
	if err := t.checkKeyTypes(filled); err != nil {
		return err
	}
	return t.checkPrivileges(ctx, filled)
}

func (t *target) checkPrivileges(ctx context.Context, filled []column) error {
	var lacking []string
	need := func(privilege string, columns []int) {
		if slices.ContainsFunc(columns, func(i int) bool { return !filled[i].granted[privilege] }) {
			lacking = append(lacking, privilege)
		}
	}
	if need("INSERT", t.allColumns()); len(t.spec.Key) > 0 {
		need("SELECT", t.allColumns())
		need("UPDATE", t.updatedColumns(filled))
	}
	if len(t.spec.Key) > 0 && t.spec.Relation.HasContents() {
		if granted, err := t.holds(ctx, "pg_catalog.has_table_privilege(%s, 'DELETE')", t.oid); err != nil {
			return err
		} else if !granted {
			lacking = append(lacking, "DELETE")
		}
	}
	if len(lacking) > 0 {
		return t.errPrivilege(strings.Join(lacking, ", "), "TABLE "+t.shown())
	}
	return nil
}

// indexedColumns has the numbers of the columns by which a row of pg_index is ordered.
const indexedColumns = "(indkey::int2[])[0:indnkeyatts - 1]"

// isKey is the condition that an array has the numbers of just the key's columns, in any order.
func (t *target) isKey(numbers string) string {
	return fmt.Sprintf(`(SELECT pg_catalog.bool_and((attnum = ANY (%s)) = (attname IN (%s))) FROM pg_catalog.pg_attribute WHERE attrelid = %s)`,
		numbers, join(t.keyNames(), ", ", connect.Literal), t.oid)
}

// checkIndex looks for one that ON CONFLICT can use.
func (t *target) checkIndex(ctx context.Context) error {
	if len(t.spec.Key) == 0 {
		return nil
	}
	found, err := t.holds(ctx, `EXISTS (SELECT FROM pg_catalog.pg_index
		WHERE indrelid = %s AND indisunique AND indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL AND %s)`,
		t.oid, t.isKey(indexedColumns))
	if err != nil || found {
		return err
	}
	key := join(t.keyNames(), ", ", sqlfront.QuoteIdentifier)
	return sqlerr.New(sqlerr.InvalidColumnReference, "table %s has no primary key or unique index on (%s)", t.shown(), key).
		WithHint("Run there: CREATE UNIQUE INDEX ON %s (%s);", t.shown(), key)
}

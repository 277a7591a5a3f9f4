package differential

import (
	"fmt"
	"strings"

	"aurora-sql/conformance/differential/script"
	"aurora-sql/internal/base/lists"
)

// The relations of a script, as c, and the name of one, with all temporary schemas alike.
const (
	ownRelations = ` pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname ~ '^(public|s[0-9]|pg_temp.*)$' `
	relationName = `SELECT regexp_replace(n.nspname, 'temp.*', 'temp'), c.relname, `
)

var catalogQueries = []struct{ subject, sql string }{
	{"relations", relationName + `relkind, relpersistence, relnatts, relchecks, obj_description(c.oid, 'pg_class') FROM` + ownRelations},
	{"columns", relationName + `attnum, attname, format_type(atttypid, atttypmod), attnotnull, attidentity, attgenerated, atthasdef,
		pg_get_expr(adbin, adrelid), col_description(c.oid, attnum) FROM` + ownRelations + `JOIN pg_attribute ON attrelid = c.oid
		LEFT JOIN pg_attrdef ON adrelid = c.oid AND adnum = attnum WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'v', 'm')`},
	{"constraints", relationName + `conname, contype, condeferrable, condeferred, convalidated, conkey, confkey, conindid::regclass,
		pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint') FROM` + ownRelations + `JOIN pg_constraint k ON conrelid = c.oid`},
	{"indexes", relationName + `indisunique, indisprimary, indimmediate, indkey, indoption, pg_get_indexdef(c.oid) FROM` + ownRelations + `JOIN pg_index ON indexrelid = c.oid`},
	{"sequences", relationName + `seqstart, seqincrement, refobjid::regclass, refobjsubid, deptype FROM` + ownRelations +
		`JOIN pg_sequence ON seqrelid = c.oid LEFT JOIN pg_depend ON objid = c.oid AND classid = 'pg_class'::regclass AND refobjsubid > 0`},
	{"standard columns", `SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type, udt_name, character_maximum_length,
		numeric_precision, numeric_scale, is_identity, identity_generation, generation_expression FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name NOT IN (SELECT matviewname FROM pg_matviews)`},
	{"standard keys", `SELECT table_name, constraint_name, column_name, ordinal_position, position_in_unique_constraint
		FROM information_schema.key_column_usage WHERE table_schema = 'public'`},
	{"enums", `SELECT enumtypid::regtype, array_agg(enumlabel::text ORDER BY enumsortorder) FROM pg_enum GROUP BY 1`},
}

// audit compares the catalogs, and the rows of every relation.
func (r *replay) audit() error {
	if r.session() == script.Aborted {
		return nil
	}
	for _, q := range catalogQueries {
		if fault := r.compareExactly(q.subject, strings.Join(strings.Fields(q.sql), " ")); fault != nil {
			return fault
		}
	}
	isIdle := r.session() == script.Idle
	if isIdle {
		r.must(r.postgres, refreshViews)
	}
	for _, relation := range r.catalog().Relations {
		var fault error
		switch sql := "SELECT * FROM " + relation.Name; {
		case relation.IsTable():
			fault = r.compareExactly("contents", sql)
		case isIdle || !relation.IsMaterialized():
			fault = r.both(script.Step{Kind: script.Write, SQL: sql})
		}
		if fault != nil {
			return fault
		}
	}
	return nil
}

// compareExactly shows only the rows that differ, and leaves a query out of the transcript unless some do.
func (r *replay) compareExactly(subject, sql string) error {
	got, want := r.subject.exec(sql), r.must(r.postgres, sql)
	if got.err == nil && got.hasRowsOf(want) {
		return nil
	}
	r.transcript = append(r.transcript, sql)
	if got.err != nil {
		return fmt.Errorf("the %s cannot be read\n%w", subject, got.err)
	}
	return fmt.Errorf("the %s differ\ngot %d rows, want %d\nonly ours has %v\nonly PostgreSQL has %v", subject, len(got.rows), len(want.rows),
		result{rows: lists.Without(got.rows, want.rows)}, result{rows: lists.Without(want.rows, got.rows)})
}

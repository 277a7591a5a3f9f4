package sink

import (
	"context"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Two keys have to be equal in the table just when they are equal here. Otherwise one row would overwrite another, and
// deleting either would delete both.

// checkKeyTypes refuses a column of the key whose type would merge keys, or split one.
func (t *target) checkKeyTypes(filled []column) error {
	for _, i := range t.spec.Key {
		c, ours := filled[i], t.spec.Columns[i].Type
		if !keepsEquality(ours, c.base) && (!c.isEnum || !ours.IsString()) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `key column "%s" of table %s has type %s, which does not tell values apart as %s does`, c.name, t.shown(), c.declared, ours).
				WithDetail("Rows with different keys could overwrite each other.").
				WithHint("Cast the key in a view, or run there: ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %[2]s::text::%[3]s;", t.shown(), sqlfront.QuoteIdentifier(c.name), typeName(ours))
		}
	}
	return nil
}

// keepsEquality reports whether their type either refuses a value of ours, or keeps it apart from the same others.
func keepsEquality(ours, theirs types.Type) bool {
	if ours.IsArray() && theirs.IsArray() {
		ours, theirs = ours.Element(), theirs.Element()
	}
	_, ourScale, isOursFixed := ours.Digits()
	_, theirScale, isTheirsFixed := theirs.Digits()
	switch {
	case ours == theirs:
		return true
	case theirs.Kind == types.Text || theirs.Kind == types.Varchar:
		return !ours.HasSpellings()
	case theirs.IsInteger():
		return ours.IsInteger() || ours.Kind == types.Numeric
	case isTheirsFixed:
		return (ours.IsInteger() || isOursFixed) && max(ourScale, 0) <= theirScale
	case theirs.Kind == types.Numeric:
		return ours.IsInteger() || ours.Kind == types.Numeric || ours.Layout() == types.Floats
	case theirs.Kind == types.Float8:
		return ours.Layout() == types.Floats || ours.Kind == types.Int2 || ours.Kind == types.Int4
	case ours.Kind != theirs.Kind:
		return ours.Kind == types.Date && theirs.IsTimestamp()
	case theirs.IsTimestamp() || theirs.Kind == types.Time:
		return fractionDigits(ours) <= fractionDigits(theirs)
	}
	return theirs.Mod() < 0 || theirs.Kind == types.Bpchar
}

func fractionDigits(t types.Type) int32 {
	const microseconds = 6
	if t.Mod() < 0 {
		return microseconds
	}
	return t.Mod()
}

// checkKeyCollations refuses a nondeterministic collation on a column of the key, or on its unique index.
func (t *target) checkKeyCollations(ctx context.Context) error {
	if len(t.spec.Key) == 0 {
		return nil
	}
	rows, err := t.query(ctx, `SELECT oid::pg_catalog.regcollation FROM pg_catalog.pg_collation WHERE NOT collisdeterministic AND oid IN (
		SELECT attcollation FROM pg_catalog.pg_attribute WHERE attrelid = %[1]s AND attname IN (%[2]s)
		UNION SELECT pg_catalog.unnest(indcollation::oid[]) FROM pg_catalog.pg_index WHERE indrelid = %[1]s AND indisunique AND indexprs IS NULL AND %[3]s)`,
		t.oid, join(t.keyNames(), ", ", connect.Literal), t.isKey(indexedColumns))
	if len(rows) == 0 {
		return err
	}
	return sqlerr.New(sqlerr.DatatypeMismatch, "the key of table %s has the nondeterministic collation %s", t.shown(), rows[0][0]).
		WithDetail("Rows with different keys could overwrite each other.").
		WithHint(`Give the key's columns and its index a deterministic collation, such as "default".`)
}

// updatedColumns lists those that an update sets. A column of the key is one if it can change and still be equal, as from 1.0 to 1.00.
func (t *target) updatedColumns(filled []column) []int {
	respelled := lists.Filter(t.spec.Key, func(i int) bool { return t.spec.Columns[i].Type.HasSpellings() && filled[i].base.HasSpellings() })
	return append(respelled, t.valueColumns()...)
}

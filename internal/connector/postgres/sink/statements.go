package sink

import (
	"fmt"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/postgres/connect"
)

// nullPattern says of each column of a key whether it is NULL. Rows of one pattern share a statement, because an index can
// serve = and IS NULL, but not IS NOT DISTINCT FROM.
type nullPattern string

const hasValue, isNull = '-', 'N'

func (p nullPattern) any() bool { return strings.ContainsRune(string(p), isNull) }

// statements writes the SQL of a sink that has a key. In it the table is called stored, and the rows of the parameters given.
type statements struct {
	*target
	filled []column // the table's column for each of the sink's
}

// given makes rows of the parameters, which are arrays of some columns. Column i of the sink is called ci.
func (s statements) given(columns []int) string {
	arrays := join(lists.UpTo[int](len(columns)), ", ", func(place int) string { return fmt.Sprintf("pg_catalog.unnest($%d)", place+1) })
	return fmt.Sprintf("ROWS FROM (%s) AS given (%s)", arrays, join(columns, ", ", func(i int) string { return fmt.Sprint("c", i) }))
}

func (s statements) name(i int) string { return connect.Identifier(s.filled[i].name) }

func (s statements) value(i int) string { return fmt.Sprintf("given.c%d::%s", i, s.filled[i].plain) }

func (s statements) sameKey(nulls nullPattern) string {
	return join(lists.UpTo[int](len(nulls)), " AND ", func(place int) string {
		i := s.spec.Key[place]
		if nulls[place] == isNull {
			return "stored." + s.name(i) + " IS NULL"
		}
		return "stored." + s.name(i) + " = " + s.value(i)
	})
}

// delete takes the columns of the key.
func (s statements) delete(nulls nullPattern) string {
	return fmt.Sprintf("DELETE FROM %s AS stored USING %s WHERE %s", s.table(), s.given(s.spec.Key), s.sameKey(nulls))
}

// upsert takes all the columns.
func (s statements) upsert(nulls nullPattern) string {
	all, values := s.allColumns(), s.updatedColumns(s.filled)
	insert := fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s", s.table(), s.names(all), join(all, ", ", s.value), s.given(all))
	if !nulls.any() {
		action := "NOTHING"
		if len(values) > 0 {
			action = "UPDATE SET " + join(values, ", ", func(i int) string { return s.name(i) + " = excluded." + s.name(i) })
		}
		return fmt.Sprintf("%s ON CONFLICT (%s) DO %s", insert, s.names(s.spec.Key), action)
	}
	// To an ordinary unique index one NULL is not another, so there would be no conflict.
	insert += fmt.Sprintf(" WHERE NOT EXISTS (SELECT FROM %s AS stored WHERE %s)", s.table(), s.sameKey(nulls))
	if len(values) == 0 {
		return insert
	}
	assignments := join(values, ", ", func(i int) string { return s.name(i) + " = " + s.value(i) })
	return fmt.Sprintf("WITH updated AS (UPDATE %s AS stored SET %s FROM %s WHERE %s) %s", s.table(), assignments, s.given(all), s.sameKey(nulls), insert)
}

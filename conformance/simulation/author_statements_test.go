package simulation

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
)

var (
	rowForms = []func(*author) string{(*author).insert, (*author).insert, (*author).insert, (*author).update, (*author).erase, (*author).draw}
	ddlForms = []func(*author) string{
		(*author).createTable, (*author).createStream, (*author).copyTable, (*author).createEnum, (*author).createSequence,
		(*author).createQuery, (*author).createQuery, (*author).createQuery, (*author).createIndex, (*author).createIndex,
		(*author).addColumn, (*author).addColumn, (*author).alterColumn, (*author).alterColumn, (*author).retype, (*author).retype,
		(*author).constrain, (*author).constrain, (*author).alterEnum, (*author).loseNotes,
		(*author).rename, (*author).swap, (*author).truncate, (*author).drop,
	}
)

func anyRows(a *author) string { return rowForms[a.dice.IntN(len(rowForms))](a) }

func anyStatement(a *author) string {
	if a.dice.IntN(3) == 0 {
		return anyRows(a)
	}
	return ddlForms[a.dice.IntN(len(ddlForms))](a)
}

func (a *author) insert() string {
	o := a.pick(tables + streams)
	cell := func(column string) string {
		switch column {
		case "id":
			return fmt.Sprint(a.dice.IntN(30))
		case "note": // each is written once, so that its traces can be looked for
			a.notes++
			return fmt.Sprintf("'NOTE%d.'", a.notes)
		case "ts":
			a.time += a.dice.IntN(3)
			return fmt.Sprint(a.time)
		}
		return a.oneOf(a.value(), a.value(), a.value(), a.value(), "DEFAULT")
	}
	names, rows := o.columns(), make([]string, 1+a.dice.IntN(5))
	for i := range rows {
		rows[i] = "(" + strings.Join(lists.Map(names, cell), ", ") + ")"
	}
	sql := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", o, strings.Join(names, ", "), strings.Join(rows, ", "))
	if o.kind() == tables {
		sql += a.oneOf("", " ON CONFLICT DO NOTHING", " ON CONFLICT DO NOTHING")
	}
	return sql
}

func (a *author) update() string {
	o := a.pick(tables)
	return fmt.Sprintf("UPDATE %s SET %s = %s WHERE k = %s", o, a.column(o), a.value(), a.value())
}

func (a *author) erase() string {
	o := a.pick(tables + streams + derived)
	return fmt.Sprintf("DELETE FROM %s WHERE %s = %s", o.stored(), a.oneOf(o.columns()...), a.value())
}

func (a *author) truncate() string {
	if o := a.pick(tables + streams + derived); o.kind() != tables {
		return "TRUNCATE " + o.stored()
	}
	return fmt.Sprint("TRUNCATE ", a.pick(tables), a.oneOf("", " RESTART IDENTITY"), " CASCADE")
}

func (a *author) draw() string {
	return fmt.Sprintf("SELECT nextval('%s') FROM generate_series(1, %d)", a.pick(sequences), 1+a.dice.IntN(40))
}

// createSequence gives each a range of its own.
func (a *author) createSequence() string {
	return fmt.Sprintf("CREATE SEQUENCE %s START %d000000", a.newName(sequences), a.names)
}

func (a *author) createEnum() string {
	return fmt.Sprintf("CREATE TYPE %s AS ENUM ('0', '1', '2', '3')", a.newName(enums))
}

func (a *author) alterEnum() string {
	return fmt.Sprintf("%s ADD VALUE '%s' BEFORE %s", a.pick(enums).alter(), a.newName("1"), a.value())
}

func (a *author) newColumn() string { return a.newName(columns) + " " + a.columnType() }

func (a *author) createTable() string {
	return fmt.Sprintf("CREATE %sTABLE %s (id int%s, k int, note text, %s, %s)",
		a.oneOf("", "", "", "TEMP "), a.newName(tables), a.oneOf("", " PRIMARY KEY", " PRIMARY KEY"), a.newColumn(), a.newColumn())
}

func (a *author) createStream() string {
	return fmt.Sprintf("CREATE STREAM %s (ts bigint, k int, note text, %s, %s) WITH (event_time = ts)", a.newName(streams), a.newColumn(), a.newColumn())
}

func (a *author) copyTable() string {
	o := a.pick(tables + streams)
	return fmt.Sprintf("CREATE %sTABLE %s (id) AS %s", a.oneOf("", "", "TEMP "), a.newName(tables), o.read())
}

// createQuery makes a view or a derived stream. Each has the column k, and one other of its input.
func (a *author) createQuery() string {
	kind := a.oneOf(materialized, materialized, derived, derived, views)
	from, texts := a.pick(tables+streams+materialized), []string{
		"SELECT k, max(%[1]s::text) AS %[1]s, count(*) AS n FROM %[2]s GROUP BY k",
		"SELECT k, %[1]s FROM %[2]s WHERE k > 0",
	}
	switch {
	case kind == derived:
		from, texts = a.pick(streams), []string{
			"SELECT k, %[1]s::text FROM %[2]s WHERE k > 0",
			"SELECT k, %[1]s FROM %[2]s ORDER BY ts",
			"SELECT k, max(%[1]s::text) AS %[1]s, count(*) AS n FROM %[2]s GROUP BY k WINDOW TUMBLE (SIZE 4)",
			"SELECT k, max(%[1]s::text) AS %[1]s, count(*) AS n FROM %[2]s GROUP BY k WINDOW SESSION (GAP 3)",
			"SELECT k, max(%[1]s::text) AS %[1]s, sum(ts) AS n FROM %[2]s GROUP BY k WINDOW TUMBLE (SIZE 2 ROWS)",
		}
	case kind == views:
		from = a.pick(tables + materialized)
	case a.dice.IntN(3) == 0:
		texts = []string{"SELECT k, x.%[1]s, count(*) AS n FROM %[2]s x JOIN " + a.pick(tables).String() + " y USING (k) GROUP BY 1, 2"}
	}
	column := a.column(from)
	if slices.Contains(from.columns(), "note") {
		column = a.oneOf(column, column, "note")
	}
	return fmt.Sprintf("CREATE %s %s AS ", keywords[kind], a.newName(kind)) + fmt.Sprintf(a.oneOf(texts...), column, from)
}

func (a *author) createIndex() string {
	o, unique := a.pick(tables+materialized), ""
	if o.kind() == tables { // a view would take the duplicates, and then fail its readers
		unique = a.oneOf("", "", "UNIQUE ")
	}
	column := a.oneOf(o.columns()...)
	keys := a.oneOf("(%s)", "(%s DESC, k)", "(%s) WHERE k > 0", "(k, (%s IS NULL))")
	return fmt.Sprintf("CREATE %sINDEX %s ON %s "+keys, unique, a.newName(indexes), o, column)
}

func (a *author) addColumn() string {
	o := a.pick(tables + streams)
	if o.kind() == tables && a.dice.IntN(4) == 0 { // a value that is drawn twice breaks its key
		return fmt.Sprintf("%s ADD %s bigint GENERATED ALWAYS AS IDENTITY UNIQUE", o.alter(), a.newName(identities))
	}
	return fmt.Sprintf("%s ADD %s%s", o.alter(), a.newColumn(), a.oneOf("", " DEFAULT "+a.value(), " NOT NULL DEFAULT "+a.value()))
}

func (a *author) alterColumn() string {
	o := a.pick(tables + streams)
	action := a.oneOf("DROP %s", "DROP %s CASCADE", "RENAME %s TO "+a.newName(columns), "ALTER %s SET NOT NULL", "ALTER %s SET DEFAULT "+a.value())
	return o.alter() + " " + fmt.Sprintf(action, a.column(o))
}

func (a *author) loseNotes() string {
	o := a.pick(tables + streams)
	if o.kind() == streams {
		return o.alter() + " DROP note CASCADE"
	}
	return a.oneOf(o.alter()+" DROP note CASCADE", o.alter()+" ALTER note TYPE varchar(20) USING lower(note)", fmt.Sprint("UPDATE ", o, " SET note = NULL"))
}

func (a *author) retype() string {
	o := a.pick(tables + streams)
	using := a.oneOf("", " USING %[1]s::text::%[2]s", " USING (3 - %[1]s::text::int)::text::%[2]s", " USING 3 - k")
	return o.alter() + fmt.Sprintf(" ALTER %[1]s DROP DEFAULT, ALTER %[1]s TYPE %[2]s"+using, a.column(o), a.columnType())
}

func (a *author) constrain() string {
	o := a.pick(tables + streams)
	add := o.alter() + " ADD CONSTRAINT " + a.newName(constraints)
	switch n := a.dice.IntN(6); {
	case n == 0:
		names := a.machine.must(fmt.Sprintf("SELECT conname FROM pg_constraint JOIN pg_class c ON conrelid = c.oid WHERE relname = '%s'", o.name))[0]
		return fmt.Sprint(o.alter(), a.oneOf(" DROP", " VALIDATE"), " CONSTRAINT ", a.oneOf(strings.Fields(names)...))
	case n == 1:
		return fmt.Sprintf("%s FOREIGN KEY (k) REFERENCES %s%s", add, a.pick(tables), a.oneOf("", " ON DELETE CASCADE", " INITIALLY DEFERRED", " NOT VALID"))
	case n == 2 || o.kind() == streams:
		return fmt.Sprintf("%s CHECK (%s::text <> %s OR k <> %s)%s", add, a.column(o), a.value(), a.value(), a.oneOf("", " NOT VALID"))
	}
	return add + a.oneOf(" PRIMARY KEY (id)", " UNIQUE (id, k) INITIALLY DEFERRED", " UNIQUE (id, "+a.column(o)+")")
}

const named = tables + streams + derived + materialized + views + sequences + enums + indexes

func (a *author) rename() string {
	o := a.pick(named)
	if o.kind() == indexes || a.dice.IntN(2) == 0 {
		return o.alter() + " RENAME TO " + a.newName(o.kind())
	}
	return o.alter() + " SET SCHEMA " + a.oneOf("public", "other")
}

func (a *author) swap() string {
	x := a.pick(tables + streams + materialized + views)
	y, spare := a.pick(x.kind()), &object{schema: x.schema, name: a.newName(x.kind())}
	a.isStuck = a.isStuck || x == y
	return fmt.Sprintf("%s RENAME TO %s; %s RENAME TO %s; %s RENAME TO %s", x.alter(), spare.name, y.alter(), x.name, spare.alter(), y.name)
}

func (a *author) drop() string {
	o := a.pick(named)
	return fmt.Sprint("DROP ", keywords[o.kind()], " ", o, a.oneOf("", " CASCADE"))
}

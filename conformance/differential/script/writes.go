package script

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
)

func (g *Generator) write() Step {
	if g.percent(8) {
		return g.writeTo(pick(g, g.catalog.Relations))
	}
	return g.writeTo(g.table())
}

func (g *Generator) writeTo(t *Relation) Step {
	on := func(draw func(*Relation) Step) func() Step { return func() Step { return draw(t) } }
	step := g.weighted([]option{
		{10, on(g.insert)}, {7, on(g.fill)}, {6, on(g.upsert)}, {2, on(g.insertSelect)}, {1, on(g.flood)},
		{13, on(g.update)}, {5, on(g.delete)}, {5, on(g.merge)}, {1, on(g.truncate)},
	})
	step.AnyError = step.AnyError || !t.IsTable()
	step.Orphans = g.session != Idle && g.catalog.mayHaveOrphans()
	return step
}

// targets are the columns to which an insert gives values.
func (g *Generator) targets(t *Relation) []Column {
	columns := lists.Filter(t.Columns, func(c Column) bool { return !c.Computed && (c.NotNull && !c.Draws || g.percent(80)) })
	if len(columns) == 0 || g.percent(2) {
		return t.Columns
	}
	return columns
}

// row gives values to some columns. Those of a foreign key mostly come from one row of the parent.
func (g *Generator) row(t *Relation, columns []Column) []string {
	offset := g.random.IntN(8)
	return lists.Map(columns, func(c Column) string {
		for _, key := range t.Constraints {
			if at := slices.Index(key.Columns, c.Name); at >= 0 && key.Kind == "f" && g.percent(98) {
				return fmt.Sprintf("(SELECT %s FROM %s ORDER BY %s OFFSET %d LIMIT 1)", key.Referenced[at], key.Parent, strings.Join(key.Referenced, ", "), offset)
			}
		}
		return g.literalOrNull(c)
	})
}

func (g *Generator) insertOf(t *Relation, rows int, clauses string) Step {
	columns := g.targets(t)
	values := several(rows, func() string { return "(" + strings.Join(g.row(t, columns), ", ") + ")" })
	step := write("INSERT INTO %s AS t (%s) VALUES %s%s", t.Name, names(columns), values, clauses)
	step.AnyRow = rows > 1 || t.defersKey() // such a key is checked along with the foreign keys
	return step
}

func (g *Generator) returning() string { return g.sometimes(30, " RETURNING *") }

func (g *Generator) insert(t *Relation) Step {
	return g.insertOf(t, pick(g, []int{1, 1, 2, 3}), g.returning())
}

// fill inserts enough rows for an index to pay.
func (g *Generator) fill(t *Relation) Step {
	if t.defersKey() || !t.IsTable() {
		return g.insert(t)
	}
	return g.insertOf(t, g.between(8, 25), " ON CONFLICT DO NOTHING")
}

// flood inserts more rows than a train holds, or a node of a B-tree.
func (g *Generator) flood(t *Relation) Step {
	if !g.floods || !t.IsTable() || t.defersKey() {
		return g.fill(t)
	}
	columns := lists.Filter(g.targets(t), func(c Column) bool { return !t.refersBy(c) && !strings.HasSuffix(c.Type, "]") })
	values := commas(columns, func(c Column) string {
		if g.familyOf(c.Type) == integers {
			return g.oneOf("n", "n", "n % 50")
		}
		return fmt.Sprintf("(ARRAY[%s]::%s[])[1 + n %% 7]", several(7, func() string { return g.literalOrNull(c) }), c.Type)
	})
	return write("INSERT INTO %s (%s) SELECT %s FROM generate_series(41, 1300) n ON CONFLICT DO NOTHING", t.Name, names(columns), values).overRows()
}

func (g *Generator) upsert(t *Relation) Step {
	// PostgreSQL refuses a deferrable arbiter only once a row has passed its other checks.
	if !t.IsTable() || len(t.Indexes) == 0 || t.defersKey() {
		return g.fill(t)
	}
	index := prefer(g, t.Indexes, func(i Index) bool { return i.Unique })
	target := "(" + names(index.Keys) + ")"
	if index.Predicate != "" {
		target += " WHERE " + index.Predicate
	} else if g.percent(15) {
		target = "ON CONSTRAINT " + g.constraintName(t, "p", "u")
	}
	c := g.assignable(t)
	action := fmt.Sprintf("UPDATE SET %s = %s%s", c.Name, g.oneOf("excluded."+c.Name, "excluded."+c.Name, g.ordinary(c), g.ordinary(c), "NULL"), g.sometimes(25, " WHERE t."+g.condition(c)))
	step := g.insertOf(t, g.between(1, 4), " ON CONFLICT "+target+" DO "+g.oneOf(action, action, "NOTHING")+g.returning())
	step.AnyError = !index.Unique || strings.HasPrefix(target, "ON")
	return step
}

func (g *Generator) insertSelect(t *Relation) Step {
	from, columns := g.table(), g.targets(t)
	values := commas(columns, func(c Column) string {
		if alike := lists.Filter(from.Columns, func(other Column) bool { return other.Type == c.Type }); len(alike) > 0 {
			return pick(g, alike).Name
		}
		return g.literal(c)
	})
	order := commas(from.Columns, func(c Column) string { return "f." + c.Name + "::text" })
	return write("INSERT INTO %s (%s) SELECT %s FROM %s f ORDER BY %s LIMIT %d", t.Name, names(columns), values, from.Name, order, g.between(1, 6)).overRows()
}

func (g *Generator) assignable(t *Relation) Column {
	return prefer(g, t.Columns, func(c Column) bool { return !c.Computed })
}

func (g *Generator) update(t *Relation) Step {
	c := g.assignable(t)
	value, constant := g.row(t, []Column{c})[0], true
	switch {
	case g.percent(15):
		value, constant = g.expression(c), false
	case g.familyOf(c.Type) == integers && g.percent(35):
		value, constant = c.Name+g.oneOf(" + 1", " - 1", " + 40"), false
	case t.IsTable() && !c.Draws && g.percent(8):
		value = "DEFAULT"
	}
	step := write("UPDATE %s SET %s = %s%s%s", t.Name, c.Name, value, g.sometimes(93, " WHERE "+g.rowsOf(t)), g.returning()).overRows()
	// A row that gets a constant can take the key of another only if that keeps it, unless the key is computed.
	step.Transient = !constant || !t.IsTable() || slices.ContainsFunc(t.Indexes, func(i Index) bool { return i.Unique && !i.Plain }) ||
		slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Computed && !c.Identity })
	return step
}

func (g *Generator) delete(t *Relation) Step {
	return write("DELETE FROM %s WHERE %s%s", t.Name, g.rowsOf(t), g.returning()).overRows()
}

// rowsOf is the condition of an update or a deletion.
func (g *Generator) rowsOf(t *Relation) string {
	s := g.search(t)
	if g.percent(15) {
		return s.rest[0].Name + " IN " + g.probes(s.rest[0], g.table())
	}
	return s.filter
}

func (g *Generator) truncate(t *Relation) Step {
	return write("TRUNCATE %s%s%s%s", t.Name, g.sometimes(20, ", "+g.table().Name), g.sometimes(40, " RESTART IDENTITY"), g.sometimes(50, " CASCADE"))
}

func (g *Generator) merge(t *Relation) Step {
	// Every column that would draw from a sequence is given a value, since the source's rows come in no particular order.
	columns := lists.Filter(t.Columns, func(c Column) bool { return !c.Computed || c.Identity })
	if !t.IsTable() || len(columns) == 0 {
		return g.insert(t)
	}
	source := several(g.between(1, 4), func() string {
		return "(" + commas(columns, func(c Column) string { return g.literalOrNull(c) + "::" + c.Type }) + ")"
	})
	key, c := pick(g, columns), prefer(g, columns, func(c Column) bool { return !c.Computed })
	clauses := g.sometimes(35, " WHEN MATCHED AND t."+g.condition(pick(g, columns))+g.oneOf(" THEN DELETE", " THEN DO NOTHING")) +
		g.sometimes(80, fmt.Sprintf(" WHEN MATCHED THEN UPDATE SET %s = s.%[1]s", c.Name))
	if clauses == "" || g.percent(70) {
		values := commas(columns, func(c Column) string { return "s." + c.Name })
		clauses += fmt.Sprintf(" WHEN NOT MATCHED THEN INSERT (%s) OVERRIDING SYSTEM VALUE VALUES (%s)", names(columns), values)
	}
	step := write("MERGE INTO %s t USING (VALUES %s) s (%s) ON t.%s = s.%[4]s%s", t.Name, source, names(columns), key.Name, clauses).overRows()
	step.Transient = true
	return step
}

package script

import (
	"fmt"
	"slices"

	"aurora-sql/internal/base/lists"
)

func (g *Generator) constraintAction(t *Relation) string {
	switch n := g.random.IntN(100); {
	case n < 55 || len(t.Constraints) == 0:
		return "ADD " + g.constraint(t)
	case n < 60 && len(t.Indexes) > 0:
		index := prefer(g, t.Indexes, func(i Index) bool { return i.Unique })
		return "ADD " + g.constraintLabel() + g.oneOf("UNIQUE", "PRIMARY KEY") + " USING INDEX " + unqualified(index.Name) + g.deferral()
	case n < 72:
		return "VALIDATE CONSTRAINT " + g.constraintName(t, "c", "f")
	case n < 80:
		return "ALTER CONSTRAINT " + g.constraintName(t, "f") + g.oneOf(" NOT DEFERRABLE", " DEFERRABLE", " DEFERRABLE INITIALLY DEFERRED")
	}
	return "DROP CONSTRAINT " + g.sometimes(20, "IF EXISTS ") + g.constraintName(t) + g.sometimes(40, " CASCADE")
}

func (g *Generator) constraintLabel() string {
	return g.sometimes(30, "CONSTRAINT "+g.newName("c")+" ")
}

func (g *Generator) constraint(t *Relation) string {
	label, notValid := g.constraintLabel(), g.sometimes(50, " NOT VALID")
	switch parent, key := g.parentKey(t); {
	case key != nil && g.percent(40):
		columns := lists.Map(key, func(k Column) Column {
			return prefer(g, t.Columns, func(c Column) bool { return g.areAlike(c, k) })
		})
		if len(lists.Union(nil, columns)) < len(columns) { // PostgreSQL takes such a key, but cannot carry out its actions
			return g.constraint(t)
		}
		draws := slices.ContainsFunc(columns, func(c Column) bool { return c.Draws })
		return label + "FOREIGN KEY (" + names(columns) + ")" + g.references(parent, key, !draws) + notValid
	case g.percent(45):
		return label + "CHECK (" + g.check(pick(g, t.Columns)) + g.sometimes(30, " OR "+g.condition(pick(g, t.Columns))) + ")" + notValid
	}
	kind := g.oneOf("UNIQUE", "UNIQUE", "UNIQUE", "UNIQUE NULLS NOT DISTINCT", "PRIMARY KEY")
	return label + kind + " (" + names(some(g, t.Columns, 3)) + ")" + g.sometimes(10, " INCLUDE ("+pick(g, t.Columns).Name+")") + g.deferral()
}

// check is a condition that most rows pass.
func (g *Generator) check(c Column) string {
	return g.oneOf(c.Name, g.expression(c)) + g.oneOf(" <> "+g.literal(c), " NOT IN ("+g.literal(c)+", "+g.literal(c)+")")
}

func (g *Generator) deferral() string {
	return g.sometimes(25, " DEFERRABLE", " DEFERRABLE INITIALLY DEFERRED")
}

// parentKey draws a key to which a table might refer, or none.
func (g *Generator) parentKey(t *Relation) (*Relation, []Column) {
	if len(g.catalog.tables()) == 0 {
		return nil, nil
	}
	parent := prefer(g, g.catalog.tables(), func(p *Relation) bool { return p.Temporary == t.Temporary })
	keys := lists.Filter(parent.Indexes, func(i Index) bool { return i.Unique && i.Plain })
	if len(keys) == 0 || parent.Temporary && g.onCommit == emptyOnCommit {
		return nil, nil
	}
	return parent, prefer(g, keys, func(i Index) bool { return !i.Deferrable }).Keys
}

func (g *Generator) references(parent *Relation, key []Column, mayDefault bool) string {
	actions := []string{"CASCADE", "CASCADE", "SET NULL", "RESTRICT", "NO ACTION"}
	if mayDefault {
		actions = append(actions, "SET DEFAULT")
	}
	return " REFERENCES " + parent.Name + g.sometimes(85, " ("+names(key)+")") + g.sometimes(15, " MATCH FULL") +
		g.sometimes(70, " ON DELETE "+pick(g, actions)) + g.sometimes(60, " ON UPDATE "+pick(g, actions)) + g.deferral()
}

func (g *Generator) createIndex() Step {
	r := prefer(g, g.catalog.Relations, func(r *Relation) bool { return r.Kind != "v" })
	keys := commas(some(g, r.Columns, 3), func(c Column) string {
		key := c.Name
		if g.percent(20) {
			key = "(" + g.expression(c) + ")"
		}
		return key + g.sometimes(30, " DESC") + g.sometimes(20, " NULLS FIRST", " NULLS LAST")
	})
	unique, nulls := "", ""
	if !r.IsMaterialized() && g.percent(25) { // a view that repeats a key fails its readers here, and its refresh there
		unique, nulls = "UNIQUE ", g.sometimes(20, " NULLS NOT DISTINCT")
	}
	name := g.sometimes(30, g.sometimes(20, "IF NOT EXISTS ")+g.newName("i")+" ")
	include := g.sometimes(8, " INCLUDE ("+pick(g, r.Columns).Name+")")
	predicate := g.sometimes(25, " WHERE "+g.condition(pick(g, r.Columns)))
	return define("CREATE %sINDEX %sON %s (%s)%s", unique, name, r.Name, keys, fmt.Sprint(include, nulls, predicate))
}

func (g *Generator) dropIndex() Step {
	return define("DROP INDEX %s%s", g.indexName(), g.sometimes(30, " CASCADE"))
}

package script

import (
	"fmt"
	"slices"

	"aurora-sql/internal/base/lists"
)

func (g *Generator) createView() Step {
	// Only a materialized view reads another, so that a plain view always shows the writes of its transaction.
	materialized := g.percent(55)
	inputs := lists.Filter(g.catalog.Relations, func(r *Relation) bool { return materialized && !r.Temporary || !materialized && !r.IsMaterialized() })
	if len(inputs) == 0 {
		return g.createTable()
	}
	name, query := g.newQualifiedName("v"), g.viewQuery(pick(g, inputs), pick(g, inputs))
	if old := prefer(g, g.catalog.Relations, func(r *Relation) bool { return r.Kind == "v" }); !materialized && old.Kind == "v" && g.percent(30) {
		return g.replaceView(old)
	}
	if !materialized {
		option := g.sometimes(15, " WITH CHECK OPTION")
		step := define("CREATE VIEW %s AS %s%s", name, query, option)
		step.AnyError = option != ""
		return step
	}
	step := define("CREATE MATERIALIZED VIEW %s AS %s", name, query)
	step.Refresh = true
	return step
}

func (g *Generator) replaceView(view *Relation) Step {
	t := prefer(g, g.catalog.tables(), func(t *Relation) bool {
		return !slices.ContainsFunc(view.Columns, func(c Column) bool { return !t.has(c.Name) })
	})
	step := define("CREATE OR REPLACE VIEW %s AS SELECT %s FROM %s WHERE %s", view.Name, g.oneOf("*", names(view.Columns)), t.Name, g.condition(pick(g, t.Columns)))
	step.AnyError = true
	return step
}

func (g *Generator) viewQuery(r, other *Relation) string {
	c, filter := pick(g, r.Columns), g.sometimes(40, " WHERE "+g.condition(pick(g, r.Columns)))
	switch n := g.random.IntN(100); {
	case n < 25:
		return "SELECT * FROM " + r.Name + filter
	case n < 55 || g.floods && (n >= 80 || c.Type == "interval"): // a join might have a million rows
		return fmt.Sprintf("SELECT %s%s FROM %s%s", names(some(g, r.Columns, 4)), g.sometimes(40, ", "+g.expression(c)+" AS v"), r.Name, filter)
	case n < 80 && c.Type != "interval": // which of two equal intervals stands for the group is open
		return fmt.Sprintf("SELECT %s, count(*) AS n FROM %s%s GROUP BY 1", c.Name, r.Name, filter)
	}
	match := prefer(g, other.Columns, func(o Column) bool { return o.Type == c.Type })
	return fmt.Sprintf("SELECT l.%s AS a, r.%s AS b FROM %s l %sJOIN %s r ON l.%s = r.%s",
		pick(g, r.Columns).Name, pick(g, other.Columns).Name, r.Name, g.sometimes(40, "LEFT "), other.Name, c.Name, match.Name)
}

func (g *Generator) rename() Step {
	r, t := pick(g, g.catalog.Relations), g.table()
	kind := g.oneOf(r.keyword(), r.keyword(), "TABLE")
	return define("ALTER %s", g.oneOf(
		fmt.Sprintf("%s %s RENAME TO %s", kind, r.Name, g.newName("t")),
		fmt.Sprintf("%s %s SET SCHEMA %s", kind, r.Name, g.schema()),
		fmt.Sprintf("%s %s RENAME %s TO %s", kind, r.Name, pick(g, r.Columns).Name, g.newColumnName(r)),
		fmt.Sprintf("TABLE %s RENAME COLUMN %s TO %s", t.Name, pick(g, t.Columns).Name, g.newColumnName(t)),
		fmt.Sprintf("TABLE %s RENAME CONSTRAINT %s TO %s", t.Name, g.constraintName(t), g.newName("c")),
		fmt.Sprintf("INDEX %s RENAME TO %s", g.indexName(), g.newName("i")),
		g.oneOf(
			fmt.Sprintf("SEQUENCE %s RENAME TO %s", g.sequenceName(), g.newName("q")),
			fmt.Sprintf("TYPE %s RENAME TO %s", g.enum().Name, g.newEnumName()),
			fmt.Sprintf("TYPE %s SET SCHEMA %s", g.enum().Name, g.schema()),
			fmt.Sprintf("SCHEMA %s RENAME TO s%d", g.ownSchema(), g.between(1, 3)),
		),
	))
}

func (g *Generator) ownSchema() string {
	return g.oneOf(append(lists.Without(g.catalog.Schemas, []string{"public"}), "s3")...)
}

func (g *Generator) drop() Step {
	r, cascade := pick(g, g.catalog.Relations), g.sometimes(55, " CASCADE")
	switch n := g.random.IntN(100); {
	case n < 25:
		return g.dropIndex()
	case n < 45:
		return define("DROP %s%s", g.oneOf("TYPE "+g.enum().Name, "SEQUENCE "+g.sequenceName(), "SCHEMA "+g.ownSchema()), cascade)
	}
	return define("DROP %s %s%s%s%s", r.keyword(), g.sometimes(20, "IF EXISTS "), r.Name, g.sometimes(15, ", "+pick(g, g.catalog.Relations).Name), cascade)
}

func (g *Generator) defineEnum() Step {
	e := g.enum()
	label := prefer(g, []string{"a", "b", "c", "n", "o", "x", "Y", "zz"}, func(label string) bool { return !slices.Contains(e.Labels, label) })
	switch n := g.random.IntN(100); {
	case n < 20 || len(g.catalog.Enums) == 0:
		return define("CREATE TYPE %s AS ENUM ('z', 'b', 'm')", g.sometimes(40, g.schema()+".")+g.newEnumName())
	case n < 50:
		return define("ALTER TYPE %s RENAME VALUE '%s' TO '%s'", e.Name, pick(g, e.Labels), label)
	}
	return define("ALTER TYPE %s ADD VALUE '%s'%s", e.Name, label, g.sometimes(70, g.oneOf(" BEFORE '", " AFTER '")+pick(g, e.Labels)+"'"))
}

func (g *Generator) defineOther() Step {
	t := g.table()
	c := pick(g, t.Columns)
	return define("%s", g.oneOf(
		fmt.Sprintf("CREATE SCHEMA %ss%d", g.sometimes(30, "IF NOT EXISTS "), g.between(1, 3)),
		fmt.Sprintf("CREATE SEQUENCE %s%s", g.newQualifiedName("q"), g.sometimes(60, " OWNED BY "+t.Name+"."+c.Name)),
		fmt.Sprintf("ALTER SEQUENCE %s %s", g.sequenceName(), g.oneOf("RESTART WITH 30", "INCREMENT 3", "OWNED BY NONE", "AS smallint")),
		fmt.Sprintf("COMMENT ON COLUMN %s.%s IS 'of a column'", t.Name, c.Name),
		fmt.Sprintf("COMMENT ON %s IS 'remark'", g.oneOf("TABLE "+t.Name, "INDEX "+g.indexName(), "CONSTRAINT "+g.constraintName(t)+" ON "+t.Name)),
	))
}

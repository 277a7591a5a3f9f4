package script

import (
	"fmt"
	"slices"
	"strings"
)

var columnNames = []string{"a", "b", "c", "d", "e", "f", "g", "h", "k", `"Odd one"`, `"order"`}

// newName is seldom taken. A long one makes the names that are derived from it collide.
func (g *Generator) newName(prefix string) string {
	if g.percent(6) {
		return g.oneOf(`"Mixed Case"`, `"user"`, "t1_pkey", "t2_a_seq", strings.Repeat("long", 15))
	}
	return fmt.Sprint(prefix, g.between(1, 20))
}

// newEnumName is never that of an index, with which only PostgreSQL lets a type share its name.
func (g *Generator) newEnumName() string { return g.oneOf("e1", "e2", "e3", `"Mood"`) }

func (g *Generator) schema() string {
	return g.oneOf(append([]string{"public"}, g.catalog.Schemas...)...)
}

func (g *Generator) newQualifiedName(prefix string) string {
	return g.sometimes(40, g.schema()+".") + g.newName(prefix)
}

func (g *Generator) newColumnName(r *Relation) string {
	return prefer(g, columnNames, func(name string) bool { return !r.has(name) })
}

// constraintName is that of a constraint of one of some kinds, if the table has any.
func (g *Generator) constraintName(t *Relation, kinds ...string) string {
	if len(t.Constraints) == 0 {
		return "missing"
	}
	return prefer(g, t.Constraints, func(c Constraint) bool { return len(kinds) == 0 || slices.Contains(kinds, c.Kind) }).Name
}

func (g *Generator) indexName() string {
	if r := prefer(g, g.catalog.Relations, func(r *Relation) bool { return len(r.Indexes) > 0 }); len(r.Indexes) > 0 {
		return pick(g, r.Indexes).Name
	}
	return "missing"
}

func (g *Generator) sequenceName() string {
	if len(g.catalog.Sequences) == 0 {
		return "missing"
	}
	return pick(g, g.catalog.Sequences)
}

func (g *Generator) enum() Enum {
	if len(g.catalog.Enums) == 0 {
		return Enum{"missing", []string{"a"}}
	}
	return pick(g, g.catalog.Enums)
}

func unqualified(name string) string { return name[strings.LastIndex(name, ".")+1:] }

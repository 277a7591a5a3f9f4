package script

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
)

// search is a condition that an index can serve.
type search struct {
	filter string
	// equal fixes the first keys and implies the index's predicate. The index gives its rows in the order of rest.
	equal string
	rest  []Column
}

func (g *Generator) search(r *Relation) search {
	index := Index{Keys: some(g, r.Columns, 2)}
	if len(r.Indexes) > 0 && g.percent(92) {
		index = pick(g, r.Indexes)
	}
	fixed := g.random.IntN(len(index.Keys))
	if g.percent(50) {
		fixed = 0
	}
	tests := lists.Map(index.Keys[:fixed], g.equality)
	if index.Predicate != "" && g.percent(85) {
		tests = append(tests, index.Predicate)
	}
	s := search{equal: strings.Join(tests, " AND "), rest: index.Keys[fixed:]}
	s.filter = strings.Join(append(tests, g.test(s.rest)), " AND ") + g.sometimes(12, " AND "+g.condition(pick(g, r.Columns)))
	return s
}

func (g *Generator) equality(key Column) string {
	switch n := g.random.IntN(100); {
	case n < 15:
		return key.Name + " IS NULL"
	case n < 55:
		return key.Name + " IN (" + several(g.between(2, 8), func() string { return g.bound(key) }) + ")"
	case n < 62:
		return fmt.Sprintf("%s = ANY (ARRAY[%s]::%s[])", key.Name, several(g.between(1, 5), func() string { return g.literalOrNull(key) }), key.Type)
	}
	return key.Name + " = " + g.bound(key)
}

// test restricts the first of some keys.
func (g *Generator) test(keys []Column) string {
	key, operator := keys[0], g.oneOf(" < ", " <= ", " > ", " >= ")
	switch n := g.random.IntN(100); {
	case n < 35 || strings.HasSuffix(key.Type, "]"):
		return key.Name + g.oneOf(" = "+g.bound(key), " IS NULL", operator+g.bound(key))
	case n < 55:
		return g.equality(key)
	case n < 68:
		return key.Name + " BETWEEN " + g.bound(key) + " AND " + g.bound(key)
	case n < 74:
		return g.bound(key) + operator + key.Name
	case n < 80:
		return "(" + g.test(keys) + " OR " + g.test(keys) + ")"
	case n < 85:
		return fmt.Sprintf("%s%s(SELECT %s::%s)", key.Name, operator, g.literalOrNull(key), key.Type)
	case n < 93 && len(keys) > 1:
		return "(" + names(keys[:2]) + ")" + operator + "(" + commas(keys[:2], g.bound) + ")"
	case key.Type == "text" || key.Type == "character varying":
		return key.Name + " LIKE " + g.oneOf("'a%'", "'ab%'", "'b_'", "'B1%'", `'a\%'`)
	}
	return g.test(keys) + " AND " + key.Name + g.oneOf(operator+g.bound(key), " IS NOT NULL")
}

// probes is a subquery whose values can be looked up by a key.
func (g *Generator) probes(key Column, from *Relation) string {
	c := prefer(g, from.Columns, func(c Column) bool { return g.areAlike(c, key) })
	return fmt.Sprintf("(SELECT %s AS probe FROM %s WHERE %s)", c.Name, from.Name, g.search(from).filter)
}

func (g *Generator) read() Step {
	// A materialized view does not show the writes of an open transaction.
	visible := lists.Filter(g.catalog.Relations, func(r *Relation) bool { return g.session == Idle || !r.IsMaterialized() })
	r := pick(g, visible)
	if g.percent(75) {
		r = prefer(g, visible, func(r *Relation) bool { return len(r.Indexes) > 0 })
	}
	return g.readOf(r, visible)
}

// readOf reads a relation, perhaps joined to one of some others.
func (g *Generator) readOf(r *Relation, others []*Relation) Step {
	s, step := g.search(r), Step{Kind: Read, Refresh: r.IsMaterialized()}
	key, from := s.rest[0], " FROM "+r.Name
	if filter := g.oneOf(s.equal, s.filter); filter != "" {
		from += " WHERE " + filter
	}
	switch n := g.random.IntN(100); {
	case n < 25:
		// Only the keys are selected, so it does not matter which of the rows that tie are returned.
		keys := lists.Filter(s.rest[:g.between(1, len(s.rest))], func(c Column) bool { return c.Type != "interval" })
		if len(keys) == 0 {
			break
		}
		direction := g.sometimes(50, " DESC")
		order := commas(keys, func(c Column) string {
			return c.Name + g.oneOf(direction, direction, direction, " DESC") + g.sometimes(20, " NULLS FIRST", " NULLS LAST")
		})
		step.SQL, step.Ordered = fmt.Sprintf("SELECT %s%s ORDER BY %s LIMIT %d%s", names(keys), from, order, g.between(1, 6), g.sometimes(15, " OFFSET 2")), true
	case n < 37 && !slices.Contains([]string{"boolean", "uuid", "bytea", "jsonb", "interval"}, key.Type):
		step.SQL = "SELECT " + fmt.Sprintf(g.oneOf("min(%s)", "max(%s)", "min(%s), max(%[1]s)"), key.Name) + from
	case n < 47:
		other := pick(g, others)
		shape := "SELECT %s FROM %s WHERE %s IN %s"
		if !g.floods && g.percent(50) {
			shape = "SELECT %s, probe FROM %[4]s o JOIN %[2]s ON %[3]s = probe"
		}
		step.SQL = fmt.Sprintf(shape, names(r.Columns), r.Name, key.Name, g.probes(key, other))
		step.Refresh = step.Refresh || other.IsMaterialized()
	}
	if step.SQL == "" {
		step.SQL = fmt.Sprintf("SELECT %s FROM %s WHERE %s", g.oneOf(names(r.Columns), names(r.Columns), "count(*)"), r.Name, s.filter)
	}
	return step
}

package differential

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
)

// In a template, @ and the letter of a kind stand for an expression of that kind, and @= for one of the
// kind that is wanted. No expression can fail, since plans may differ in which rows they evaluate.
var templates = map[kind][]string{
	integer: {"(@i % 3)", "(@i / 2)", "(@i % 100 - @i % 100)", "length(@s)", "@p::int", "(@b % 5)::int", "(@i % 50 / nullif(@i % 4, 0))"},
	bigint:  {"(@i::bigint + @i)", "(@i::bigint * @i)", "(@b / 3)", "(@b % 4)"},
	numeric: {"(@n + @n)", "(@n * @i)", "round(@n, 1)", "@b::numeric", "(- @n)"},
	float:   {"(@f + @f)", "(@f * 0.5)", "(@i % 100)::float8", "abs(@f)", "floor(@f)"},
	text:    {"(@s || @s)", "upper(@s)", "left(@s, 1)", "@i::text", "concat(@s, @i)"},
	boolean: {
		"(@i <> @i)", "(@i <= @i)", "(@i > 0)", "(@i = @i)", "(@i < @b)", "(@b >= @n)", "(@n <> @n)", "(@f > @f)", "(@s <= @s)", "(@s LIKE 'a%')",
		"(@i IS NOT NULL)", "(@s IS NULL)", "(@i IS DISTINCT FROM @i)", "(@i IN (1, 2, @i))", "(@i NOT IN (0, @i))", "(@i BETWEEN 1 AND @i)",
		"(@p OR @p)", "(@p OR @p)", "(@p AND @p)", "(NOT @p)", "(@p IS NOT FALSE)", "((@i, @s) < (@i, @s))",
	},
}

var templatesOfAnyKind = []string{"coalesce(@=, @=)", "CASE WHEN @p THEN @= ELSE @= END", "CASE @i WHEN 1 THEN @= END", "nullif(@=, @=)", "greatest(@=, @=)"}

// scope is what an expression may use.
type scope struct {
	columns []column
	// subquery makes a subquery of a kind, or is nil where none may stand.
	subquery func(generator, kind) string
}

func ofKind(columns []column, k kind) []column {
	return filtered(columns, func(c column) bool { return c.kind == k })
}

func (g generator) constant(k kind) string {
	return "(" + randomValue(g.dice, k) + ")::" + typeNames[k]
}

func (g generator) expression(k kind, in scope, depth int) string {
	g = g.part("expression")
	columns := ofKind(in.columns, k)
	switch roll := g.below(100); {
	case roll >= 70 && in.subquery != nil:
		return in.subquery(g, k)
	case roll < 90 && len(columns) > 0 && (depth <= 0 || roll < 40 && k != boolean):
		return oneOf(g.dice, columns...).sql
	case depth < 0 || depth == 0 && (k == integer || roll >= 70):
		return g.constant(k)
	case g.percent(20):
		return g.fill(oneOf(g.dice, templatesOfAnyKind...), k, in, depth-1)
	}
	if times := ofKind(in.columns, moment); k == integer && len(times) > 0 && g.percent(20) {
		return "(" + g.number(oneOf(g.dice, times...).sql) + " % 7)::int"
	}
	return g.fill(oneOf(g.dice, templates[k]...), k, in, depth-1)
}

func (g generator) fill(template string, wanted kind, in scope, depth int) string {
	pieces := strings.Split(template, "@")
	for i, piece := range pieces[1:] {
		k := kind(piece[0])
		if k == '=' {
			k = wanted
		}
		if g.percent(70) {
			in.subquery = nil
		}
		pieces[i+1] = g.expression(k, in, depth) + piece[1:]
	}
	return strings.Join(pieces, "")
}

func (g generator) predicate(in scope) string { return g.expression(boolean, in, 1+g.below(2)) }

// values is a select list: mostly columns, and some expressions.
func (g generator) values(in scope) []column {
	return repeated(g.between(1, 4), func() column {
		g := g.part("value")
		if !g.percent(40) {
			return oneOf(g.dice, in.columns...)
		}
		k := oneOf(g.dice, valueKinds...)
		return column{g.expression(k, in, 2), k}
	})
}

// key is something to group, join or sort by. It is never a constant, which would mean a position.
func (g generator) key(columns []column) column {
	g = g.part("key")
	if integers := ofKind(columns, integer); len(integers) > 0 && !g.percent(50) {
		return column{fmt.Sprintf(oneOf(g.dice, "%s", "%s", "(%s %% 2)"), oneOf(g.dice, integers...).sql), integer}
	}
	return oneOf(g.dice, columns...)
}

func (g generator) keys(columns []column, least, most int) []column {
	return slices.Compact(repeated(g.between(least, most), func() column { return g.key(columns) }))
}

func (g generator) sortedBy(columns []column) string {
	return list(lists.Map(columns, func(c column) string {
		return c.sql + oneOf(g.dice, "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
	})...)
}

// totalOrder leaves ties only between rows that are equal.
func (g generator) totalOrder(columns []column) string {
	g = g.part("order")
	return g.sortedBy(shuffled(g.dice, columns))
}

package script

import (
	"fmt"
	"slices"
	"strings"
)

// domain is how many ordinary values a type has. It is small, so that keys collide and conditions find rows.
const domain = 40

// family is a set of types that can be compared with one another.
type family struct {
	types []string // as format_type names them
	sized []string // the same with modifiers
	value func(n int) string
	// rare are values that can be stored, and bounds are constants that are only compared with.
	rare, bounds []string
	// expressions are immutable, have the type of their operand, and fail on no value.
	expressions []string
}

func printed(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n) }
}

var numberBounds = []string{
	"2.5", "7.0", "-0.5", "3::int2", "9::int8", "4.5::float8", "6::float4", "0.1", "0.1::float8", "40000", "-3000000000", "1e30",
	"'NaN'::float8", "'NaN'::numeric", "'Infinity'::float8", "'-Infinity'::numeric", "9223372036854775807",
}

var timeBounds = []string{
	"date '2024-03-10'", "timestamp '2024-03-10 02:30'", "timestamp '2024-03-09 00:00'", "timestamptz '2024-03-11 00:00+00'",
	"timestamptz '2024-03-12 00:00'", "date 'infinity'", "timestamp '-infinity'", "date '2024-03-08' + interval '36 hours'",
}

var (
	integers = &family{
		types: []string{"integer", "integer", "bigint", "smallint"}, value: func(n int) string { return fmt.Sprint(n - 3) },
		bounds: numberBounds, expressions: []string{"(%s / '3')", "abs(%s)", "(- %s)", "(%s %% '5')", "coalesce(%s, '0')"},
	}
	fractions = &family{
		types: []string{"numeric", "double precision", "real"}, sized: []string{"numeric(6,2)", "numeric(4,0)"},
		value: func(n int) string { return fmt.Sprint(float64(n-4) / 2) }, rare: []string{"NaN", "NaN", "Infinity", "-Infinity", "1.0", "0.1"},
		bounds: numberBounds, expressions: []string{"abs(%s)", "(- %s)", "nullif(%s, '1')"},
	}
	texts = &family{
		types: []string{"text", "text", "character varying"}, sized: []string{"varchar(3)", "varchar(8)", "char(3)"},
		value: func(n int) string { return []string{"a", "ab", "B", "b"}[n%4] + fmt.Sprint(n/4) }, rare: []string{"", "a", "A1", "a1 ", "é", "12", "a%", "abcde"},
		bounds:      []string{"'ab'::text", "'b'::varchar", "'a1'::char(3)", "'a1 '::text", "'B'::name"},
		expressions: []string{"lower(%s)", "upper(%s)", "left(%s, 1)", "coalesce(%s, '')"},
	}
	times = &family{
		types: []string{"date", "timestamp without time zone", "timestamp with time zone"}, sized: []string{"timestamp(0)"},
		value: func(n int) string { return fmt.Sprintf("2024-03-%02d %02d:00", 1+n/2, n%2*12) }, rare: []string{"infinity", "-infinity", "1999-12-31 23:59:59.5"},
		bounds: timeBounds,
	}
	others = []*family{
		{types: []string{"boolean"}, value: func(n int) string { return fmt.Sprint(n%3 == 0) }, expressions: []string{"(NOT %s)"}},
		{types: []string{"uuid"}, value: printed("%02d000000-0000-0000-0000-000000000000")},
		{types: []string{"interval"}, value: printed("%d hours"), rare: []string{"1 day", "-1 mon", "-30 days"}},
		{types: []string{"inet"}, value: printed("10.0.%d.1"), rare: []string{"10.0.1.1/16", "::1", "10.0.0.0/8"}},
		{types: []string{"bytea"}, value: printed(`\x%02d`), rare: []string{"", `\x0000`, `\xff`}},
		{types: []string{"integer[]"}, value: printed("{%d}"), rare: []string{"{}", "{1,NULL}", "{1,2}"}},
		{types: []string{"jsonb"}, value: printed(`{"k": %d}`), rare: []string{"null", "[1]", "2"}},
	}
)

func (g *Generator) familyOf(typ string) *family {
	for _, f := range append([]*family{integers, fractions, texts, times}, others...) {
		if slices.Contains(f.types, typ) {
			return f
		}
	}
	for _, e := range g.catalog.Enums {
		if e.Name == typ {
			return &family{types: []string{typ}, value: func(n int) string { return e.Labels[n%len(e.Labels)] }}
		}
	}
	return texts // char(n), or a type that an expression has made
}

func (g *Generator) areAlike(a, b Column) bool {
	isNumber := func(c Column) bool { return g.familyOf(c.Type) == integers || g.familyOf(c.Type) == fractions }
	return a.Type == b.Type || g.familyOf(a.Type) == g.familyOf(b.Type) || isNumber(a) && isNumber(b)
}

// anyType draws a type, as it is declared and as the catalog will name it.
func (g *Generator) anyType() (declared, typ string) {
	if len(g.catalog.Enums) > 0 && g.percent(8) {
		return g.typeIn(g.familyOf(pick(g, g.catalog.Enums).Name))
	}
	return g.typeIn(pick(g, []*family{integers, integers, integers, fractions, texts, texts, times, pick(g, others)}))
}

func (g *Generator) typeIn(f *family) (declared, typ string) {
	if len(f.sized) > 0 && g.percent(25) {
		return pick(g, f.sized), f.types[0]
	}
	typ = pick(g, f.types)
	return typ, typ
}

// literal is a value for a column, with no type of its own.
func (g *Generator) literal(c Column) string {
	f := g.familyOf(c.Type)
	if len(f.rare) > 0 && g.percent(6) {
		return "'" + pick(g, f.rare) + "'"
	}
	return g.ordinary(c)
}

// ordinary is a literal that fits the column whatever its modifier is.
func (g *Generator) ordinary(c Column) string {
	return "'" + g.familyOf(c.Type).value(g.random.IntN(domain)) + "'"
}

func (g *Generator) literalOrNull(c Column) string {
	if !c.NotNull && g.percent(12) || g.random.IntN(300) == 0 {
		return "NULL"
	}
	return g.literal(c)
}

// bound is a constant to compare a column with, often of another type.
func (g *Generator) bound(c Column) string {
	switch f := g.familyOf(c.Type); {
	case len(f.bounds) > 0 && g.percent(30):
		return pick(g, f.bounds)
	case g.percent(2):
		return "NULL"
	}
	return g.literal(c)
}

// expression is a function of a column, or the column itself if its type has none.
func (g *Generator) expression(c Column) string {
	if f := g.familyOf(c.Type); len(f.expressions) > 0 {
		return fmt.Sprintf(pick(g, f.expressions), c.Name)
	}
	return c.Name
}

// condition is an immutable test of a column, which about half of the rows pass.
func (g *Generator) condition(c Column) string {
	if g.percent(25) {
		return c.Name + g.oneOf(" IS NOT NULL", " IS NOT NULL", " IS NULL")
	}
	return strings.Join([]string{c.Name, g.oneOf("<", ">", ">=", "<=", "<>"), g.literal(c)}, " ")
}

package differential

import (
	"cmp"
	"fmt"
	"slices"

	"aurora-sql/internal/base/lists"
)

// input is one item of a FROM clause.
func (g generator) input(n need) source {
	g = g.part("input")
	g.isRoot = false
	if g.depth > 0 && g.percent(65) {
		return g.subselect(g.nested(n))
	}
	r := g.leaf(n)
	s, alias := g.renamed(r)
	s.from = r.sql + alias
	return s
}

func (g generator) subselect(r relation) source {
	s := source{from: "(" + r.sql + ") AS " + g.newName("r"), columns: slices.Clone(r.columns), timing: r.timing, flow: r.flow}
	for i, c := range s.columns {
		if c.kind == moment && r.final {
			s.columns[i] = g.shifted(c.sql)
		}
	}
	return s
}

// shifted is a time that is not a time column.
func (g generator) shifted(time string) column {
	return column{"(" + time + " + " + g.span(1) + ")", moment}
}

// renamed gives new names to the columns of a named relation, and the alias that says so.
func (g generator) renamed(r relation) (source, string) {
	r.columns = lists.Map(r.columns, func(c column) column { return column{g.newName(string(c.kind)), c.kind} })
	if r.time != "" {
		r.time = r.columns[0].sql
	}
	names := list(sqlOf(r.columns)...)
	for _, hidden := range r.hidden() {
		if *hidden != "" {
			*hidden = g.newName("h")
			names += onlyReference(", " + *hidden)
		}
	}
	return g.subselect(r), " AS " + g.newName("r") + "(" + names + ")"
}

func (g generator) leaf(n need) relation {
	for _, r := range slices.Backward(g.named) {
		if r.meets(n) && g.tablesAt == "" && !g.unknowable && g.percent(70) {
			return r
		}
	}
	switch {
	case n > onlyTables || n == anything && !g.percent(40):
		return g.streamScan(oneOf(g.dice, g.streams...))
	case g.percent(6):
		return g.constantRows()
	case g.unknowable:
		return g.tableScan(g.fixed)
	}
	return g.tableScan(oneOf(g.dice, g.tables...))
}

func (g generator) streamScan(stream *stored) relation {
	rows := fmt.Sprintf("(SELECT %s, CASE WHEN %s THEN wm ELSE %s END, seq, at FROM %s WHERE at <= %s)",
		list(sqlOf(stream.columns)...), isLive, g.instant(longAgo), stream.name, asOfCommit)
	watermark := fmt.Sprintf("(SELECT CASE WHEN %s THEN %s ELSE %s END FROM watermarks WHERE at = %s)", isLive, stream.name, g.instant(never), asOfCommit)
	return relation{
		sql: either(stream.name, rows), columns: stream.columns,
		timing: timing{"ts", "wm", "seq", "at", watermark}, flow: flow{stream: true, final: true, rows: 1.5 * float64(g.length)},
	}
}

func (g generator) tableScan(table *stored) relation {
	rows := fmt.Sprintf("(SELECT %s FROM %s_versions WHERE at = %s)", list(sqlOf(table.columns)...), table.name, cmp.Or(g.tablesAt, asOfCommit))
	return relation{sql: either(table.name, rows), columns: table.columns, flow: flow{rows: 6}}
}

func (g generator) constantRows() relation {
	other := oneOf(g.dice, valueKinds...)
	rows := repeated(g.between(1, 3), func() string { return "(" + list(g.constant(integer), g.constant(other)) + ")" })
	return relation{sql: "(VALUES " + list(rows...) + ")", columns: []column{{"", integer}, {"", other}}, flow: flow{rows: 2}}
}

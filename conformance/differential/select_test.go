package differential

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
)

// from is a FROM clause, perhaps with a WHERE, for a query that does not go by time.
func (g generator) from(n need) source {
	g = g.part("from")
	var s source
	joins := oneOf(g.dice, 0, 0, 0, 0, 0, 1, 1, 1, 2)
	switch roll := g.below(100); {
	case n == onlyTables || len(g.outer) > 0 || roll < 80:
		s = g.input(n)
	case roll < 86:
		s = g.lookup(timed)
	case roll < 89:
		s = g.boundedAfterExact()
	default:
		s, joins = g.timedFrom(timed), 0
	}
	for range joins {
		s = g.join(s, n)
	}
	if s.time != "" && g.pace() > 0 && g.percent(15) {
		s = g.recent(s)
	}
	if len(g.outer) > 0 {
		s.timing, s.final = timing{}, false
		if g.percent(60) {
			s.where = g.link(s.columns, g.outer)
		}
	}
	if g.percent(35) {
		s.where = allOf(s.where, g.predicate(g.scopeOf(&s, n)))
	}
	return s
}

// recent is a moving window on a source that has a time column.
func (g generator) recent(s source) source {
	age, operator := g.between(2, 12), oneOf(g.dice, " > ", " >= ")
	sinceOrigin := fmt.Sprintf("INTERVAL '%d seconds'", startOfTrial.Unix()-g.origin)
	now := either("now() - "+sinceOrigin, fmt.Sprintf("%s + (%s + 1) * %s", g.instant(0), asOfCommit, g.span(ticksPerCommit)))
	s.where = allOf(s.where, s.time+operator+now+" - "+g.span(age))
	s.timing, s.others, s.flow = timing{}, nil, s.revising()
	return s
}

// scopeOf offers a source's columns, those of enclosing queries, and subqueries, which change its flow.
func (g generator) scopeOf(s *source, n need) scope {
	in := scope{columns: slices.Concat(s.columns, g.outer)}
	if g.depth > 0 {
		in.subquery = func(g generator, k kind) string { return g.subquery(k, s, n) }
	}
	return in
}

// partner prepares for a relation that is to be combined with another. A stream that meets a table
// is not final, and so is read only where the join is exact.
func (g generator) partner(of flow, n need) (generator, need) {
	switch {
	case n == onlyTables:
		return g, n
	case of.revised && of.stream:
		return g, anything
	case !of.stream && len(g.outer) > 0, g.percent(50):
		return g, onlyTables
	}
	return g, someStream
}

func (g generator) subquery(k kind, host *source, n need) string {
	g = g.part("subquery")
	operands := scope{columns: slices.Concat(host.columns, g.outer)}
	inner, innerNeed := g.partner(host.flow, n)
	if n != onlyTables && !host.stream {
		innerNeed = anything
	}
	inner.depth, inner.isRoot, inner.outer = g.depth-1, false, nil
	if g.percent(65) {
		inner.outer = operands.columns
	}
	s := inner.from(innerNeed)
	g.cost = max(g.cost, host.rows*s.rows/2)
	host.timing, host.flow = timing{}, host.with(flow{stream: s.stream}, host.rows)
	inside := scope{columns: slices.Concat(s.columns, inner.outer)}
	if k != boolean {
		if g.percent(30) {
			return "(SELECT " + g.expression(k, inside, 1) + s.sql() + " ORDER BY " + g.sortedBy([]column{{sql: "1"}}) + " LIMIT 1" + g.sometimes(20, " OFFSET 1") + ")"
		}
		forms := filtered(slices.Concat(plainAggregates, groupAggregates), func(form aggregateForm) bool { return form.result == k })
		return "(SELECT " + g.call(forms, s.columns).sql + s.sql() + ")"
	}
	test := oneOf(g.dice, "EXISTS", "NOT EXISTS", "IN", "NOT IN", "IN", "NOT IN", "< ANY", ">= ALL", "<> ANY")
	if strings.HasSuffix(test, "EXISTS") {
		return "(" + test + " (SELECT 1" + s.sql() + "))"
	}
	kinds := []kind{oneOf(g.dice, integer, integer, integer, text, numeric)}
	if strings.HasSuffix(test, "IN") && g.percent(20) {
		kinds = append(kinds, integer)
	}
	row := func(in scope) string {
		return list(lists.Map(kinds, func(k kind) string { return g.expression(k, in, 0) })...)
	}
	return "((" + row(operands) + ") " + test + " (SELECT " + row(inside) + s.sql() + "))"
}

func (g generator) plainMap(n need) relation {
	s := g.from(n)
	values := g.values(g.scopeOf(&s, n))
	return g.selecting(timing{}, values, s.flow).followedBy(s.sql())
}

func (g generator) distinct(n need) relation {
	s := g.from(n)
	values := g.values(scope{columns: s.columns})
	r := g.selecting(timing{}, values, s.revising()).followedBy(s.sql())
	if !g.percent(50) {
		r.sql = strings.Replace(r.sql, "SELECT", "SELECT DISTINCT", 1)
		return r
	}
	key := g.key(s.columns)
	r.sql = strings.Replace(r.sql, "SELECT", "SELECT DISTINCT ON ("+key.sql+")", 1)
	r.ordered = true
	return r.followedBy(" ORDER BY " + list(g.sortedBy([]column{key}), g.totalOrder(r.columns)))
}

func (g generator) topN(n need) relation {
	r := g.plainMap(n)
	if g.percent(30) {
		g.isRoot = false
		r = oneOf(g.dice, generator.grouping, generator.setOperation)(g.part("query"), n)
	}
	if g.percent(15) {
		r.flow = r.revising()
		return r.followedBy(fmt.Sprintf(" ORDER BY %s FETCH FIRST %d ROWS WITH TIES", g.sortedBy(r.columns[:1]), g.between(1, 3)))
	}
	limit := oneOf(g.dice, " LIMIT 1", " LIMIT 2", " LIMIT 3", " LIMIT 5", " LIMIT 2 OFFSET 1", " LIMIT 3 OFFSET 2", " OFFSET 2", "")
	r.flow, r.ordered = flow{stream: r.stream, revised: r.revised || limit != "", rows: r.rows}, true
	return r.followedBy(" ORDER BY " + g.totalOrder(r.columns) + limit)
}

// branch is one side of a set operation. Its columns may be of narrower types than those wanted.
func (g generator) branch(s source, t timing, kinds []kind, mayNarrow bool) relation {
	values := lists.Map(kinds, func(k kind) column {
		if (k == bigint || k == numeric) && mayNarrow && g.percent(30) {
			k = integer
		}
		return column{g.expression(k, scope{columns: s.columns}, g.below(2)), k}
	})
	return g.selecting(t, values, s.flow).followedBy(s.sql())
}

func (g generator) someKinds() []kind {
	return repeated(g.between(1, 2), func() kind { return oneOf(g.dice, integer, oneOf(g.dice, valueKinds...)) })
}

func (g generator) setOperation(n need) relation {
	kinds := g.someKinds()
	r := g.branch(g.from(n), timing{}, kinds, false)
	if n == someStream {
		n = anything
	}
	for range oneOf(g.dice, 1, 1, 1, 2) {
		right := g.branch(g.from(n), timing{}, kinds, true)
		operator := oneOf(g.dice, "UNION ALL", "UNION", "EXCEPT", "INTERSECT", "EXCEPT ALL", "INTERSECT ALL")
		r.sql = "(" + r.sql + ") " + operator + " (" + right.sql + ")"
		if r.flow = r.with(right.flow, r.rows+right.rows); operator != "UNION ALL" {
			r.flow = r.revising()
		}
	}
	return r
}

// timedFrom is a FROM clause, perhaps with a WHERE, that has a time column.
func (g generator) timedFrom(n need) source {
	g = g.part("from")
	g.outer = nil
	var s source
	if n != inArrival && g.percent(35) {
		s = oneOf(g.dice, generator.boundedJoin, generator.boundedJoin, generator.lookup, generator.asOfJoin)(g, n)
	} else {
		s = g.input(max(n, timed))
	}
	if g.percent(25) {
		s.where = allOf(s.where, g.predicate(scope{columns: s.columns}))
	}
	return s
}

// timeOf picks one of a source's time columns, if it has any.
func (g generator) timeOf(s source) timing {
	times := filtered(append([]timing{s.timing}, s.others...), func(t timing) bool { return t.time != "" })
	if len(times) == 0 {
		return timing{}
	}
	return oneOf(g.dice, times...)
}

func (g generator) timedMap(n need) relation {
	s := g.timedFrom(n)
	return g.selecting(g.timeOf(s), g.values(scope{columns: s.columns}), s.flow).followedBy(s.sql())
}

// timedUnion leaves open in which order the rows of its inputs arrive.
func (g generator) timedUnion(need) relation {
	kinds := g.someKinds()
	var r relation
	for i := range oneOf(g.dice, 2, 2, 3) {
		s := g.timedFrom(timed)
		t := timing{time: s.time, lateBelow: cmp.Or(s.lateBelow, g.instant(longAgo)), commit: cmp.Or(s.commit, "0"), watermark: s.watermark}
		if s.time == "" {
			t.time = g.timeOf(s).time
		}
		next := g.branch(s, t, kinds, i > 0)
		if i == 0 {
			r = next
		} else {
			r.sql, r.flow = r.sql+" UNION ALL "+next.sql, r.with(next.flow, r.rows+next.rows)
		}
		if s.commit == "" {
			r.commit = ""
		}
		if s.watermark == "" || r.watermark == "" {
			r.watermark = ""
		} else if i > 0 {
			r.watermark = "least(" + r.watermark + ", " + s.watermark + ")"
		}
	}
	return r
}

// windowable is a source whose default time column is never NULL.
func (g generator) windowable(n need) source {
	s := g.timedFrom(n)
	if s.time == "" {
		return g.subselect(g.selecting(g.timeOf(s), s.columns, s.flow).followedBy(s.sql()))
	}
	return s
}

func (g generator) wsort(need) relation {
	s := g.windowable(timed)
	slack := oneOf(g.dice, 0, 0, 1, 4)
	g.byTime = true
	s = s.keeping(allOf(s.punctual(g.span(slack)), g.once(s.time+" + "+g.span(slack)+" <", s.timing)))
	r := g.selecting(timing{time: s.time, lateBelow: s.lateBelow}, g.values(scope{columns: s.columns}), s.flow).followedBy(s.sql())
	if slack > 0 {
		r.sql += onlyOurs(" WINDOW WSORT (SLACK " + g.span(slack) + ")")
	}
	r.ordered = true
	return r.followedBy(" ORDER BY " + list(r.time, g.totalOrder(r.columns[1:])))
}

// once completes the condition that a row has been sent: a time, an operator, and then the watermark.
func (g generator) once(comparison string, of timing) string {
	if of.watermark == "" {
		g.waits = true
		return ""
	}
	return comparison + " " + of.watermark
}

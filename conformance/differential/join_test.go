package differential

import (
	"fmt"
	"slices"
)

// equalKeys equates a column of each side, or is empty if no two can be compared.
func (g generator) equalKeys(left, right []column, operator string) string {
	isNumber := func(k kind) bool { return k == integer || k == bigint || k == numeric }
	var same, mixed []string
	for _, l := range left {
		for _, r := range right {
			switch pair := "(" + l.sql + " " + operator + " " + r.sql + ")"; {
			case l.kind == r.kind && l.kind != moment:
				same = append(same, pair)
			case isNumber(l.kind) && isNumber(r.kind):
				mixed = append(mixed, pair)
			}
		}
	}
	if len(same) == 0 || g.percent(15) {
		same = append(same, mixed...)
	}
	if len(same) == 0 {
		return ""
	}
	return oneOf(g.dice, same...)
}

// link is a condition on two sets of columns.
func (g generator) link(left, right []column) string {
	g = g.part("link")
	condition := g.equalKeys(left, right, oneOf(g.dice, "=", "=", "=", "=", "=", "IS NOT DISTINCT FROM", "<", "<>"))
	if condition == "" || g.percent(25) {
		return allOf(condition, g.predicate(scope{columns: slices.Concat(left, right)}))
	}
	return condition
}

// on is the condition of a join. PostgreSQL wants an equality in that of a FULL JOIN, and so gets
// one that always holds.
func (g generator) on(joinType string, left, right source) string {
	condition := g.link(left.columns, right.columns)
	if len(g.outer) > 0 && g.percent(20) {
		condition = allOf(condition, g.link(right.columns, g.outer))
	}
	if joinType == "FULL JOIN" {
		condition += onlyReference(fmt.Sprintf(" AND num_nulls(%s) / 2 = num_nulls(%s) / 2", left.columns[0].sql, right.columns[0].sql))
	}
	return condition
}

var joinTypes = []string{"JOIN", "LEFT JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}

func (g generator) joined(left, right source, from string) source {
	g.cost = max(g.cost, left.rows*right.rows/2)
	rows := max(left.rows, right.rows, left.rows*right.rows/3)
	return source{from: from, columns: slices.Concat(left.columns, right.columns), flow: left.with(right.flow, rows)}
}

// join adds an input to a FROM clause, with no time bound.
func (g generator) join(left source, n need) source {
	g = g.part("join")
	if integers := ofKind(left.columns, integer); len(integers) > 0 && g.percent(5) {
		name := g.newName("i")
		left.from += fmt.Sprintf(" CROSS JOIN generate_series(1, %s %% 3) AS %s", oneOf(g.dice, integers...).sql, name)
		left.columns, left.arrival = append(slices.Clip(left.columns), column{name, integer}), ""
		return left
	}
	joinType := oneOf(g.dice, joinTypes...)
	inner, innerNeed := g.partner(left.flow, n)
	var right source
	var condition string
	if g.depth > 0 && (joinType == "JOIN" || joinType == "LEFT JOIN") && g.percent(25) {
		inner.outer, inner.isRoot = slices.Concat(left.columns, g.outer), false
		right = g.subselect(inner.nested(innerNeed))
		right.from, right.final, condition = "LATERAL "+right.from, false, "true"
	} else {
		right = inner.input(innerNeed)
		condition = g.on(joinType, left, right)
	}
	s := g.joined(left, right, fmt.Sprintf("%s %s %s ON %s", left.from, joinType, right.from, condition))
	if joinType == "JOIN" && g.percent(15) {
		s.from = left.from + " CROSS JOIN " + right.from
		s.rows = left.rows * right.rows
	}
	s.final = s.final && joinType == "JOIN"
	return s
}

// lookup joins a stream to tables as they were at the end of each row's commit.
func (g generator) lookup(need) source {
	left := g.input(timed)
	inner := g
	if inner.unknowable = left.commit == ""; !inner.unknowable {
		inner.tablesAt, g.looksUp = "greatest("+left.commit+", "+beganCommit+")", true
	}
	right := inner.input(onlyTables)
	joinType := oneOf(g.dice, "JOIN", "LEFT JOIN")
	on := " ON " + g.on(joinType, left, right)
	from := left.from + " LOOKUP " + joinType + " " + right.from + on
	s := g.joined(left, right, either(from, left.from+" "+joinType+" LATERAL "+g.restricted(right, "")+on))
	s.timing, s.final, s.revised = left.timing, true, false
	s.arrival = ""
	return s
}

// exactly joins a stream to tables as they are now. What follows may still go by the stream's time.
func (g generator) exactly(left source) source {
	g = g.part("exact")
	right, joinType := g.input(onlyTables), oneOf(g.dice, "JOIN", "LEFT JOIN")
	s := g.joined(left, right, left.from+" "+joinType+" "+right.from+" ON "+g.on(joinType, left, right))
	s.where, s.timing, s.final = left.where, left.timing, false
	s.arrival = ""
	return s
}

// boundedAfterExact has a join with a time bound follow an exact one.
func (g generator) boundedAfterExact() source {
	stream, right := g.input(timed), g.input(timed)
	left, joinType := g.exactly(stream), oneOf(g.dice, "JOIN", "LEFT JOIN")
	condition := g.link(stream.columns, right.columns)
	if joinType == "JOIN" {
		condition = g.link(left.columns, right.columns)
	}
	g.waits = g.waits || joinType != "JOIN"
	return g.joined(left, right, fmt.Sprintf("%s %s %s ON %s%s", g.onTime(left, ""), joinType, g.onTime(right, ""), condition, g.timeBound(left, right)))
}

// restricted is a FROM item with the rows of a source that meet a condition.
func (g generator) restricted(s source, condition string) string {
	return "(SELECT * FROM " + s.from + clause("WHERE", condition) + ") AS " + g.newName("r")
}

// onTime is an input of which the reference sees no late row, and only those that meet a condition.
func (g generator) onTime(s source, condition string) string {
	g.byTime = true
	return either(s.from, g.restricted(s, allOf(s.punctual(g.span(0)), condition)))
}

func (g generator) near(left, right source, low, high int) string {
	return fmt.Sprintf("%s BETWEEN %s + %s AND %[2]s + %[4]s", right.time, left.time, g.span(low), g.span(high))
}

// timeBound says in one of several ways that two times are close.
func (g generator) timeBound(left, right source) string {
	low := g.between(-4, 1)
	high := low + g.between(0, 6)
	switch g.below(6) {
	case 0, 1:
		d := g.below(5)
		return either(" WITHIN "+g.span(d), " AND "+g.near(left, right, -d, d))
	case 2:
		return " AND " + left.time + " = " + right.time
	case 3:
		return fmt.Sprintf(" AND %s > %s + %s AND %[2]s > %[1]s - %[4]s", right.time, left.time, g.span(low), g.span(high+2))
	}
	return " AND " + g.near(left, right, low, high)
}

// boundedJoin offers the time columns that cannot be NULL, so a FULL JOIN only where none is needed.
func (g generator) boundedJoin(n need) source {
	left, right := g.input(timed), g.input(timed)
	joinType := oneOf(g.dice, joinTypes...)
	if joinType == "FULL JOIN" && n >= timed {
		joinType = "RIGHT JOIN"
	}
	condition := "true"
	if joinType == "FULL JOIN" || !g.percent(25) {
		condition = g.on(joinType, left, right)
	}
	s := g.joined(left, right, fmt.Sprintf("%s %s %s ON %s%s", g.onTime(left, ""), joinType, g.onTime(right, ""), condition, g.timeBound(left, right)))
	if joinType == "JOIN" || joinType == "LEFT JOIN" {
		s.time = left.time
	}
	if joinType == "JOIN" || joinType == "RIGHT JOIN" {
		s.others = []timing{{time: right.time}}
	}
	g.waits = g.waits || joinType != "JOIN"
	return s
}

func (g generator) asOfJoin(need) source {
	left, right := g.input(timed), g.input(inArrival)
	joinType := oneOf(g.dice, "JOIN", "LEFT JOIN")
	condition := allOf(g.sometimes(75, g.equalKeys(left.columns, right.columns, "=")),
		oneOf(g.dice, right.time+" <= "+left.time, left.time+" >= "+right.time))
	if d := g.below(6); g.percent(35) {
		condition += either(" WITHIN "+g.span(d), " AND "+g.near(left, right, -d, 0))
	}
	latest := fmt.Sprintf("LATERAL (SELECT * FROM %s WHERE %s ORDER BY %s DESC, %s DESC LIMIT 1) AS %s ON true",
		g.onTime(right, ""), condition, right.time, right.arrival, g.newName("r"))
	s := g.joined(left, right, g.onTime(left, g.once(left.time+" <", right.timing))+
		either(" ASOF "+joinType+" "+right.from+" ON "+condition, " "+joinType+" "+latest))
	s.time, s.rows = left.time, left.rows
	return s
}

func (g generator) resampleJoin(need) relation {
	left, right := g.input(timed), g.input(oneOf(g.dice, timed, inArrival))
	condition, d := g.sometimes(70, g.link(left.columns, right.columns)), g.below(5)
	centre := g.newName("t")
	calls := g.aggregates(group{columns: right.columns, timing: right.timing, centre: centre})
	inside := g.selecting(timing{}, calls, flow{})
	for i := range calls {
		calls[i].sql = either(calls[i].sql, inside.columns[i].sql)
	}
	near := fmt.Sprintf(", LATERAL (%s FROM (SELECT *, %s AS %s FROM %s WHERE %s) AS near) AS %s",
		inside.sql, left.time, centre, g.onTime(right, ""), allOf(condition, g.near(left, right, -d, d)), g.newName("r"))
	from := g.onTime(left, g.once(left.time+" + "+g.span(d)+" <", right.timing)) +
		either(" RESAMPLE JOIN "+right.from+clause("ON", condition)+" WITHIN "+g.span(d), near)
	g.cost = max(g.cost, left.rows*right.rows/2)
	values := slices.Concat(g.values(scope{columns: left.columns}), calls)
	return g.selecting(timing{time: left.time}, values, left.flow).followedBy(" FROM " + from)
}

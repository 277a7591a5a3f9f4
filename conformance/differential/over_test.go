package differential

import (
	"fmt"
	"slices"
	"strconv"
)

// frameEnd is a number of rows, groups or ticks after the current row.
type frameEnd int

const unbounded frameEnd = 1000

func (e frameEnd) sql(distance func(int) string) string {
	switch {
	case e == -unbounded:
		return "UNBOUNDED PRECEDING"
	case e == unbounded:
		return "UNBOUNDED FOLLOWING"
	case e < 0:
		return distance(int(-e)) + " PRECEDING"
	case e > 0:
		return distance(int(e)) + " FOLLOWING"
	}
	return "CURRENT ROW"
}

// frame gives a frame that reaches no further than a limit, and its end.
func (g generator) frame(unit string, distance func(int) string, limit frameEnd) (string, frameEnd) {
	end := min(limit, oneOf[frameEnd](g.dice, 0, 0, 0, -1, 1, 2, unbounded))
	start := min(end, oneOf(g.dice, -unbounded, -1, -2, -4, 0, 1))
	return fmt.Sprintf(" %s BETWEEN %s AND %s", unit, start.sql(distance), end.sql(distance)), end
}

// peerCall is a call whose result does not depend on the order of tied rows.
func (g generator) peerCall(columns []column, window, frame string) column {
	g = g.part("call")
	if g.percent(20) {
		return column{oneOf(g.dice, "rank()", "dense_rank()") + " OVER (" + window + ")", bigint}
	}
	call := g.call(plainAggregates, columns)
	if g.percent(15) {
		call.sql += filterClause(g.predicate(scope{columns: columns}))
	}
	call.sql += " OVER (" + window + frame + ")"
	return call
}

// rowCall is a call that counts rows. It also gives how many later rows it needs.
func (g generator) rowCall(columns []column, window string, limit frameEnd) (column, frameEnd) {
	g = g.part("call")
	value, offset := oneOf(g.dice, columns...), g.between(1, 2)
	frame, end := g.frame("ROWS", strconv.Itoa, limit)
	over := " OVER (" + window + ")"
	switch roll := g.below(8); {
	case roll == 0:
		return column{"row_number()" + over, bigint}, 0
	case roll == 1 && limit >= 2:
		return column{fmt.Sprintf("lead(%s, %d)%s", value.sql, offset, over), value.kind}, frameEnd(offset)
	case roll <= 2:
		return column{fmt.Sprintf("lag(%s, %d%s)%s", value.sql, offset, g.sometimes(30, ", "+value.sql), over), value.kind}, 0
	case roll == 3:
		call := fmt.Sprintf(oneOf(g.dice, "first_value(%s)", "last_value(%s)", "nth_value(%s, 2)"), value.sql)
		return column{call + " OVER (" + window + frame + ")", value.kind}, end
	case roll == 4 && limit == unbounded:
		return column{"ntile(3)" + over, integer}, end
	}
	call := g.call(plainAggregates, columns)
	call.sql += " OVER (" + window + frame + ")"
	return call, end
}

func (g generator) partition(columns []column) string {
	return clause("PARTITION BY", list(sqlOf(g.keys(columns, 0, 1))...))
}

// over has at most one window that counts rows, since two could number equal rows differently.
func (g generator) over(n need) relation {
	s := g.from(n)
	values := g.values(scope{columns: s.columns})
	counted := g.partition(s.columns) + " ORDER BY " + g.totalOrder(s.columns)
	for range g.between(1, 3) {
		g := g.part("over")
		key := g.key(s.columns)
		window := g.partition(s.columns)
		ordered := window + " ORDER BY " + g.sortedBy([]column{key})
		var call column
		switch roll := g.below(8); {
		case roll == 0:
			call = g.peerCall(s.columns, window, "")
		case roll == 1:
			call = g.peerCall(s.columns, ordered, "")
		case roll == 2 && g.isRoot:
			call = column{oneOf(g.dice, "percent_rank()", "cume_dist()") + " OVER (" + ordered + ")", opaque}
		case roll <= 4:
			unit := "GROUPS"
			if key.kind == integer || key.kind == bigint {
				unit = oneOf(g.dice, "RANGE", unit)
			}
			frame, _ := g.frame(unit, strconv.Itoa, unbounded)
			call = g.peerCall(s.columns, ordered, frame)
		default:
			call, _ = g.rowCall(s.columns, counted, unbounded)
		}
		values = append(values, call)
	}
	return g.selecting(timing{}, values, s.revising()).followedBy(s.sql())
}

func (g generator) topPerKey(n need) relation {
	s := g.from(n)
	return g.best(s, timing{}, list(sqlOf(g.keys(s.columns, 0, 2))...), s.revising())
}

// timedOver is an OVER in the order of time. A row that waits for later rows may wait for ever and
// hold the watermark back, so only a result that needs no time column has any.
func (g generator) timedOver(n need) relation {
	s := g.windowable(timed)
	s = s.keeping(s.punctual(g.span(0)))
	g.byTime, g.waits = true, true
	window := g.partition(s.columns) + " ORDER BY " + s.time
	counted := window + onlyReference(", "+s.arrival)
	if s.arrival == "" {
		counted = window + ", " + g.totalOrder(s.columns)
	}
	var limit, ahead frameEnd
	if n < timed && g.percent(40) {
		limit = 2
	}
	calls := repeated(g.between(1, 3), func() column {
		if limit == 0 && !g.percent(50) {
			frame, _ := g.frame("RANGE", g.span, 2)
			peers := window
			if g.percent(25) {
				peers = g.partition(s.columns) + " ORDER BY " + s.time
			}
			return g.peerCall(s.columns, peers, g.sometimes(80, frame))
		}
		if limit == 0 && s.arrival != "" && g.percent(25) {
			call, _ := g.rowCall(s.columns, g.partition(s.columns)+" ORDER BY "+s.time+onlyReference(", "+s.arrival), 0)
			return call
		}
		call, needs := g.rowCall(s.columns, counted, limit)
		ahead = max(ahead, needs)
		return call
	})
	values := slices.Concat(g.values(scope{columns: s.columns}), calls)
	if ahead == 0 {
		return g.selecting(timing{time: s.time}, values, s.flow).followedBy(s.sql())
	}
	r := g.selecting(timing{}, values, s.flow)
	return r.followedBy(s.sql()).waitingFor(fmt.Sprintf("lead(true, %d) OVER (%s)", ahead, counted), r.sql)
}

// waitingFor drops from the reference the rows for which a window function is not yet true.
func (r relation) waitingFor(call, selectList string) relation {
	r.sql = either(r.sql, fmt.Sprintf("SELECT %s FROM (%s, %s AS sent%s) AS waiting WHERE sent OR NOT %s",
		list(sqlOf(r.columns)...), selectList, call, r.sql[len(selectList):], isLive))
	return r
}

package differential

import (
	"fmt"
	"slices"
	"time"
)

// windowing is a WINDOW clause, and how the reference does its work.
type windowing struct {
	clause string
	// rows is a query that repeats each input row for each of its windows, with window_start and window_end.
	rows   string
	number string   // a further column of rows, if the bounds do not tell windows apart
	times  []string // the bounds that are time columns
	early  bool
	counts string // as in group
	centre string // as in group
}

// windowInput is what a window is taken over.
type windowInput struct {
	source
	rows      string // as a FROM item of the reference
	partition string // by the keys
	slack     string
	mayBeOpen bool // the result need be neither final nor timed
}

var bothBounds = []string{"window_start", "window_end"}

func (g generator) window(n need) relation {
	kinds := []func(generator, windowInput) windowing{generator.tumble, generator.tumble, generator.slide, generator.session, generator.grid, generator.rowWindows}
	if n < timed {
		kinds = append(kinds, generator.xsection)
	}
	which := g.below(len(kinds))
	inputNeed := timed
	if which >= 5 {
		inputNeed = inArrival
	}
	s := g.windowable(inputNeed)
	isExact := n < timed && which < 3 && g.percent(40) // only the first three kinds can follow any exact join
	if isExact {
		s = g.exactly(s)
	}
	keys := g.keys(s.columns, 0, 2)
	in := g.windowInput(s, keys, oneOf(g.dice, 0, 0, 0, 1, 3))
	in.mayBeOpen = n < timed
	w := kinds[which](g.part("window"), in)
	if isExact {
		w.times = nil
	}

	values, having := g.summary(keys, group{s.columns, s.timing, w.counts, w.centre})
	r := g.selectWindows(w, values, s.flow)
	groupBy, window := clause("GROUP BY", list(sqlOf(keys)...)), " WINDOW "+w.clause
	return r.followedBy(either(
		s.sql()+oneOf(g.dice, groupBy+clause("HAVING", having)+window, window+groupBy+clause("HAVING", having)),
		" FROM ("+w.rows+") AS w GROUP BY "+list(append(sqlOf(keys), "window_start", "window_end", w.number)...)+clause("HAVING", having)))
}

func (g generator) windowInput(s source, keys []column, slack int) windowInput {
	g.byTime = true
	return windowInput{source: s, rows: "(SELECT *" + s.sql() + ") AS input", partition: clause("PARTITION BY", list(sqlOf(keys)...)), slack: g.span(slack)}
}

func (g generator) selectWindows(w windowing, values []column, f flow) relation {
	var t timing
	if w.early {
		f = f.revising()
	} else if len(w.times) > 0 {
		t.time = oneOf(g.dice, w.times...)
	}
	for _, bound := range bothBounds {
		if bound != t.time && g.percent(50) {
			values = append(values, g.shifted(bound))
		}
	}
	return g.selecting(t, values, f)
}

func (g generator) options(name string, in windowInput, options ...string) string {
	if in.slack != g.span(0) {
		options = append(options, "SLACK "+in.slack)
	}
	return name + " (" + list(options...) + ")"
}

// hops is a FROM item that has the bounds of each window that holds a time.
func (g generator) hops(time string, size, advance, offset int) string {
	return fmt.Sprintf("LATERAL (SELECT w AS window_start, w + %[1]s AS window_end FROM (SELECT %[2]s - n * %[3]s AS w FROM generate_series(0, %[4]d) AS n) AS starts WHERE w + %[1]s > %[5]s) AS bounds",
		g.span(size), g.floor(time, windowOrigin, advance, offset), g.span(advance), size/advance, time)
}

// byBounds completes a time TUMBLE or SLIDE. A row counts in the windows that were open when it came.
func (g generator) byBounds(w windowing, in windowInput, bounds string) windowing {
	w.times, w.rows = bothBounds, "SELECT * FROM "+in.rows+", "+bounds
	if in.lateBelow != "" {
		w.rows += " WHERE window_end + " + in.slack + " > " + in.lateBelow
	}
	return w
}

// closed keeps the windows that have been sent: those for which a comparison with the watermark holds.
func (g generator) closed(w windowing, in windowInput, comparison string) windowing {
	if !w.early {
		w.rows = "SELECT * FROM (" + w.rows + ") AS open" + clause("WHERE", g.once("window_end + "+in.slack+" "+comparison, in.timing))
	}
	return w
}

func (g generator) maybeEarly(in windowInput) (windowing, string) {
	option := g.sometimes(30, "EARLY")
	if !in.mayBeOpen {
		option = ""
	}
	return windowing{early: option != ""}, option
}

func (g generator) tumble(in windowInput) windowing {
	w, early := g.maybeEarly(in)
	if g.tick >= time.Hour && g.percent(50) {
		unit, zone := oneOf(g.dice, "day", "week", "month"), oneOf(g.dice, "'Europe/Berlin'", "'Asia/Kolkata'", "'America/Chicago'")
		w.clause = g.options("TUMBLE", in, "SIZE '1 "+unit+"'", "TIME ZONE "+zone, early)
		bounds := fmt.Sprintf("LATERAL (SELECT d AT TIME ZONE %[1]s AS window_start, (d + '1 %[2]s') AT TIME ZONE %[1]s AS window_end FROM date_trunc('%[2]s', %[3]s AT TIME ZONE %[1]s) AS d) AS bounds",
			zone, unit, in.time)
		return g.closed(g.byBounds(w, in, bounds), in, "<=")
	}
	size, offset := g.between(1, 8), oneOf(g.dice, 0, 0, 0, 1, 5)
	options := []string{"SIZE " + g.span(size), early}
	if offset != 0 {
		options = append(options, "OFFSET "+g.span(offset))
	}
	w = g.byBounds(w, in, g.hops(in.time, size, size, offset))
	if fill := g.between(1, 9); !w.early && g.percent(20) {
		// Each row is repeated, not to be counted, in the windows that it keeps alive.
		options, w.counts = append(options, "FILL "+g.span(fill)), "step = 0"
		w.rows = fmt.Sprintf("SELECT %s, step, window_start + step * %s AS window_start, window_end + step * %[2]s AS window_end FROM (%s) AS nonempty, generate_series(0, %d) AS step",
			"(original).*", g.span(size), "SELECT input AS original, window_start, window_end"+w.rows[len("SELECT *"):], (fill+size-1)/size)
	}
	w.clause = g.options("TUMBLE", in, options...)
	return g.closed(w, in, "<=")
}

func (g generator) slide(in windowInput) windowing {
	w, early := g.maybeEarly(in)
	size, advance := g.between(1, 8), g.between(2, 5)
	w.clause = g.options("SLIDE", in, "SIZE "+g.span(size), "ADVANCE "+g.span(advance), early)
	return g.closed(g.byBounds(w, in, g.hops(in.time, size, advance, 0)), in, "<=")
}

func (in windowInput) punctualRows() string {
	return in.rows + clause("WHERE", in.punctual(in.slack))
}

// bounded adds the least and the greatest time of each window to rows that have its number.
func (in windowInput) bounded(rows, further string) string {
	partition := " PARTITION BY number"
	if in.partition != "" {
		partition = in.partition + ", number"
	}
	return fmt.Sprintf("SELECT *, min(%[1]s) OVER w AS window_start, max(%[1]s) OVER w%[2]s FROM (%[3]s) AS numbered WINDOW w AS (%[4]s)", in.time, further, rows, partition)
}

func (g generator) session(in windowInput) windowing {
	w, early := g.maybeEarly(in)
	gap := g.span(g.between(1, 5))
	marked := fmt.Sprintf("SELECT *, %[1]s >= lag(%[1]s) OVER (%[2]s ORDER BY %[1]s) + %[3]s AS opens FROM %[4]s", in.time, in.partition, gap, in.punctualRows())
	numbered := fmt.Sprintf("SELECT *, count(*) FILTER (WHERE opens) OVER (%s ORDER BY %s) AS number FROM (%s) AS marked", in.partition, in.time, marked)
	w.clause, w.rows, w.times = g.options("SESSION", in, "GAP "+gap, early), in.bounded(numbered, " + "+gap+" AS window_end"), bothBounds[1:]
	return g.closed(w, in, "<=")
}

func (g generator) grid(in windowInput) windowing {
	every, within := g.between(1, 5), g.below(4)
	rows := fmt.Sprintf("SELECT *, window_start AS window_end FROM %s, LATERAL (SELECT %s + n * %s AS window_start FROM generate_series(-%d, %[4]d) AS n) AS grid WHERE %s",
		in.rows, g.floor(in.time, gridOrigin, every, 0), g.span(every), within/every+1,
		allOf(in.punctual(in.slack), fmt.Sprintf("%s BETWEEN window_start - %s AND window_start + %[2]s", in.time, g.span(within))))
	w := windowing{clause: g.options("RESAMPLE", in, "EVERY "+g.span(every), "WITHIN "+g.span(within)), rows: rows, times: bothBounds, centre: "window_start"}
	return g.closed(w, in, "+ "+g.span(within)+" <")
}

func (g generator) rowWindows(in windowInput) windowing {
	size := g.between(1, 4)
	advance, spelling := size, g.options("TUMBLE", in, fmt.Sprintf("SIZE %d ROWS", size))
	if g.percent(50) {
		advance = g.between(1, 4)
		spelling = g.options("SLIDE", in, fmt.Sprintf("SIZE %d ROWS, ADVANCE %d ROWS", size, advance))
	}
	placed := fmt.Sprintf("SELECT *, row_number() OVER (%s ORDER BY %s, %s) - 1 AS place FROM %s", in.partition, in.time, in.arrival, in.punctualRows())
	numbered := fmt.Sprintf("SELECT * FROM (%s) AS placed, generate_series(greatest(place - %d, 0), place) AS number WHERE number %% %d = 0", placed, size-1, advance)
	rows := fmt.Sprintf("SELECT * FROM (%s) AS sized WHERE size = %d", in.bounded(numbered, " AS window_end, count(*) OVER w AS size"), size)
	return g.closed(windowing{clause: spelling, rows: rows, number: "number", times: bothBounds[1:]}, in, "<=")
}

func (g generator) xsection(in windowInput) windowing {
	until := g.predicate(scope{columns: in.columns})
	closes := until
	if size := g.between(1, 3); g.percent(40) {
		until, closes = fmt.Sprint("count(*) >= ", size), fmt.Sprintf("row_number() OVER (%s ORDER BY %s) %% %d = 0", in.partition, in.arrival, size)
	}
	numbered := fmt.Sprintf("SELECT *, count(*) FILTER (WHERE closes) OVER (%s ORDER BY %s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS number FROM (SELECT *, %s AS closes FROM %s) AS marked",
		in.partition, in.arrival, closes, in.rows)
	rows := "SELECT * FROM (" + in.bounded(numbered, " AS window_end, bool_or(closes) OVER w AS closed") + ") AS sections WHERE closed"
	return windowing{clause: "XSECTION (UNTIL " + until + ")", rows: rows, number: "number"}
}

// labelledWindow groups the rows of tumble() or hop() by their windows.
func (g generator) labelledWindow(need) relation {
	input := g.leaf(timed)
	s, alias := g.renamed(input)
	size := g.between(1, 8)
	advance, call := size, fmt.Sprintf("tumble(%s, %s, %s)", input.sql, input.time, g.span(size))
	if g.percent(50) {
		advance = g.between(2, 5)
		call = fmt.Sprintf("hop(%s, %s, %s, %s)", input.sql, input.time, g.span(advance), g.span(size))
	}
	s.from = either(call, input.sql) + alias
	if g.percent(30) {
		s.where = g.predicate(scope{columns: s.columns})
	}
	labelled := s.sql()
	if g.percent(40) {
		labelled, s.arrival = " FROM (SELECT *"+labelled+") AS labelled", ""
	}
	in := g.windowInput(s, nil, 0)
	w := g.closed(g.byBounds(windowing{}, in, g.hops(s.time, size, advance, 0)), in, "<=")
	keys := g.keys(s.columns, 0, 2)
	values, having := g.summary(keys, group{columns: s.columns, timing: s.timing})
	return g.selectWindows(w, values, s.flow).followedBy(either(labelled, " FROM ("+w.rows+") AS w") +
		" GROUP BY " + list(append(sqlOf(keys), shuffled(g.dice, bothBounds)...)...) + clause("HAVING", having))
}

// perWindow ranks or groups the results of each window, which is final too.
func (g generator) perWindow(need) relation {
	inner := g.part("query")
	inner.isRoot, inner.depth = false, g.depth-1
	s := g.subselect(inner.labelledWindow(timed))
	t := timing{time: s.time}
	if g.percent(40) {
		keys := g.keys(s.columns, 0, 1)
		values, having := g.summary(keys, group{columns: s.columns})
		return g.selecting(t, values, s.flow).followedBy(s.sql() + " GROUP BY " + list(append(sqlOf(keys), s.time)...) + clause("HAVING", having))
	}
	return g.best(s, t, s.time, s.flow)
}

// best keeps the first few rows of each partition.
func (g generator) best(s source, t timing, partition string, f flow) relation {
	ranking, order := "row_number()", g.totalOrder(s.columns)
	if g.percent(35) {
		ranking, order = oneOf(g.dice, "rank()", "dense_rank()"), g.sortedBy(g.keys(s.columns, 1, 2))
	}
	place := column{ranking + " OVER (" + clause("PARTITION BY", partition) + " ORDER BY " + order + ")", bigint}
	ranked := g.subselect(g.selecting(t, append([]column{place}, s.columns...), f).followedBy(s.sql()))
	at := slices.IndexFunc(ranked.columns, func(c column) bool { return c.kind == bigint })
	ranked.where = ranked.columns[at].sql + oneOf(g.dice, " = 1", " <= 2", " < 4", " = 2", " BETWEEN 2 AND 3")
	return g.selecting(ranked.timing, g.values(scope{columns: ranked.columns}), f).followedBy(ranked.sql())
}

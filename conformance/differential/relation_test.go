package differential

import (
	"cmp"
	"fmt"
)

// need is what a query asks of one of its inputs.
type need int

const (
	anything   need = iota
	onlyTables      // no stream is under it
	someStream      // a stream is under it
	timed           // its rows are final, and it has a time column
	inArrival       // and they come in a known order
)

// flow is what the contract promises of a relation's rows. It may promise neither final nor revised.
type flow struct {
	stream  bool    // a stream is under it
	final   bool    // it takes no row back
	revised bool    // it is of a kind that does
	rows    float64 // about how many
}

func (f flow) with(other flow, rows float64) flow {
	return flow{f.stream || other.stream, f.final && other.final, f.revised || other.revised, rows}
}

func (f flow) revising() flow { return flow{stream: f.stream, revised: true, rows: f.rows} }

// timing is a time column, and what the reference knows of it. What is not known is empty.
type timing struct {
	time string
	// These are columns that only the reference has.
	lateBelow string // the watermark just before the row arrived; empty if no row is late
	arrival   string // the row's number in its stream
	commit    string // the commit that brought it
	watermark string // an expression for the present one
}

func (t *timing) hidden() []*string { return []*string{&t.lateBelow, &t.arrival, &t.commit} }

// punctual is the condition that a row is not late, for a box that waits so much longer.
func (t timing) punctual(slack string) string {
	if t.lateBelow == "" {
		return ""
	}
	return fmt.Sprintf("%s + %s >= %s", t.time, slack, t.lateBelow)
}

// relation is a query, or the name of something that can be read. A time column comes first.
type relation struct {
	sql     string
	columns []column
	timing
	flow
	ordered bool // it has an ORDER BY that leaves no ties
}

func (r relation) meets(n need) bool {
	return [...]bool{anything: true, onlyTables: !r.stream, someStream: r.stream, timed: r.time != "", inArrival: r.arrival != ""}[n]
}

// source is a FROM clause and its WHERE. All columns of a query have different names.
type source struct {
	from, where string
	// columns has no bare time column, which could make a time bound or a window by accident.
	columns []column
	timing           // the default time column
	others  []timing // further ones
	flow
}

func (s source) sql() string { return " FROM " + s.from + clause("WHERE", s.where) }

// keeping is a source of which the reference sees only the rows that meet a condition.
func (s source) keeping(condition string) source {
	if condition != "" {
		s.where = either(cmp.Or(s.where, "true"), allOf(s.where, condition))
	}
	return s
}

// query is a generated query, and what decides the modes in which its result is known.
type query struct {
	relation
	choices *choices
	setup   []string // creates the objects that it reads
	waits   bool     // the reference knows which rows it sends, but not when
	byTime  bool     // it may skip late rows or hold rows back, as it would not over history
	looksUp bool     // its result depends on when it began
	layered bool     // it reads the stored result of another query of streams
	// asksPast is set if a CTE, even one that is not read, would have it answered from history.
	asksPast bool
	cost     float64 // about how many rows its largest step has
}

// draft is a query that is being generated.
type draft struct {
	query
	*schema
	name  string
	names int
	named []relation // its CTEs and views
	// The reference has views as CTEs too.
	ourCTEs, referenceCTEs []string
}

// generator makes one part of a query.
type generator struct {
	*draft
	*dice
	depth  int      // how many more queries may nest
	isRoot bool     // nothing reads the result
	outer  []column // of enclosing queries
	// tablesAt is the commit as of which a lookup reads tables. If it is unknowable, only the fixed table will do.
	tablesAt   string
	unknowable bool
}

const (
	maxDepth = 3
	maxCost  = 3000
	maxSize  = 1500 // in bytes: parsing takes more time than all else
)

func generate(s *schema, name string, d *dice) query {
	g := generator{draft: &draft{schema: s, name: name}, dice: d, depth: maxDepth}
	for range oneOf(d, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2) {
		g.part("named").define()
	}
	g.isRoot = true
	g.relation = g.nested(oneOf(d, anything, onlyTables, someStream, timed))
	with := either(clause("WITH", list(g.ourCTEs...)), clause("WITH", list(g.referenceCTEs...)))
	g.sql, g.choices = with+" "+g.sql, d.record
	return g.query
}

func (g generator) part(label string) generator {
	g.dice = g.dice.part(label)
	return g
}

func (g generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// define names a query for the rest to read.
func (g generator) define() {
	g.depth = 1 + g.below(2)
	r := g.nested(oneOf(g.dice, anything, onlyTables, timed, timed))
	name := g.newName(g.name + "_input")
	object := oneOf(g.dice, "", "", "VIEW", "MATERIALIZED VIEW", "MATERIALIZED VIEW", "STREAM")
	g.asksPast = g.asksPast || r.stream && !r.final
	switch {
	case object == "" || len(g.ourCTEs) > 0 || g.looksUp || object == "STREAM" && !r.final:
		object = ""
	case object == "MATERIALIZED VIEW":
		g.layered = g.layered || r.stream
		r.flow, r.timing = flow{revised: true, rows: r.rows}, timing{}
	case object == "STREAM":
		g.layered = true
	}
	cte := name + " AS (" + r.sql + ")"
	if g.referenceCTEs = append(g.referenceCTEs, cte); object == "" {
		g.ourCTEs = append(g.ourCTEs, cte)
	} else {
		g.setup = append(g.setup, "CREATE "+object+" "+name+" AS "+ours(r.sql))
	}
	r.sql = name
	g.named = append(g.named, r)
}

// nested is a query of any shape that meets a need.
func (g generator) nested(n need) relation {
	g = g.part("query")
	g.depth--
	shapes := []func(generator, need) relation{generator.timedMap}
	switch {
	case n == inArrival:
	case n == timed || n != onlyTables && g.percent(25):
		g.outer = nil
		shapes = append(shapes, generator.timedMap, generator.timedUnion, generator.window, generator.window, generator.window,
			generator.labelledWindow, generator.perWindow, generator.timedOver, generator.wsort, generator.resampleJoin)
	default:
		shapes = []func(generator, need) relation{
			generator.plainMap, generator.plainMap, generator.plainMap, generator.grouping, generator.grouping, generator.setOperation,
			generator.distinct, generator.topN, generator.over, generator.topPerKey,
		}
	}
	r := oneOf(g.dice, shapes...)(g, n)
	g.cost = max(g.cost, r.rows)
	return r
}

// selecting begins a query with a select list, led by a time column unless that is empty.
func (g generator) selecting(t timing, values []column, f flow) relation {
	r := relation{timing: t, flow: f}
	if t.time != "" {
		values = append([]column{{t.time, moment}}, values...)
	}
	var items []string
	for _, value := range values {
		name := g.newName(string(value.kind))
		r.columns, items = append(r.columns, column{name, value.kind}), append(items, value.sql+" AS "+name)
	}
	r.sql = "SELECT " + list(items...)
	if t.time != "" {
		r.time = r.columns[0].sql
	}
	for _, hidden := range r.hidden() {
		if value := *hidden; value != "" {
			*hidden = g.newName("h")
			r.sql += onlyReference(", " + value + " AS " + *hidden)
		}
	}
	return r
}

func (r relation) followedBy(sql string) relation {
	r.sql += sql
	return r
}

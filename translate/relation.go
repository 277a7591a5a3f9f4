package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
)

// column is what is known of the values that an id stands for, on whichever arc they are.
type column struct {
	name   string
	table  string // the name of its FROM item, for messages
	typ    types.Type
	origin Origin
	bound  *catalog.WindowBound
	// ordersStream is set once it has been a time column of an arc that descends from a stream.
	ordersStream bool
	// doubt is set on a _time that another column could be taken for.
	doubt *timeDoubt
	// isKey is set on a primary key's columns, and on those that rows have been grouped by.
	isKey bool
	// isOrdinal is set on the column that numbers the rows of a set-returning function.
	isOrdinal bool
	// isRecursive is set where a recursive term reads the rows of the round before.
	isRecursive bool
	// tableKey has the columns of the primary key of the table that it was read from.
	tableKey []int
	// source gives the relation in which a correlated subquery finds its values.
	source func() *relation
	// formula is what its name stands for, if it has not been computed. See materializeFrom.
	formula *expr.Expr
	// isOperand is set on a column that is only there for a formula to read.
	isOperand bool
	// subquery computes it, when it is first needed.
	subquery *subquery
	// resampledBy is the RESAMPLE JOIN that has it on the right.
	resampledBy *resampling
}

// relation is an arc whose columns have ids.
type relation struct {
	port graph.Port
	ids  []int
	time int // the id of the default time column, or graph.None
	// outer lists the ids that belong to an enclosing query. The relation is then the union of one
	// result for each combination of their values, and every box must keep those results apart.
	outer []int
	label *labelling
}

func (r relation) schema() graph.Schema { return r.port.Box.Schema }

func (r relation) endless() bool { return r.schema().Endless }

func (r relation) position(id int) int { return slices.Index(r.ids, id) }

func (r relation) has(id int) bool { return slices.Contains(r.ids, id) }

func (r relation) hasAll(ids []int) bool { return len(without(ids, r.ids)) == 0 }

func (r relation) isTime(id int) bool {
	at := r.position(id)
	return at >= 0 && r.schema().Columns[at].IsTime
}

// holdsTime reports whether an expression is a bare time column.
func (r relation) holdsTime(e *expr.Expr) bool { return e.Op == expr.Column && r.isTime(e.Index) }

func (r relation) times() []int {
	return mapped(r.schema().TimeColumns(), func(at int) int { return r.ids[at] })
}

// own lists the ids that are not an enclosing query's.
func (r relation) own() []int { return without(r.ids, r.outer) }

func (r relation) positions(ids []int) []int { return mapped(ids, r.position) }

// localize turns an expression over ids into one over the arc's columns.
func (r relation) localize(e *expr.Expr) *expr.Expr { return e.Renumber(r.position) }

// newColumn allots an id.
func (t *translator) newColumn(name string, typ types.Type) int {
	t.columns = append(t.columns, &column{name: name, typ: typ})
	return len(t.columns) - 1
}

// newColumnFor allots an id for the values of an expression.
func (t *translator) newColumnFor(name string, e *expr.Expr) int {
	id := t.newColumn(name, e.Type)
	if e.Op == expr.Column {
		c, from := t.columns[id], t.columns[e.Index]
		c.origin, c.bound, c.isKey, c.ordersStream = from.origin, from.bound, from.isKey, from.ordersStream
		c.doubt = from.doubt
	}
	return id
}

func (t *translator) ref(id int) *expr.Expr { return expr.NewColumn(id, t.columns[id].typ) }

func (t *translator) refs(ids []int) []*expr.Expr { return mapped(ids, t.ref) }

// emit adds a box whose output has the given ids, some of them time columns.
func (t *translator) emit(spec graph.Spec, ids, times []int, inputs ...relation) relation {
	t.spendBox(len(ids) + len(ids)*len(ids)/64) // lists of ids are searched from end to end
	box := &graph.Box{Spec: spec, Barrier: t.barrier}
	out := relation{port: graph.Port{Box: box}, ids: ids, time: graph.None}
	for _, in := range inputs {
		box.Inputs = append(box.Inputs, in.port)
		box.Schema.Endless = box.Schema.Endless || in.endless()
		t.flowing[box] = t.flowing[box] || t.flows(in)
		box.Schema.Retracts = box.Schema.Retracts || in.schema().Retracts
		out.outer = merged(out.outer, shared(in.outer, ids))
		if out.time == graph.None && slices.Contains(times, in.time) {
			out.time = in.time
		}
	}
	if out.time == graph.None && len(times) > 0 {
		out.time = times[0]
	}
	box.Schema.Columns = mapped(ids, func(id int) graph.Column {
		c, isTime := t.columns[id], slices.Contains(times, id)
		c.ordersStream = c.ordersStream || isTime && t.flowing[box]
		return graph.Column{Name: c.name, Table: c.table, Type: c.typ, IsTime: isTime}
	})
	return out
}

// oneRow is what a SELECT without FROM reads.
func (t *translator) oneRow() relation {
	return t.emit(&graph.Values{Rows: [][]*expr.Expr{{}}}, nil, nil)
}

func (r relation) isOneEmptyRow() bool {
	values, ok := r.port.Box.Spec.(*graph.Values)
	return ok && len(values.Rows) == 1 && len(r.ids) == 0
}

// mapTo adds a Map that computes each id by an expression over the columns that in has.
func (t *translator) mapTo(in relation, ids []int, exprs []*expr.Expr) relation {
	in, exprs = t.withClock(in, exprs)
	var times []int
	for i, e := range exprs {
		switch {
		case !in.holdsTime(e):
		case e.Index == in.time && len(times) > 0 && exprs[slices.Index(ids, times[0])].Index != in.time:
			times = slices.Insert(times, 0, ids[i])
		default:
			times = append(times, ids[i])
		}
	}
	return t.emit(&graph.Map{Exprs: mapped(exprs, in.localize)}, ids, times, in)
}

// extend adds columns to a relation.
func (t *translator) extend(in relation, ids []int, exprs []*expr.Expr) relation {
	return t.mapTo(in, slices.Concat(in.ids, ids), slices.Concat(t.refs(in.ids), exprs))
}

// computed is a relation that has a column for each of some expressions.
type computed struct {
	relation
	idOf map[*expr.Expr]int
}

func (c computed) id(e *expr.Expr) int { return c.idOf[e] }

func (c computed) at(e *expr.Expr) int { return c.position(c.idOf[e]) }

// compute gives expressions columns of their own, for a box that names its inputs by number.
func (t *translator) compute(in relation, exprs []*expr.Expr) computed {
	c := computed{t.provide(in, exprs...), make(map[*expr.Expr]int, len(exprs))}
	var ids []int
	var added []*expr.Expr
	for _, e := range exprs {
		if e.Op == expr.Column {
			c.idOf[e] = e.Index
			continue
		}
		at := slices.IndexFunc(added, func(other *expr.Expr) bool { return other == e || other.Equal(e) && !isVolatile(e) })
		if at < 0 {
			at, ids, added = len(ids), append(ids, t.newColumn("", e.Type)), append(added, e)
		}
		c.idOf[e] = ids[at]
	}
	if len(ids) > 0 {
		c.relation = t.extend(c.relation, ids, added)
	}
	return c
}

// replaceComputed lets expressions read the columns that hold them, so that none is evaluated twice.
func (t *translator) replaceComputed(c computed) func(*expr.Expr) *expr.Expr {
	return func(e *expr.Expr) *expr.Expr {
		if id, ok := c.idOf[e]; ok {
			return t.ref(id)
		}
		return e
	}
}

// filter keeps the rows that satisfy all of some conditions.
func (t *translator) filter(in relation, conditions ...*expr.Expr) relation {
	if len(conditions) == 0 {
		return in
	}
	if slices.ContainsFunc(conditions, t.followsClock) {
		return t.filterByClock(in, conditions)
	}
	in = t.provide(in, conditions...)
	predicate := expr.Conjoin(conditions)
	out := t.emit(&graph.Filter{Predicate: in.localize(predicate), Keep: upTo(len(in.ids))}, in.ids, in.times(), in)
	if in.label != nil && in.label.input.hasAll(idsIn(predicate)) && !isVolatile(predicate) {
		out.label = &labelling{t.filter(in.label.input, conditions...), in.label.window}
	}
	return out
}

// rename gives new ids to some columns of an arc, so that it can be read once more.
func (t *translator) rename(in relation, ids []int) relation {
	out := relation{port: in.port, ids: slices.Clone(in.ids), time: in.time, outer: without(in.outer, ids)}
	windows := map[int]int{}
	for _, id := range ids {
		renamed := t.newColumnFor(t.columns[id].name, t.ref(id))
		t.columns[renamed].formula, t.columns[renamed].isOperand = t.columns[id].formula, t.columns[id].isOperand
		if bound := t.columns[id].bound; bound != nil {
			setBound(t, renamed, *bound, windows, bound.Window)
		}
		out.ids[in.position(id)] = renamed
		if id == in.time {
			out.time = renamed
		}
	}
	return out
}

// idsIn lists the columns that expressions read.
func idsIn(exprs ...*expr.Expr) []int {
	var ids []int
	for _, e := range exprs {
		e.EachColumn(func(id int) {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		})
	}
	return ids
}

// setBound marks a column as a window bound. Those marked under one key bound the same windows,
// which go by the id of the first.
func setBound[Key comparable](t *translator, id int, bound catalog.WindowBound, windows map[Key]int, key Key) {
	if _, seen := windows[key]; !seen {
		windows[key] = id
	}
	bound.Window = windows[key]
	t.columns[id].bound = &bound
}

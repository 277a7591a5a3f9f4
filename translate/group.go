package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// call is an aggregate or a window function, whose result is the column id.
type call struct {
	id       int
	name     string
	args     []*expr.Expr
	distinct bool
	filter   *expr.Expr // or nil
	order    []sortTerm
	direct   []*expr.Expr // what must have one value for a whole group
	location int32
	// routine and fold are set for a user's aggregate.
	routine *catalog.Relation
	fold    *graph.Fold
}

// newCall builds an aggregate for the planner's own use.
func (t *translator) newCall(name string, result types.Type, filter *expr.Expr, args ...*expr.Expr) *call {
	return &call{id: t.newColumn(name, result), name: name, args: args, filter: filter, location: nowhere}
}

func (t *translator) countRows(filter *expr.Expr) *call {
	return t.newCall("count", types.Int8.Type(), filter)
}

// inputs lists what a call reads of each row.
func (c *call) inputs() []*expr.Expr {
	list := slices.Concat(c.args, sortExprs(c.order))
	if c.filter != nil {
		list = append(list, c.filter)
	}
	return list
}

// restated is a copy whose inputs are replaced.
func (c *call) restated(with func(*expr.Expr) *expr.Expr) *call {
	copied := *c
	if copied.args, copied.order = mapped(c.args, with), restated(c.order, with); c.filter != nil {
		copied.filter = with(c.filter)
	}
	return &copied
}

func (c *call) equal(other *call) bool {
	return c.name == other.name && c.routine == other.routine && c.distinct == other.distinct && len(c.args) == len(other.args) &&
		slices.EqualFunc(c.order, other.order, sortTerm.equal) && slices.EqualFunc(c.inputs(), other.inputs(), (*expr.Expr).Equal)
}

func (c *call) resamples() bool { return c.name == "locf" || c.name == "interpolate" }

func callInputs(calls []*call) []*expr.Expr { return slices.Concat(mapped(calls, (*call).inputs)...) }

func callIDs(calls []*call) []int { return mapped(calls, func(c *call) int { return c.id }) }

// lowerCall restates a call over the columns of its box's input.
func (t *translator) lowerCall(c *call, in computed, inResample bool) graph.AggregateCall {
	lowered := graph.AggregateCall{
		Name: c.name, Args: mapped(c.args, in.at), Type: t.columns[c.id].typ,
		Distinct: c.distinct, Filter: graph.None, Order: sortKeys(c.order, in), Fold: c.fold,
	}
	if c.filter != nil {
		lowered.Filter = in.at(c.filter)
	}
	switch {
	case c.fold != nil:
		t.checkFoldIgnoresClock(c, in.relation)
	case c.resamples() && !inResample:
		t.fail(sqlerr.New(sqlerr.WindowingError, "%s is allowed only in a Resample", c.name).At(c.location).
			WithHint("Use it with WINDOW RESAMPLE (EVERY …, WITHIN …) or a RESAMPLE JOIN."))
	case c.resamples() && (c.distinct || len(c.order) > 0):
		t.fail(sqlerr.New(sqlerr.WindowingError, "%s takes neither DISTINCT nor ORDER BY", c.name).At(c.location))
	case c.resamples() || (c.name == "first" || c.name == "last") && len(c.order) == 0:
		if in.relation = t.withStreamTime(in.relation); t.needTime(in.relation, c.name+"()", c.location) {
			lowered.Order = []graph.SortKey{{Column: in.position(in.time)}}
		}
	}
	return lowered
}

func (t *translator) lowerCalls(calls []*call, in computed, inResample bool) []graph.AggregateCall {
	return mapped(calls, func(c *call) graph.AggregateCall { return t.lowerCall(c, in, inResample) })
}

// group aggregates a relation by keys, and by a window unless that is nil. The result has a column
// for each key and each call.
func (t *translator) group(in relation, keys []*expr.Expr, calls []*call, w *window) computed {
	if w == nil && in.label != nil && in.label.serves(keys, calls) {
		in, w = in.label.input, in.label.window
	}
	var bounds, closing []*expr.Expr
	if w != nil {
		bounds, keys = lists.Partition(keys, w.isBound)
		closing = w.closer.inputs(t)
	}
	c := t.compute(in, slices.Concat(keys, callInputs(calls), closing))
	for _, bound := range bounds {
		c.idOf[bound] = bound.Index
	}
	ids := merged(c.outer, mapped(keys, c.id))
	for _, id := range ids {
		t.columns[id].isKey = true
	}
	switch {
	case w != nil:
		c.relation = t.groupByWindow(c, ids, calls, w)
	case len(keys) == 0 && len(ids) > 0 && len(calls) > 0:
		c.relation = t.aggregateEach(c.relation, calls)
	default:
		c.relation = t.groupByKeys(c, ids, calls)
	}
	return c
}

func (t *translator) groupByKeys(in computed, keys []int, calls []*call) relation {
	for _, key := range keys {
		if other, ok := t.otherBound(in.relation, key); ok {
			keys = merged(keys, []int{other})
		}
	}
	what := "an aggregate or GROUP BY"
	if len(calls) == 0 {
		what = "DISTINCT or GROUP BY"
	}
	t.looksBack(in.relation, what)
	if bound, ok := t.windowBoundAmong(t.streamTimes(in.relation), keys); ok && in.endless() {
		return t.groupByBound(in, keys, calls, bound)
	}
	var times []int
	if !in.endless() {
		times = shared(in.times(), keys)
	}
	spec := &graph.Aggregate{Keys: in.positions(keys), Calls: t.lowerCalls(calls, in, false)}
	return t.revises(t.emit(spec, slices.Concat(keys, callIDs(calls)), times, in.relation),
		what+" without a window", "Add a window, such as WINDOW TUMBLE (SIZE '1 minute').")
}

// aggregateEach is an aggregate without GROUP BY in a correlated subquery. It owes a row to every
// value of the enclosing query, even to one for which it has no input.
func (t *translator) aggregateEach(in relation, calls []*call) relation {
	in, present := t.mark(in)
	domain := t.correlate(t.oneRow(), in.outer)
	guarded := mapped(calls, func(c *call) *call {
		copied := *c
		copied.filter = expr.Conjoin(append(present.Conjuncts(), c.filter.Conjuncts()...))
		copied.args = mapped(c.args, func(arg *expr.Expr) *expr.Expr { return expr.NewCase(present, arg, null(arg.Type)) })
		return &copied
	})
	c := t.compute(t.join(graph.LeftJoin, domain, in, nil, nil), callInputs(guarded))
	return t.groupByKeys(c, c.outer, guarded)
}

// mark adds a column that is true, and so is NULL only where an outer join found no row.
func (t *translator) mark(in relation) (relation, *expr.Expr) {
	id := t.newColumn("present", types.Bool.Type())
	return t.extend(in, []int{id}, []*expr.Expr{boolean(true)}), t.ref(id)
}

// regroup restates an expression over the result of a grouping, or reports the column that prevents it.
func (t *translator) regroup(e *expr.Expr, keys []*expr.Expr, grouped computed, ungrouped func(*expr.Expr) *sqlerr.Error) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if at := slices.IndexFunc(keys, node.Equal); at >= 0 {
			return t.ref(grouped.id(keys[at]))
		}
		if node.Op != expr.Column || grouped.has(node.Index) {
			return nil
		}
		if sub := t.columns[node.Index].subquery; sub != nil {
			for i, operand := range sub.operands {
				sub.operands[i] = t.regroup(operand, keys, grouped, ungrouped)
			}
			for _, ref := range t.refs(without(sub.rows.outer, grouped.ids)) {
				if ungrouped(ref) != nil {
					t.fail(sqlerr.New(sqlerr.GroupingError, "subquery uses ungrouped column %q from outer query",
						t.qualifiedName(ref.Index)).At(sub.location))
				}
			}
		} else if err := ungrouped(node); err != nil {
			t.fail(err)
		}
		return nil
	})
}

func (t *translator) qualifiedName(id int) string {
	return t.columns[id].table + "." + t.columns[id].name
}

// Package grouping plans aggregation: by keys, by grouping sets, by streaming windows, and over the
// matches of a RESAMPLE JOIN.
package grouping

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/exactjoin"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// Planner plans the aggregations of one translation.
type Planner struct {
	report   *diag.Reporter
	typer    *typing.Typer
	columns  *rel.Columns
	build    *rel.Builder
	exact    *exactjoin.Tracker
	joins    *joins.Planner
	supplier rel.Supplier
}

// NewPlanner makes a Planner.
func NewPlanner(report *diag.Reporter, typer *typing.Typer, columns *rel.Columns, build *rel.Builder,
	exact *exactjoin.Tracker, joins *joins.Planner, supplier rel.Supplier,
) *Planner {
	return &Planner{report, typer, columns, build, exact, joins, supplier}
}

// Group aggregates a relation by keys, and by a window unless that is nil. The result has a column for each key and each call.
func (p *Planner) Group(in rel.Relation, keys []*expr.Expr, calls []*rel.Call, w *rel.Window) rel.Computed {
	if w == nil && in.Labels != nil && groupsByLabels(in.Labels, keys, calls) {
		in, w = in.Labels.Input, in.Labels.Window
	}
	var bounds, closing []*expr.Expr
	if w != nil {
		bounds, keys = lists.Partition(keys, w.IsBound)
		closing = p.closeInputs(w.Close)
	}
	c := p.build.Compute(in, slices.Concat(keys, rel.CallInputs(calls), closing))
	for _, bound := range bounds {
		c.IDOf[bound] = bound.Index
	}
	ids := lists.Union(c.Outer, lists.Map(keys, c.ID))
	for _, id := range ids {
		p.columns.At(id).IsKey = true
	}
	switch {
	case w != nil:
		c.Relation = p.groupByWindow(c, ids, calls, w)
	case len(keys) == 0 && len(ids) > 0 && len(calls) > 0:
		c.Relation = p.aggregateEach(c.Relation, calls)
	default:
		c.Relation = p.groupByKeys(c, ids, calls)
	}
	return c
}

// groupsByLabels reports whether a grouping can be done by a window box over the rows before they were labelled.
func groupsByLabels(labels *rel.Labels, keys []*expr.Expr, calls []*rel.Call) bool {
	bounds, others := lists.Partition(keys, labels.Window.IsBound)
	return len(bounds) > 0 && labels.Input.CanCompute(slices.Concat(others, rel.CallInputs(calls))...)
}

// Summarize is Group for the planner's own use. It gives no row for a value of an enclosing query that has no input.
func (p *Planner) Summarize(in rel.Relation, keys []*expr.Expr, calls ...*rel.Call) rel.Computed {
	c := p.build.Compute(in, slices.Concat(keys, rel.CallInputs(calls)))
	c.Relation = p.groupByKeys(c, lists.Union(c.Outer, lists.Map(keys, c.ID)), calls)
	return c
}

// Distinct removes duplicate rows.
func (p *Planner) Distinct(in rel.Relation) rel.Relation {
	return p.groupByKeys(rel.Computed{Relation: in}, in.IDs, nil)
}

func (p *Planner) groupByKeys(in rel.Computed, keys []int, calls []*rel.Call) rel.Relation {
	for _, key := range keys {
		if other, ok := p.columns.OtherBound(in.Relation, key); ok {
			keys = lists.Union(keys, []int{other})
		}
	}
	what := "an aggregate or GROUP BY"
	if len(calls) == 0 {
		what = "DISTINCT or GROUP BY"
	}
	p.build.NoteHistorical(in.Relation, what)
	if bound, ok := p.columns.WindowBoundAmong(p.exact.StreamTimes(in.Relation), keys); ok && in.Endless() {
		return p.groupByBound(in, keys, calls, bound)
	}
	var times []int
	if !in.Endless() {
		times = lists.Intersect(in.Times(), keys)
	}
	spec := &graph.Aggregate{Keys: in.Positions(keys), Calls: p.lowerCalls(calls, in, false)}
	return p.build.MarkRetracting(p.build.Add(spec, slices.Concat(keys, rel.CallIDs(calls)), times, in.Relation),
		what+" without a window", "Add a window, such as WINDOW TUMBLE (SIZE '1 minute').")
}

// aggregateEach is an aggregate without GROUP BY in a correlated subquery. It must give a row for every
// value of the enclosing query, even for one that has no input.
func (p *Planner) aggregateEach(in rel.Relation, calls []*rel.Call) rel.Relation {
	in, exists := p.build.Mark(in)
	domain := p.supplier.Correlate(p.build.OneRow(), in.Outer)
	guarded := lists.Map(calls, func(c *rel.Call) *rel.Call {
		copied := *c
		copied.Filter = expr.Conjoin(append(exists.Conjuncts(), c.Filter.Conjuncts()...))
		copied.Args = lists.Map(c.Args, func(arg *expr.Expr) *expr.Expr { return expr.NewCase(exists, arg, scalar.Null(arg.Type)) })
		return &copied
	})
	c := p.build.Compute(p.joins.Join(graph.LeftJoin, domain, in), rel.CallInputs(guarded))
	return p.groupByKeys(c, c.Outer, guarded)
}

// Regroup restates an expression over the result of a grouping by some keys. It asks ungrouped about each
// column that the result lacks, and fails if that gives an error.
func (p *Planner) Regroup(e *expr.Expr, keys []*expr.Expr, grouped rel.Computed, ungrouped func(ref *expr.Expr) error) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if at := slices.IndexFunc(keys, node.Equal); at >= 0 {
			return p.columns.Ref(grouped.ID(keys[at]))
		}
		if node.Op != expr.Column || grouped.Has(node.Index) {
			return nil
		}
		sub := p.columns.At(node.Index).Subquery
		if sub == nil {
			p.report.Check(ungrouped(node), diag.Nowhere)
			return nil
		}
		for i, operand := range sub.Operands {
			sub.Operands[i] = p.Regroup(operand, keys, grouped, ungrouped)
		}
		for _, ref := range p.columns.Refs(lists.Without(sub.Rows.Outer, grouped.IDs)) {
			if ungrouped(ref) != nil {
				p.report.Fail(sqlerr.New(sqlerr.GroupingError, "subquery uses ungrouped column %q from outer query",
					p.columns.QualifiedName(ref.Index)).At(sub.Location))
			}
		}
		return nil
	})
}

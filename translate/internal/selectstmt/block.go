package selectstmt

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/collect"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/rel/ordering"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/windowclause"
)

// block is one SELECT. All its clauses are read before any box after WHERE is added, because only then is it
// known which calls they make.
type block struct {
	stmt  *pg.SelectStmt
	input collect.Input
	calls *collect.Calls
	locks *fromclause.Locking // or nil

	window *rel.Window // or nil
	slack  int64       // of WINDOW WSORT

	outputs    []scalar.Output
	groupBy    grouping.Sets
	having     []*expr.Expr
	order      scalar.Order
	distinctOn []*expr.Expr
	limit      ordering.Limit
}

// rewrite replaces each expression that is evaluated after grouping.
func (k *block) rewrite(with func(*expr.Expr) *expr.Expr) {
	for i, o := range k.outputs {
		k.outputs[i].Expr = scalar.KeepingCollation(o.Expr, with(o.Expr))
	}
	k.order, k.distinctOn, k.having = k.order.Rewritten(with), lists.Map(k.distinctOn, with), lists.Map(k.having, with)
	for _, over := range k.calls.Overs {
		over.Rewrite(with)
	}
	for _, set := range k.calls.Sets {
		set.Args = lists.Map(set.Args, with)
	}
}

// selectBlock translates a SELECT that is no set operation.
func (t *Translator) selectBlock(stmt *pg.SelectStmt, at fromclause.Context) rel.Result {
	from := t.from.From(stmt.FromClause, at)
	at = at.With(from.Names)
	rows := t.Where(stmt.WhereClause, from.Set, at)
	k := &block{stmt: stmt, locks: at.Locking, input: collect.Input{Rows: rows, Scope: at.Scope, Resamples: from.Resamples}}
	if clause := at.Text.Query.Window(stmt); clause != nil {
		t.readWindow(k, clause, t.Binder(at))
	}
	if k.window != nil {
		at = at.With(scope.Names{Fields: t.plan.Columns.Fields([]int{k.window.Start, k.window.End})})
	}
	k.input.IsGrouped = k.window != nil || len(stmt.GroupClause) > 0
	if t.readClauses(k, t.Binder(at), from.Names); k.locks != nil {
		t.checkBlockLocking(k)
		k.locks.CheckNames(from.Names, t.report)
	}
	if t.report.Failed() {
		return rel.Result{In: rows, Outputs: k.outputs}
	}
	return t.planBlock(k)
}

// readWindow reads WINDOW kind (options). WSORT groups nothing, and only orders the rows.
func (t *Translator) readWindow(k *block, clause *sqlfront.Window, b bind.Binder) {
	in := k.input.Rows
	if t.plan.Build.Findings.Streaming = true; clause.Kind != sqlfront.WSort {
		in = t.plan.Exact.WithStreamTime(in)
	}
	t.report.Check(windowclause.CheckOptions(clause), clause.Location)
	if t.report.Failed() || !t.plan.Exact.NeedTime(in, "WINDOW "+string(clause.Kind), clause.Location) {
		return
	}
	grouped := k.input
	grouped.IsGrouped = true
	w := windowclause.NewReader(t.report, t.typer, t.plan.Columns, b, in.Time).Clause(clause, in, t.collector(grouped))
	if clause.Kind == sqlfront.WSort {
		k.slack, k.order = w.Slack, scalar.Order{{Value: t.plan.Columns.Ref(w.Time)}}
	} else {
		k.window = w
	}
}

func (t *Translator) collector(input collect.Input) *collect.Collector {
	return collect.New(t.report, t.typer, t.plan.Columns, t.routines, input)
}

// readClauses binds all that is evaluated after WHERE, in the order in which PostgreSQL reports errors.
func (t *Translator) readClauses(k *block, b bind.Binder, from scope.Names) {
	const anything = bind.AllowSubqueries | bind.AllowAggregates | bind.AllowWindowFunctions | bind.AllowSetFunctions
	stmt, collector := k.stmt, t.collector(k.input)
	k.calls, b = &collector.Calls, b.CollectingIn(collector)
	collector.DefineWindows(b, stmt.WindowClause)
	k.outputs = t.selectList(b.In("the select list", anything), stmt.TargetList, k.input.Rows, from)
	k.having = b.In("HAVING", bind.AllowSubqueries|bind.AllowAggregates).Conditions(stmt.HavingClause, "HAVING")
	if len(stmt.SortClause) > 0 {
		isWSort := len(k.order) > 0
		k.order = b.Order(stmt.SortClause, func(node *pg.Node) *expr.Expr { return t.sortValue(b.In("ORDER BY", anything), node, k.outputs) })
		if isWSort && !k.input.Rows.FollowsTime(k.order) {
			t.report.Fail(sqlerr.New(sqlerr.WindowingError, "WINDOW WSORT needs an ORDER BY that begins with the time column ascending").
				At(syntax.Location(stmt.SortClause[0].GetSortBy().Node)))
		}
	}
	k.groupBy = readGroupBy(stmt, t.report, func(node *pg.Node) *expr.Expr {
		return t.groupKey(k, b.In("GROUP BY", bind.AllowSubqueries|bind.AllowSetFunctions), node)
	})
	syntax.CheckWidth(len(stmt.DistinctClause), t.report)
	for _, node := range stmt.DistinctClause {
		if node.GetNode() != nil {
			key := t.sortValue(b.In("DISTINCT ON", anything), node, k.outputs)
			t.typer.NeedEquality(key.Type, syntax.Location(node))
			k.distinctOn = append(k.distinctOn, key)
		}
	}
	isRecursive := func(id int) bool { return t.plan.Columns.At(id).IsRecursive }
	if calls := k.calls.Aggregates; len(calls) > 0 && slices.ContainsFunc(k.input.Rows.Own(), isRecursive) {
		t.report.Fail(sqlerr.New(sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term").At(calls[0].Location))
	}
	k.limit = t.limit(stmt, b)
}

// planBlock adds the boxes that follow WHERE, in SQL's order of evaluation.
func (t *Translator) planBlock(k *block) rel.Result {
	rows := k.input.Rows
	for _, join := range k.input.Resamples {
		rows = t.plan.Grouping.Resample(rows, join)
	}
	if k.input.IsGrouped || len(k.calls.Aggregates)+len(k.calls.Indicators) > 0 || len(k.having) > 0 && len(k.input.Resamples) == 0 {
		rows = t.group(k, rows)
	}
	if rows.Retracts() {
		t.clock.NoteConditions(k.having)
	}
	rows = t.plan.Build.Filter(rows, k.having...)
	rows = t.plan.Ordering.Over(rows, k.calls.Overs)
	rows = t.plan.Build.ExpandNested(rows, k.calls.Sets)
	rows = t.distinct(k, rows)
	rows = t.sortLockAndLimit(k, rows)
	return rel.Result{In: rows, Outputs: k.outputs, Order: k.order}
}

// distinct applies DISTINCT or DISTINCT ON, if there is one. It also computes the expressions that the select
// list shares with ORDER BY, so that they are evaluated once.
func (t *Translator) distinct(k *block, rows rel.Relation) rel.Relation {
	isPlain := len(k.stmt.DistinctClause) > 0 && len(k.distinctOn) == 0
	var values []*expr.Expr
	for i, o := range k.outputs {
		if isPlain {
			k.outputs[i].Expr = t.typer.Typed(o.Operand)
			t.typer.NeedEquality(o.Type, o.Location)
		}
		values = append(values, k.outputs[i].Expr)
	}
	// A term that repeats an output is that output, even if it is random().
	sameOutput := func(e *expr.Expr) *expr.Expr {
		if at := slices.IndexFunc(values, e.Equal); at >= 0 {
			return values[at]
		}
		return e
	}
	k.order, k.distinctOn = k.order.Rewritten(sameOutput), lists.Map(k.distinctOn, sameOutput)
	if isPlain {
		for i, term := range k.order {
			if !slices.Contains(values, term.Value) && i < len(k.stmt.SortClause) {
				t.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list").
					At(syntax.Location(k.stmt.SortClause[i].GetSortBy().Node)))
			}
		}
		grouped := t.plan.Grouping.Group(rows, values, nil, nil)
		k.rewrite(grouped.Replace)
		return grouped.Relation
	}
	c := t.plan.Build.Compute(t.plan.Subqueries.Supply(rows, values...), slices.Concat(k.order.Values(), k.distinctOn))
	if k.rewrite(c.Replace); len(k.distinctOn) == 0 {
		return c.Relation
	}
	return t.plan.Ordering.DistinctOn(c.Relation, k.distinctOn, k.order, syntax.Location(k.stmt.DistinctClause[0]))
}

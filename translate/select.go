package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// block is one SELECT. Its clauses are all read before any box after WHERE is added, because only
// then is it known which calls they make.
type block struct {
	rows        relation // after FROM and WHERE
	rowScope    *scope   // the names that an aggregate's arguments see
	resamplings []*resampling
	window      *window
	slack       int64 // of WINDOW WSORT
	isGrouped   bool  // by a clause, whatever the calls

	calls   []*call
	overs   []*overCall
	windows []namedWindow
	sets    []*setCall

	groupings    []groupingCall
	groupingSets []groupingSet

	outputs    []output
	keys       []*expr.Expr
	having     []*expr.Expr
	order      []sortTerm
	distinctOn []*expr.Expr
}

// owns reports whether a column is one of each row before grouping.
func (k *block) owns(id int) bool {
	return k.rows.has(id) && !slices.Contains(k.rows.outer, id) ||
		slices.ContainsFunc(k.resamplings, func(join *resampling) bool { return slices.Contains(callIDs(join.calls), id) })
}

// restate replaces each expression that is evaluated after grouping.
func (k *block) restate(with func(*expr.Expr) *expr.Expr) {
	for i := range k.outputs {
		k.outputs[i].Expr = with(k.outputs[i].Expr)
	}
	k.order, k.distinctOn, k.having = restated(k.order, with), mapped(k.distinctOn, with), mapped(k.having, with)
	for _, over := range k.overs {
		over.restate(with)
	}
	for _, set := range k.sets {
		set.args = mapped(set.args, with)
	}
}

func (b binder) selectBlock(stmt *pg.SelectStmt) result {
	from := b.from(stmt.FromClause)
	b.scope = b.scope.with(from.names)
	k := &block{rows: b.where(stmt.WhereClause, from.joinSet), rowScope: b.scope, resamplings: from.resamplings}
	b.block = k
	b.expose(k.rows)
	b.readWindow(stmt)
	if k.window != nil {
		b.scope = b.scope.with(names{fields: b.fieldsOf([]int{k.window.start, k.window.end})})
	}
	k.isGrouped = k.window != nil || len(stmt.GroupClause) > 0
	b.readClauses(stmt, from.names)
	b.checkNoAggregates()
	limit := b.limitOf(stmt)
	if b.failed() {
		return result{in: k.rows, outputs: k.outputs}
	}

	rows := k.rows
	for _, join := range k.resamplings {
		rows = b.resample(rows, join)
	}
	if k.isGrouped || len(k.calls)+len(k.groupings) > 0 || len(k.having) > 0 && len(k.resamplings) == 0 {
		rows = b.groupBlock(rows)
	}
	b.noteConditions(k.having, rows.schema().Retracts)
	rows = b.over(b.filter(rows, k.having...), k.overs)
	rows = b.expandNested(rows, k.sets)
	rows = b.sortAndLimit(b.distinct(stmt, rows), k.order, limit, k.slack)
	return result{rows, k.outputs, k.order}
}

func (b binder) where(clause *pg.Node, set joinSet) relation {
	b.exposeAll(set)
	conditions := b.in("WHERE", subqueries).conditions(clause)
	set.conditions = slices.Concat(set.conditions, conditions)
	rows := b.close(set)
	b.noteConditions(conditions, rows.endless())
	b.checkTimeRange(rows, conditions)
	return rows
}

func (b binder) readWindow(stmt *pg.SelectStmt) {
	if clause := b.text.Window(stmt); clause != nil {
		w := b.windowClause(clause, b.block.rows)
		if w != nil && clause.Kind == sqlfront.WSort {
			b.block.slack, b.block.order = w.slack, []sortTerm{{value: b.ref(w.time)}}
		} else {
			b.block.window = w
		}
	}
}

// readClauses binds all that is evaluated after WHERE.
func (b binder) readClauses(stmt *pg.SelectStmt, from names) {
	k := b.block
	b.defineWindows(stmt.WindowClause)
	const anything = subqueries | aggregates | windowFunctions | setFunctions
	k.outputs = b.in("the select list", anything).selectList(stmt.TargetList, from)
	k.having = b.in("HAVING", subqueries|aggregates).conditions(stmt.HavingClause)
	if len(stmt.SortClause) > 0 {
		isWSort := len(k.order) > 0
		k.order = b.sortTerms(stmt.SortClause, func(node *pg.Node) *expr.Expr { return b.in("ORDER BY", anything).sortValue(node, k.outputs) })
		if isWSort && !followsTime(k.order, k.rows) {
			b.fail(sqlerr.New(sqlerr.WindowingError, "WINDOW WSORT needs an ORDER BY that begins with the time column ascending").
				At(locationOf(stmt.SortClause[0].GetSortBy().Node)))
		}
	}
	b.in("GROUP BY", subqueries|setFunctions).readGroupBy(stmt)
	b.checkWidth(max(len(k.keys), len(stmt.DistinctClause)))
	for _, node := range stmt.DistinctClause {
		if node.GetNode() != nil {
			k.distinctOn = append(k.distinctOn, b.in("DISTINCT ON", anything).sortValue(node, k.outputs))
			b.needEquality(k.distinctOn[len(k.distinctOn)-1].Type, "equality", locationOf(node))
		}
	}
}

func (b binder) groupBlock(rows relation) relation {
	k := b.block
	var keySets []*setCall
	keySets, k.sets = setCallsIn(k.sets, k.keys)
	rows, k.rows.ids = b.expandNested(rows, keySets), merged(k.rows.ids, setIDs(keySets))
	for _, key := range b.determinedBy(k.commonKeys()) {
		for i, set := range k.groupingSets {
			k.groupingSets[i] = append(slices.Clip(set), len(k.keys))
		}
		k.keys = append(k.keys, key)
	}
	grouped := b.groupBySets(rows)
	ungrouped := func(ref *expr.Expr) *sqlerr.Error {
		if !k.owns(ref.Index) {
			return nil
		}
		b.refuse(slices.ContainsFunc(k.keys, ref.Equal), "a subquery that reads a key which only some grouping sets have", nowhere)
		err := sqlerr.New(sqlerr.GroupingError, `column "%s" must appear in the GROUP BY clause or be used in an aggregate function`,
			b.qualifiedName(ref.Index))
		if location, ok := b.locations[ref]; ok {
			return err.At(location)
		}
		return err
	}
	for _, c := range k.calls {
		for _, arg := range c.direct {
			b.regroup(arg, k.keys, grouped, ungrouped) // only to check it
		}
	}
	k.restate(func(e *expr.Expr) *expr.Expr {
		b.spend(len(k.keys))
		return b.regroup(e, k.keys, grouped, ungrouped)
	})
	return grouped.relation
}

// distinct applies DISTINCT, and computes what both the select list and ORDER BY need.
func (b binder) distinct(stmt *pg.SelectStmt, rows relation) relation {
	k := b.block
	isPlain := len(stmt.DistinctClause) > 0 && len(k.distinctOn) == 0
	var values []*expr.Expr
	for i, o := range k.outputs {
		if isPlain {
			k.outputs[i].Expr = b.typed(o.operand)
			b.needEquality(o.Type, "equality", o.location)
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
	k.order, k.distinctOn = restated(k.order, sameOutput), mapped(k.distinctOn, sameOutput)
	if isPlain {
		for i, term := range k.order {
			if !slices.Contains(values, term.value) && i < len(stmt.SortClause) {
				b.fail(sqlerr.New(sqlerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list").
					At(locationOf(stmt.SortClause[i].GetSortBy().Node)))
			}
		}
		grouped := b.group(rows, values, nil, nil)
		k.restate(b.replaceComputed(grouped))
		return grouped.relation
	}
	c := b.compute(b.provide(rows, values...), slices.Concat(sortExprs(k.order), k.distinctOn))
	if k.restate(b.replaceComputed(c)); len(k.distinctOn) == 0 {
		return c.relation
	}
	return b.distinctOn(c.relation, k.distinctOn, k.order, locationOf(stmt.DistinctClause[0]))
}

package translate

import (
	"slices"
	"strconv"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

const maxOutputs = 1664

// result is a query whose select list is yet to be computed, so that a UNION or an INSERT around
// it can still give its literals a type.
type result struct {
	in      relation
	outputs []output
	order   []sortTerm // over in
}

// materialize computes the outputs. They are the own columns of the relation, in order.
func (t *translator) materialize(r result) relation {
	for _, o := range r.outputs {
		t.notRecord(o.operand)
	}
	return t.materializeInner(r)
}

// materializeInner is for a result that the statement goes on to select from, which may hold records.
func (t *translator) materializeInner(r result) relation {
	exprs := mapped(r.outputs, func(o output) *expr.Expr {
		if o.Type.Kind == types.Record {
			return o.Expr
		}
		return t.typed(o.operand)
	})
	in := t.provide(r.in, exprs...)
	ids := make([]int, len(exprs))
	for i, e := range exprs {
		ids[i] = t.newColumnFor(r.outputs[i].name, e)
	}
	return t.mapTo(in, slices.Concat(ids, in.outer), slices.Concat(exprs, t.refs(in.outer)))
}

// resultOf is the result that has the own columns of a relation.
func (t *translator) resultOf(rows relation) result {
	return result{in: rows, outputs: mapped(rows.own(), func(id int) output { return output{t.columns[id].name, unwritten(t.ref(id))} })}
}

// query reads a SELECT, a VALUES or a set operation that can see the given names.
func (b binder) query(stmt *pg.SelectStmt, around *scope) result {
	if b.failed() {
		return result{in: b.oneRow()}
	}
	b = binder{translator: b.translator, text: b.text, inView: b.inView, defined: b.defined, scope: &scope{parent: around}}
	b.refuse(stmt.IntoClause != nil, "SELECT INTO", stmt.IntoClause.GetRel().GetLocation())
	b.refuse(len(stmt.LockingClause) > 0, "FOR UPDATE or FOR SHARE", nowhere)
	b.defineCTEs(stmt.WithClause)
	switch {
	case len(stmt.ValuesLists) > 0:
		return b.orderResult(stmt, b.values(stmt.ValuesLists))
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		return b.orderResult(stmt, b.setOperation(stmt))
	}
	return b.selectBlock(stmt)
}

// defineCTEs adds a WITH clause to the binder's scope. Each is computed once, however often it is read.
func (b binder) defineCTEs(with *pg.WithClause) {
	b.scope.ctes, b.scope.widths = map[string]relation{}, map[string]int{}
	for i, node := range with.GetCtes() {
		cte := node.GetCommonTableExpr()
		stmt := cte.Ctequery.GetSelectStmt()
		b.refuse(stmt == nil, "a statement that writes in WITH", cte.Location)
		b.refuse(cte.SearchClause != nil || cte.CycleClause != nil, "SEARCH or CYCLE", cte.Location)
		if _, taken := b.scope.ctes[cte.Ctename]; taken {
			b.fail(sqlerr.New(sqlerr.DuplicateAlias, "WITH query name %q specified more than once", cte.Ctename).At(cte.Location))
		}
		if with.Recursive && !b.failed() && b.isRecursive(cte, with.Ctes[i+1:]) {
			b.scope.ctes[cte.Ctename] = b.recursion(cte)
		} else {
			r, width := b.queryKeepingTime(stmt, b.scope)
			b.scope.ctes[cte.Ctename], b.scope.widths[cte.Ctename] = b.materializeFrom(b.renamed(r, cte)), width
		}
	}
}

// renamed gives a result the names that a WITH query has for its columns.
func (t *translator) renamed(r result, cte *pg.CommonTableExpr) result {
	if len(cte.Aliascolnames) > len(r.outputs) {
		t.fail(sqlerr.New(sqlerr.InvalidColumnReference, "WITH query %q has %d columns available but %d columns specified",
			cte.Ctename, len(r.outputs), len(cte.Aliascolnames)).At(cte.Location))
		return r
	}
	for i, name := range stringsOf(cte.Aliascolnames) {
		r.outputs[i].name = name
	}
	return r
}

// orderResult applies the ORDER BY and LIMIT of a VALUES or a set operation.
func (b binder) orderResult(stmt *pg.SelectStmt, rows relation) result {
	r := b.resultOf(rows)
	inside := b.within(b.scope.with(names{fields: b.fieldsOf(rows.own())})).in("ORDER BY", 0)
	order := b.sortTerms(stmt.SortClause, func(node *pg.Node) *expr.Expr {
		e := inside.sortValue(node, r.outputs)
		if e.Op != expr.Column && len(stmt.ValuesLists) == 0 {
			b.fail(sqlerr.New(sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").At(locationOf(node)).
				WithDetail("Only result column names can be used, not expressions or functions."))
		}
		return e
	})
	r.in, r.order = b.sortAndLimit(rows, order, b.limitOf(stmt), 0), order
	return r
}

func (b binder) values(lists []*pg.Node) relation {
	rows := b.valueRows(lists, b.in("VALUES", subqueries).bind)
	exprs := mapped(rows, func(row []operand) []*expr.Expr { return make([]*expr.Expr, len(row)) })
	var ids []int
	for i := range rows[0] {
		column, common := b.unify("VALUES", mapped(rows, func(row []operand) operand { return row[i] }))
		for row, e := range column {
			exprs[row][i] = e
		}
		ids = append(ids, b.newColumn("column"+strconv.Itoa(i+1), common))
	}
	return b.rowsOf(ids, exprs)
}

// valueRows reads the lists of a VALUES, and gives at least one row, all of the same length.
func (b binder) valueRows(lists []*pg.Node, bind func(*pg.Node) operand) [][]operand {
	rows := mapped(lists, func(list *pg.Node) []operand { return mapped(list.GetList().Items, bind) })
	b.checkWidth(len(rows[0]))
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			b.fail(sqlerr.New(sqlerr.SyntaxError, "VALUES lists must all be the same length").At(row[0].location))
			return rows[:1]
		}
	}
	return rows
}

// rowsOf is the relation that has the given rows.
func (t *translator) rowsOf(ids []int, rows [][]*expr.Expr) relation {
	if !slices.ContainsFunc(rows, func(row []*expr.Expr) bool { return len(idsIn(row...)) > 0 }) {
		return t.emit(&graph.Values{Rows: rows}, ids, nil)
	}
	return t.union(ids, mapped(rows, func([]*expr.Expr) relation { return t.oneRow() }), rows)
}

func (t *translator) checkWidth(outputs int) {
	if outputs > maxOutputs {
		t.fail(sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", maxOutputs))
	}
}

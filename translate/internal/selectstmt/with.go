package selectstmt

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// With translates a WITH clause, which may be nil, and adds its queries to a context. Each is computed once,
// however often it is read.
func (t *Translator) With(with *pg.WithClause, at fromclause.Context) fromclause.Context {
	if with == nil {
		return at
	}
	at.CTEs = at.CTEs.Nested()
	for i, node := range with.Ctes {
		cte := node.GetCommonTableExpr()
		stmt := cte.Ctequery.GetSelectStmt()
		t.report.Refuse(stmt == nil, "a statement that writes in WITH", cte.Location)
		t.report.Refuse(cte.SearchClause != nil || cte.CycleClause != nil, "SEARCH or CYCLE", cte.Location)
		if at.CTEs.Defines(cte.Ctename) {
			t.report.Fail(sqlerr.New(sqlerr.DuplicateAlias, "WITH query name %q specified more than once", cte.Ctename).At(cte.Location))
		}
		if with.Recursive && !t.report.Failed() && syntax.IsRecursive(cte, with.Ctes[i+1:], t.report) {
			rows := t.recursion(cte, at)
			at.CTEs.Define(cte.Ctename, rows, len(rows.Own()))
		} else {
			r, width := t.QueryKeepingTime(stmt, at)
			at.CTEs.Define(cte.Ctename, t.plan.Build.MaterializeFrom(t.renamed(r, cte)), width)
		}
	}
	return at
}

// renamed gives a result the names that a WITH query lists for its columns.
func (t *Translator) renamed(r rel.Result, cte *pg.CommonTableExpr) rel.Result {
	if len(cte.Aliascolnames) > len(r.Outputs) {
		t.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "WITH query %q has %d columns available but %d columns specified",
			cte.Ctename, len(r.Outputs), len(cte.Aliascolnames)).At(cte.Location))
		return r
	}
	for i, name := range syntax.Words(cte.Aliascolnames) {
		r.Outputs[i].Name = name
	}
	return r
}

// recursion translates a WITH query that reads itself.
func (t *Translator) recursion(cte *pg.CommonTableExpr, at fromclause.Context) rel.Relation {
	stmt, build := cte.Ctequery.GetSelectStmt(), t.plan.Build
	seed := build.Materialize(t.renamed(t.Query(stmt.Larg, at), cte))
	previous := build.LoopInput(seed)
	at.CTEs.Define(cte.Ctename, previous, len(previous.Own()))
	step := t.recursiveTerm(t.Query(stmt.Rarg, at), previous, cte)
	t.report.Refuse(len(step.Outer) > len(seed.Outer), "a recursive term that reads more of an enclosing query than the term before it", cte.Location)
	if t.report.Failed() {
		return seed
	}
	out := build.Loop(seed, previous, step, !stmt.All)
	if !stmt.All {
		build.NoteHistorical(out, "UNION without ALL")
	}
	if out.Endless() {
		t.report.Fail(sqlerr.Unsupported("WITH RECURSIVE over input that goes on changing").At(cte.Location).
			WithHint("It is available in a query that ends, over tables, materialized views and streams in schema history."))
	}
	return out
}

// recursiveTerm gives the result of a recursive term the columns of the previous iteration.
func (t *Translator) recursiveTerm(r rel.Result, previous rel.Relation, cte *pg.CommonTableExpr) rel.Relation {
	own, columns := previous.Own(), t.plan.Columns
	if len(r.Outputs) != len(own) {
		t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "each UNION query must have the same number of columns").At(cte.Location))
		return previous
	}
	exprs := make([]*expr.Expr, len(own))
	for i, first := range columns.Refs(own) {
		pair, common := t.typer.Unify("UNION", scalar.Synthetic(first), r.Outputs[i].Operand)
		if exprs[i] = pair[1]; common != first.Type {
			t.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "recursive query %q column %d has type %s in non-recursive term but type %s overall",
				cte.Ctename, i+1, first.Type, common).At(cte.Location).WithHint("Cast the output of the non-recursive term to the correct type."))
		}
	}
	in := t.plan.Subqueries.Supply(r.In, exprs...)
	outer := lists.Union(previous.Outer, in.Outer)
	return t.plan.Build.Map(in, slices.Concat(own, outer), slices.Concat(exprs, columns.Refs(outer)))
}

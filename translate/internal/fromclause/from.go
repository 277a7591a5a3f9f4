// Package fromclause translates a FROM clause: named relations, views, superboxes, subqueries, functions and joins.
package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/rel/planner"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/routine"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// Queries translates what a FROM clause may have inside it.
type Queries interface {
	// Query translates a nested SELECT, VALUES or set operation.
	Query(stmt *pg.SelectStmt, at Context) rel.Result
	// QueryKeepingTime is Query for one that may end in keep_time(). It also gives the number of visible outputs.
	QueryKeepingTime(stmt *pg.SelectStmt, at Context) (r rel.Result, width int)
	// Binder reads expressions, which may have subqueries.
	Binder(at Context) bind.Binder
}

// Reader translates the FROM clauses of one statement.
type Reader struct {
	report   *diag.Reporter
	typer    *typing.Typer
	library  *resolve.Library
	routines *routine.Inliner
	plan     planner.Planners
	queries  Queries
	defines  *catalog.Relation // the persistent query being translated, or nil
	view     *catalog.Relation // the one whose text is being read, or nil
}

// NewReader makes a Reader. defines is the relation that the statement's query is to feed, or nil.
func NewReader(report *diag.Reporter, typer *typing.Typer, library *resolve.Library, routines *routine.Inliner,
	plan planner.Planners, queries Queries, defines *catalog.Relation,
) *Reader {
	return &Reader{report, typer, library, routines, plan, queries, defines, nil}
}

// Source is a FROM clause or a part of one. Its inner joins are left open for WHERE to add conditions to.
type Source struct {
	Set       joins.Set
	Names     scope.Names
	Resamples []*grouping.ResampleJoin // which wait until their aggregates are known
}

// SourceOf is the source that has one relation.
func SourceOf(rows rel.Relation, names scope.Names) Source {
	return Source{Set: joins.SetOf(rows), Names: names}
}

// oneRow is the source of a SELECT without FROM. It also stands in for one that could not be translated.
func (r *Reader) oneRow() Source { return SourceOf(r.plan.Build.OneRow(), scope.Names{}) }

// From translates a FROM clause.
func (r *Reader) From(nodes []*pg.Node, at Context) Source {
	if len(nodes) == 0 {
		return r.oneRow()
	}
	all := r.item(nodes[0], at, scope.Names{})
	for _, node := range nodes[1:] {
		all = r.crossItem(all, node, at, scope.Names{})
	}
	return all
}

// Cross pairs each row of one source with each row of another.
func (r *Reader) Cross(left, right Source) Source {
	return Source{left.Set.Plus(right.Set), scope.Merge(left.Names, right.Names, r.report), slices.Concat(left.Resamples, right.Resamples)}
}

// crossItem pairs each row of a source with those of the next item. earlier is what else LATERAL can see.
func (r *Reader) crossItem(left Source, node *pg.Node, at Context, earlier scope.Names) Source {
	r.plan.Subqueries.ExposeAll(left.Set)
	left, right, applied := r.apply(graph.InnerJoin, left, node, at, scope.Merge(earlier, left.Names, r.report))
	if applied {
		return left
	}
	return r.Cross(left, right)
}

// item translates one item. lateral has the names to its left, which it sees if it is LATERAL or a function.
func (r *Reader) item(node *pg.Node, at Context, lateral scope.Names) Source {
	if r.report.Failed() {
		return r.oneRow()
	}
	columns, build := r.plan.Columns, r.plan.Build
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		rows, item := r.named(n.RangeVar, at)
		return SourceOf(rows, columns.Declare(item, syntax.Alias(n.RangeVar.Alias)))
	case *pg.Node_RangeSubselect:
		if n.RangeSubselect.Lateral {
			at = at.With(lateral)
		}
		outer := at.Locking
		at.Locking = outer.cover("", n.RangeSubselect.Alias)
		rows, width := r.nested(n.RangeSubselect.Subquery.GetSelectStmt(), at, outer, build.MaterializeFrom)
		item := scope.Item{Name: "unnamed_subquery", Fields: columns.Fields(rows.Own()).HideFrom(width)}
		return SourceOf(rows, columns.Declare(item, syntax.Alias(n.RangeSubselect.Alias)))
	case *pg.Node_RangeFunction:
		if at.Locking = nil; syntax.IsWindowTable(n.RangeFunction) {
			return r.windowTable(n.RangeFunction, at)
		}
		if stored := at.Text.Superbox(n.RangeFunction); stored != nil {
			return r.superbox(stored, n.RangeFunction, at)
		}
		at.Text.Mentions().NoteFunction(syntax.FirstCall(n.RangeFunction).GetLocation(), n.RangeFunction)
		expansion, names := r.tableFunction(n.RangeFunction, at.With(lateral))
		return SourceOf(build.Expand(build.OneRow(), expansion), names)
	case *pg.Node_JoinExpr:
		return r.join(n.JoinExpr, at, lateral)
	case *pg.Node_RangeTableSample:
		return r.sample(n.RangeTableSample, at)
	}
	r.report.Fail(sqlerr.Unsupported("this kind of FROM item").At(syntax.Location(node)))
	return r.oneRow()
}

func (r *Reader) constants(at Context) constant.Evaluator {
	return constant.NewEvaluator(r.report, r.typer, r.queries.Binder(at))
}

// Package selectstmt translates a query: a SELECT and its clauses, VALUES, set operations, WITH, and the
// subqueries in expressions. It reads the syntax, and has the relational planners add the boxes.
package selectstmt

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/rel/planner"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/routine"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// Translator translates the queries of one statement. It implements fromclause.Queries.
type Translator struct {
	report   *diag.Reporter
	typer    *typing.Typer
	clock    *present.Tracker
	routines *routine.Inliner
	plan     planner.Planners
	binder   bind.Binder
	from     *fromclause.Reader
	// keptTimes has each keep_time() that stands where it may, with the number of hidden columns that it has added.
	keptTimes map[*pg.ResTarget]int
}

// New makes a Translator. defines is the relation that the statement's query is to feed, or nil.
func New(report *diag.Reporter, typer *typing.Typer, clock *present.Tracker, library *resolve.Library, routines *routine.Inliner,
	plan planner.Planners, defines *catalog.Relation,
) *Translator {
	t := &Translator{
		report: report, typer: typer, clock: clock, routines: routines, plan: plan,
		binder: bind.New(report, typer, clock, plan.Columns, routines), keptTimes: map[*pg.ResTarget]int{},
	}
	t.from = fromclause.NewReader(report, typer, library, routines, plan, t, defines)
	return t
}

// From is the reader of FROM clauses.
func (t *Translator) From() *fromclause.Reader { return t.from }

// Binder implements fromclause.Queries.
func (t *Translator) Binder(at fromclause.Context) bind.Binder {
	return t.binder.Open(at.Text, at.Scope, subqueries{t, at.CTEs})
}

// Query implements fromclause.Queries.
func (t *Translator) Query(stmt *pg.SelectStmt, at fromclause.Context) rel.Result {
	if t.report.Failed() {
		return rel.Result{In: t.plan.Build.OneRow()}
	}
	t.report.Refuse(stmt.IntoClause != nil, "SELECT INTO", stmt.IntoClause.GetRel().GetLocation())
	locks := at.Locking.With(stmt.LockingClause)
	if at.Locking = nil; locks != nil {
		t.checkLocking(stmt, locks)
	}
	switch at = t.With(stmt.WithClause, at); {
	case len(stmt.ValuesLists) > 0:
		return t.orderResult(stmt, t.values(stmt.ValuesLists, at), at)
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		return t.orderResult(stmt, t.setOperation(stmt, at), at)
	}
	at.Locking = locks
	return t.selectBlock(stmt, at)
}

// Where joins the relations of a FROM clause, and filters them by a WHERE clause, which may be nil. The context
// has the names of the FROM clause. The result becomes what subqueries in later clauses refer to.
func (t *Translator) Where(clause *pg.Node, set joins.Set, at fromclause.Context) rel.Relation {
	t.plan.Subqueries.ExposeAll(set)
	conditions := t.Binder(at).In("WHERE", bind.AllowSubqueries).Conditions(clause, "WHERE")
	set.Conditions = slices.Concat(set.Conditions, conditions)
	rows := t.plan.Joins.Close(set)
	if rows.Endless() {
		t.clock.NoteConditions(conditions)
	}
	t.plan.Build.NoteTimeRange(rows, conditions)
	t.plan.Subqueries.Expose(rows)
	return rows
}

// orderResult applies the ORDER BY and LIMIT of a VALUES or a set operation.
func (t *Translator) orderResult(stmt *pg.SelectStmt, rows rel.Relation, at fromclause.Context) rel.Result {
	columns := t.plan.Columns
	outputs := lists.Map(rows.Own(), func(id int) scalar.Output {
		return scalar.Output{Name: columns.At(id).Name, Operand: scalar.Synthetic(columns.Ref(id))}
	})
	b := t.Binder(at.With(scope.Names{Fields: columns.Fields(rows.Own())})).In("ORDER BY", 0)
	order := b.Order(stmt.SortClause, func(node *pg.Node) *expr.Expr {
		e := t.sortValue(b, node, outputs)
		if e.Op != expr.Column && len(stmt.ValuesLists) == 0 {
			t.report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").At(syntax.Location(node)).
				WithDetail("Only result column names can be used, not expressions or functions."))
		}
		return e
	})
	return rel.Result{In: t.plan.Ordering.SortAndLimit(rows, order, t.limit(stmt, t.Binder(at)), 0), Outputs: outputs, Order: order}
}

package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// Insert translates an INSERT. Its plan ends, and has exactly the target's columns.
func Insert(insert *sqlfront.Insert, env *Env) (*Write, error) {
	stmt := insert.Stmt
	write, err := writeTo(stmt.Relation, "insert into", env)
	if err != nil {
		return nil, err
	}
	write.Needs, write.Inserts = access.Insert, true
	w := newWriter(write, stmt.Relation, insert.Query, env)
	w.t.report.Refuse(w.at.Text.Query.HasClosingClause(), "EMIT CHANGES, SINCE or FOR in an INSERT", diag.Nowhere)
	w.write.Plan = w.t.complete(w.insertedRows(stmt))
	if stmt.OnConflictClause != nil {
		w.onConflict(stmt.OnConflictClause)
	}
	return w.finish(stmt.ReturningList)
}

func (w *writer) insertedRows(insert *pg.InsertStmt) rel.Relation {
	t, build := w.t, w.t.plan.Build
	at := t.queries.With(insert.WithClause, w.at)
	into, ids := t.assigner().into(w.write.Target, w.onTarget(insert.Cols, "insert into")), t.plan.Columns.NewStored(w.write.Target.Columns)
	into.overriding = insert.Override
	stmt, makeRow := insert.SelectStmt.GetSelectStmt(), into.row
	if len(w.write.Views) > 0 && len(insert.Cols) == 0 {
		makeRow = w.rowsOfView(into)
	}
	switch {
	case stmt == nil: // DEFAULT VALUES
		return build.Values(ids, [][]*expr.Expr{into.row(nil)})
	case len(stmt.ValuesLists) > 0 && stmt.WithClause == nil && stmt.SortClause == nil && stmt.LimitCount == nil && stmt.LimitOffset == nil:
		// Each value is converted for its column by itself, with no common type between rows.
		b := t.queries.Binder(at).In("VALUES", bind.AllowSubqueries)
		rows := t.queries.ValueRows(stmt.ValuesLists, func(node *pg.Node) scalar.Operand { return valueOrDefault(b, node) })
		return build.Values(ids, lists.Map(rows, makeRow))
	}
	r := t.queries.Query(stmt, at)
	row := makeRow(scalar.Operands(r.Outputs))
	return build.Map(t.plan.Subqueries.Supply(r.In, row...), ids, row)
}

// OnConflict says what becomes of a row whose key is taken. Its expressions are over the existing row
// followed by the proposed one.
type OnConflict struct {
	Arbiters []uint64     // the unique indexes that are looked at
	Row      []*expr.Expr // what replaces the existing row, or nil to do nothing
	Where    *expr.Expr
}

func (w *writer) onConflict(clause *pg.OnConflictClause) {
	t, target := w.t, w.write.Target
	t.report.Refuse(target.Kind != catalog.Table, "ON CONFLICT on a stream", clause.Location)
	if clause.Infer != nil { // naming the key counts as reading it
		w.write.Needs |= access.Select
	}
	if w.write.OnConflict = (&OnConflict{Arbiters: w.arbiters(clause)}); clause.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		return
	}
	existing, existingNames := w.targetRow(w.alias)
	proposed, proposedNames := w.targetRow(&scope.Alias{Name: "excluded"})
	b := t.queries.Binder(w.at.With(scope.Merge(existingNames, proposedNames, t.report))).In("ON CONFLICT", 0)
	both := rel.Relation{IDs: slices.Concat(existing, proposed)}
	w.write.Needs |= access.Update
	w.write.OnConflict.Row = lists.Map(t.assigner().set(b, target, t.plan.Columns.Refs(existing), w.onTarget(clause.TargetList, "update")), both.Localize)
	w.write.OnConflict.Where = both.Localize(scalar.AllOf(b.Conditions(clause.WhereClause, "WHERE")...))
}

package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// Insert translates an INSERT. Its plan ends.
func Insert(insert *sqlfront.Insert, env *Env) (*Write, error) {
	stmt := insert.Stmt
	write, err := writeTo(stmt.Relation, "insert into", env)
	if err != nil {
		return nil, err
	}
	write.Needs, write.Inserts = access.Insert, true
	w := newWriter(write, stmt.Relation, insert.Query, env)
	w.t.report.Refuse(w.at.Text.Query.HasClosingClause(), "EMIT CHANGES, SINCE or FOR in an INSERT", diag.Nowhere)
	w.at = w.t.queries.With(stmt.WithClause, w.at)
	rows := w.insertedRows(stmt)
	if w.t.report.Failed() {
		return nil, w.t.report.Err()
	}
	w.startWith(rows)
	row := w.t.plan.Columns.Refs(rows.IDs)
	written := w.newValues(row)
	if stmt.OnConflictClause != nil {
		written = w.onConflict(stmt.OnConflictClause, written)
	}
	if w.returning(stmt.ReturningList, written, scope.Names{}); w.carriesSubqueries() {
		rows = w.t.plan.Build.Materialize(rel.Result{In: w.subqueryRows(), Outputs: unnamed(slices.Concat(row, w.t.plan.Columns.Refs(w.carried)))})
	}
	w.write.Plan = w.t.complete(rows)
	return w.finish()
}

func (w *writer) insertedRows(insert *pg.InsertStmt) rel.Relation {
	t, build, at := w.t, w.t.plan.Build, w.at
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
// followed by the proposed one, and by the last columns of the plan.
type OnConflict struct {
	Arbiters []uint64     // the unique indexes that are looked at
	Row      []*expr.Expr // what replaces the existing row, or nil to do nothing
	Where    *expr.Expr
}

// onConflict reads the clause. Given what the plan knows of a proposed row, it says what that knows of the row which is written.
func (w *writer) onConflict(clause *pg.OnConflictClause, proposal func(int) *expr.Expr) (written func(int) *expr.Expr) {
	t, target := w.t, w.write.Target
	t.report.Refuse(target.Kind != catalog.Table, "ON CONFLICT on a stream", clause.Location)
	if clause.Infer != nil { // naming the key counts as reading it
		w.write.Needs |= access.Select
	}
	if w.write.OnConflict = (&OnConflict{Arbiters: w.arbiters(clause)}); clause.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		return proposal
	}
	shared := w.conflictKey(proposal)
	existing, existingNames := w.targetRow(w.alias, shared)
	proposed, proposedNames := w.targetRow(&scope.Alias{Name: "excluded"}, proposal)
	b := t.queries.Binder(w.at.With(scope.Merge(existingNames, proposedNames, t.report))).In("ON CONFLICT", bind.AllowSubqueries)
	w.write.Needs |= access.Update
	old, both := t.plan.Columns.Refs(existing), slices.Concat(existing, proposed)
	row := t.assigner().set(b, target, old, w.onTarget(clause.TargetList, "update"))
	w.write.OnConflict.Row = w.localize(row, both, "ON CONFLICT")
	w.write.OnConflict.Where = w.localize([]*expr.Expr{scalar.AllOf(b.Conditions(clause.WhereClause, "WHERE")...)}, both, "ON CONFLICT")[0]
	return func(column int) *expr.Expr {
		switch {
		case t.report.Failed():
		case row[column].Equal(t.plan.Columns.Ref(proposed[column])):
			return proposal(column)
		case row[column].Equal(old[column]):
			return shared(column)
		}
		return nil
	}
}

// conflictKey says what the plan knows of an existing row: the columns of the arbiters' keys, which it shares with the proposed one.
func (w *writer) conflictKey(proposal func(int) *expr.Expr) func(int) *expr.Expr {
	return func(column int) *expr.Expr {
		target := w.write.Target
		lacksIt := func(id uint64) bool {
			return !slices.Contains(w.t.env.Catalog.ByID(id).Index.KeyColumns(), target.Number(column))
		}
		if slices.ContainsFunc(w.write.OnConflict.Arbiters, lacksIt) || !isIdenticalIfEqual(target.Columns[column].Type) {
			return nil
		}
		return proposal(column)
	}
}

// isIdenticalIfEqual leaves out types such as numeric, in which 1.0 equals 1.00.
func isIdenticalIfEqual(t types.Type) bool {
	return t.IsInteger() || t.IsString() || t.IsTimestamp() || slices.Contains([]types.Kind{types.Bool, types.Date, types.UUID, types.Bytea, types.Enum}, t.Kind)
}

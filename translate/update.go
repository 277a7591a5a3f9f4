package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/locking"
	"aurora-sql/translate/internal/scalar"
)

// Update translates an UPDATE.
func Update(stmt *pg.UpdateStmt, env *Env) (*Write, error) {
	write, err := writeToTable(stmt.Relation, "UPDATE", "update", env)
	if err != nil {
		return nil, err
	}
	write.Needs, write.Deletes, write.Inserts = access.Update, true, true
	w := newWriter(write, stmt.Relation, nil, env)
	w.change(stmt.WithClause, stmt.FromClause, stmt.WhereClause, stmt.ReturningList, func(b bind.Binder, old []*expr.Expr) []*expr.Expr {
		return w.t.assigner().set(b.In("UPDATE", bind.AllowSubqueries), write.Target, old, w.onTarget(stmt.TargetList, "update"))
	})
	return w.finish()
}

// Delete translates a DELETE.
func Delete(stmt *pg.DeleteStmt, env *Env) (*Write, error) {
	if IsHistory(stmt.Relation, env) {
		return erase(stmt, env)
	}
	write, err := writeToTable(stmt.Relation, "DELETE", "delete from", env)
	if err != nil {
		return nil, err
	}
	write.Needs, write.Deletes = access.Delete, true
	w := newWriter(write, stmt.Relation, nil, env)
	w.change(stmt.WithClause, stmt.UsingClause, stmt.WhereClause, stmt.ReturningList, func(bind.Binder, []*expr.Expr) []*expr.Expr { return nil })
	return w.finish()
}

// Truncate translates the TRUNCATE of one table, or of a stream's history.
func Truncate(name *pg.RangeVar, env *Env) (*Write, error) {
	target, err := Target(name, env)
	if err == nil {
		err = checkIsTable(target, name, "TRUNCATE")
	}
	if err != nil && !IsHistory(name, env) {
		return nil, err
	}
	w, err := Delete(&pg.DeleteStmt{Relation: name}, env)
	if err == nil {
		w.Needs = access.Truncate
	}
	return w, err
}

// writeToTable is writeTo for a statement that changes rows.
func writeToTable(name *pg.RangeVar, verb, action string, env *Env) (*Write, error) {
	write, err := writeTo(name, action, env)
	if err != nil {
		return nil, err
	}
	return write, checkIsTable(write.Target, name, verb)
}

func checkIsTable(target *catalog.Relation, name *pg.RangeVar, verb string) error {
	if target.Kind == catalog.Table {
		return nil
	}
	refusal := sqlerr.New(sqlerr.WrongObjectType, `%s does not apply to stream "%s"`, verb, target.Name).At(name.Location)
	if verb == "UPDATE" {
		return refusal.WithHint("A stream is only ever appended to. Keep rows that change in a table.")
	}
	schema := name.Schemaname
	if target.Name != name.Relname { // the statement names a view of it
		schema = target.Schema
	}
	return refusal.WithHint("To erase rows that it has stored, name its history: %s.%s.", catalog.HistorySchema, sqlfront.QuoteName(schema, target.Name))
}

// change plans an UPDATE or a DELETE. Each row of the plan is an old row of the target, followed by what replace makes of it,
// and by what it carries for RETURNING.
func (w *writer) change(with *pg.WithClause, others []*pg.Node, where *pg.Node, returning []*pg.Node, replace func(b bind.Binder, old []*expr.Expr) []*expr.Expr) {
	t := w.t
	w.at = t.queries.With(with, w.at)
	at := w.at
	table := t.plan.Build.ScanContents(w.write.Target)
	from := fromclause.SourceOf(w.visibleRows(table))
	var other fromclause.Source
	if len(others) > 0 {
		other = t.queries.From().From(others, at)
		from = t.queries.From().Cross(from, other)
	}
	at = at.With(from.Names)
	locked := locking.NewTable(w.write.Target, table, locking.Mode{Strength: locking.Update})
	locked.IsTarget = true
	rows := t.plan.Locking.Lock(t.queries.Where(where, from.Set, at), []*locking.Table{locked}, graph.Unlimited)
	t.plan.Subqueries.Expose(rows) // the subqueries of SET see the newest version of each row
	old := t.plan.Columns.Refs(table.IDs)
	replacement := replace(t.queries.Binder(at), old)
	if keepsKey(w.write.Target, old, replacement) {
		locked.Strength = locking.NoKeyUpdate
	}
	returned := w.newValues(replacement)
	if !w.write.Inserts {
		returned = func(column int) *expr.Expr { return old[column] }
	}
	w.startWith(rows)
	if ids := w.returning(returning, returned, other.Names); w.carriesSubqueries() {
		if rows = w.subqueryRows(); w.write.Inserts { // what is written is what the subqueries have read, even if it is volatile
			replacement = t.plan.Columns.Refs(ids)
		}
	}
	outputs := slices.Concat(old, replacement, t.plan.Columns.Refs(w.carried))
	w.write.Plan = t.complete(t.plan.Build.Materialize(rel.Result{In: rows, Outputs: unnamed(outputs)}))
	w.noteReads(table.IDs)
}

// keepsKey reports whether a row of a table is sure to have the same primary key as that which it replaces.
func keepsKey(table *catalog.Relation, old, replacement []*expr.Expr) bool {
	return len(table.Key) > 0 && len(replacement) == len(old) && !slices.ContainsFunc(table.Key, func(i int) bool { return !old[i].Equal(replacement[i]) })
}

func unnamed(values []*expr.Expr) []scalar.Output {
	return lists.Map(values, func(e *expr.Expr) scalar.Output { return scalar.Output{Operand: scalar.Synthetic(e)} })
}

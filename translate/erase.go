package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// IsHistory reports whether a name is in schema history, so that to delete from it is to erase rows of a stream.
func IsHistory(name *pg.RangeVar, env *Env) bool { return Qualify(name, env) == catalog.HistorySchema }

// erase translates a DELETE from the history of a stream.
func erase(stmt *pg.DeleteStmt, env *Env) (*Write, error) {
	target, err := env.namespace().Relation(stmt.Relation, catalog.HistorySchema)
	if err != nil {
		return nil, err
	}
	w := newWriter(&Write{Target: target, Needs: access.Delete, Erases: true}, stmt.Relation, nil, env)
	t, columns := w.t, w.t.plan.Columns
	at := t.queries.With(stmt.WithClause, w.at)
	history, rowID := t.plan.Build.ScanIdentified(target)
	named := slices.DeleteFunc(slices.Clone(history.IDs), func(id int) bool { return id == rowID })
	item := scope.Item{Name: target.Name, Schema: catalog.HistorySchema, Fields: columns.Fields(named).HideFrom(len(target.Columns))}
	from := fromclause.SourceOf(history, columns.Declare(item, w.alias))
	if len(stmt.UsingClause) > 0 {
		from = t.queries.From().Cross(from, t.queries.From().From(stmt.UsingClause, at))
	}
	at = at.With(from.Names)
	rows := t.queries.Where(stmt.WhereClause, from.Set, at)
	outputs := []scalar.Output{{Operand: scalar.Synthetic(columns.Ref(rowID))}}
	if len(stmt.ReturningList) > 0 {
		for _, o := range t.queries.Binder(at).In("RETURNING", bind.AllowSubqueries).SelectList(stmt.ReturningList, from.Names) {
			e := t.typer.Typed(o.Operand)
			w.write.Returning = append(w.write.Returning, expr.NewColumn(len(outputs), e.Type))
			w.write.Columns = append(w.write.Columns, Column{Name: o.Name, Type: e.Type})
			outputs = append(outputs, scalar.Output{Operand: scalar.Synthetic(e)})
		}
	}
	w.write.Plan = t.complete(t.plan.Build.Materialize(rel.Result{In: rows, Outputs: outputs}))
	w.noteReads(named)
	return w.write, t.report.Err()
}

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
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// MergeAction is what MERGE does with one row of its join.
type MergeAction int64

// The actions.
const (
	MergeNothing MergeAction = iota
	MergeInsert
	MergeUpdate
	MergeDelete
)

// mergeClause is a WHEN clause.
type mergeClause struct {
	applies *expr.Expr
	action  MergeAction
	row     []*expr.Expr // that it writes, or nil
}

// Merge translates a MERGE. Each row of its plan is an old row of the target, a new one, and the MergeAction that says which count.
func Merge(stmt *pg.MergeStmt, env *Env) (*Write, error) {
	if named, _ := Named(stmt.Relation, env); named != nil && named.Kind != catalog.Table {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `cannot execute MERGE on relation "%s"`, named.Name).
			WithDetail("This operation is not supported for %ss.", named.Kind)
	}
	target, err := Target(stmt.Relation, env)
	if err != nil {
		return nil, err
	}
	w := newWriter(&Write{Target: target, Deletes: true, Inserts: true, Merges: true}, stmt.Relation, nil, env)
	if stmt.WithClause.GetRecursive() {
		return nil, sqlerr.New(sqlerr.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement")
	}
	w.at = w.t.queries.With(stmt.WithClause, w.at)
	w.merge(stmt)
	return w.finish(nil)
}

func (w *writer) merge(stmt *pg.MergeStmt) {
	t, build := w.t, w.t.plan.Build
	scan := build.ScanContents(w.write.Target)
	table, matched := build.Mark(scan)
	source := t.queries.From().From([]*pg.Node{stmt.SourceRelation}, w.at)
	both := scope.Merge(w.declare(scan.IDs, w.alias), source.Names, t.report)
	t.plan.Subqueries.ExposeAll(joins.SetOf(table))
	t.plan.Subqueries.ExposeAll(source.Set)
	on := t.queries.Binder(w.at.With(both)).In("JOIN conditions", bind.AllowSubqueries).Conditions(stmt.JoinCondition, "JOIN/ON")
	if t.report.Failed() {
		return
	}
	kind := graph.InnerJoin
	if slices.ContainsFunc(stmt.MergeWhenClauses, func(n *pg.Node) bool { return !n.GetMergeWhenClause().Matched }) {
		kind = graph.RightJoin
	}
	rows := t.plan.Joins.JoinOrLookUp(kind, table, t.plan.Joins.Close(source.Set), on)
	t.plan.Subqueries.Expose(rows)

	old, isMatched := t.plan.Columns.Refs(scan.IDs), expr.NewCoalesce(matched, scalar.Bool(false))
	var clauses []mergeClause
	exhausted := map[bool]bool{} // whether a clause has taken all the rows that match, or all that do not
	for _, node := range stmt.MergeWhenClauses {
		when, names := node.GetMergeWhenClause(), source.Names
		if exhausted[when.Matched] {
			t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause"))
		}
		if exhausted[when.Matched] = when.Condition == nil; when.Matched {
			names = both
		}
		clauses = append(clauses, w.mergeClause(when, t.queries.Binder(w.at.With(names)), scalar.NotIf(isMatched, !when.Matched), old))
	}
	if !t.report.Failed() {
		w.write.Plan = t.complete(w.mergedRows(rows, old, clauses))
	}
	w.noteReads(scan.IDs)
}

func (w *writer) mergeClause(when *pg.MergeWhenClause, b bind.Binder, isOfItsKind *expr.Expr, old []*expr.Expr) mergeClause {
	conditions := b.In("MERGE WHEN conditions", bind.AllowSubqueries).Conditions(when.Condition, "WHEN")
	clause, assigner := mergeClause{applies: expr.NewCase(isOfItsKind, scalar.AllOf(conditions...), scalar.Bool(false))}, w.t.assigner()
	switch when.CommandType {
	case pg.CmdType_CMD_INSERT:
		into := assigner.into(w.write.Target, when.TargetList)
		into.overriding, b = when.Override, b.In("VALUES", bind.AllowSubqueries)
		clause.action, clause.row = MergeInsert, into.row(lists.Map(when.Values, func(node *pg.Node) scalar.Operand { return valueOrDefault(b, node) }))
		w.write.Needs |= access.Insert
	case pg.CmdType_CMD_UPDATE:
		clause.action, clause.row = MergeUpdate, assigner.set(b.In("UPDATE", bind.AllowSubqueries), w.write.Target, old, when.TargetList)
		w.write.Needs |= access.Update
	case pg.CmdType_CMD_DELETE:
		clause.action = MergeDelete
		w.write.Needs |= access.Delete
	default: // DO NOTHING
		w.write.Needs |= access.Select
	}
	return clause
}

// mergedRows finds the first clause that applies to each row, and then computes only what that clause writes.
func (w *writer) mergedRows(joined rel.Relation, old []*expr.Expr, clauses []mergeClause) rel.Relation {
	t, build := w.t, w.t.plan.Build
	first := scalar.Null(types.Int4.Type()) // its number, unless it does nothing
	for i, clause := range slices.Backward(clauses) {
		number := scalar.Integer(int64(i))
		if clause.action == MergeNothing {
			number = scalar.Null(number.Type)
		}
		first = expr.NewCase(clause.applies, number, first)
	}
	computed := build.Compute(joined, []*expr.Expr{first})
	chosen := t.plan.Columns.Ref(computed.ID(first))
	rows := build.Filter(computed.Relation, t.typer.Apply(">=", chosen, scalar.Integer(0)))

	written := append(lists.Map(w.write.Target.Types(), scalar.Null), scalar.Integer(int64(MergeNothing)))
	for i, clause := range clauses {
		isChosen := t.typer.Apply("=", chosen, scalar.Integer(int64(i)))
		for column, value := range clause.row {
			written[column] = expr.NewCase(isChosen, value, written[column])
		}
		written[len(old)] = expr.NewCase(isChosen, scalar.Integer(int64(clause.action)), written[len(old)])
	}
	return build.Materialize(rel.Result{In: rows, Outputs: unnamed(slices.Concat(old, written))})
}

func unnamed(values []*expr.Expr) []scalar.Output {
	return lists.Map(values, func(e *expr.Expr) scalar.Output { return scalar.Output{Operand: scalar.Synthetic(e)} })
}

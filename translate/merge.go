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
	"aurora-sql/translate/internal/rel/locking"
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
	(&merger{writer: w, clauses: lists.Map(stmt.MergeWhenClauses, (*pg.Node).GetMergeWhenClause)}).plan(stmt)
	return w.finish()
}

// merger plans a MERGE. It joins the target to the source, and locks each matched row on which a clause acts. The lock may
// find a newer version, to which another clause applies, or leave the row without a match. Only then is the action computed.
type merger struct {
	*writer
	clauses   []*pg.MergeWhenClause
	target    rel.Relation
	names     map[bool]scope.Names // that the clauses for matched rows see, and those for the others
	isMatched *expr.Expr
}

func (m *merger) plan(stmt *pg.MergeStmt) {
	t, build := m.t, m.t.plan.Build
	m.target = build.ScanContents(m.write.Target)
	marked, mark := build.Mark(m.target)
	source := t.queries.From().From([]*pg.Node{stmt.SourceRelation}, m.at)
	m.names = map[bool]scope.Names{false: source.Names, true: scope.Merge(m.declare(m.target.IDs, m.alias), source.Names, t.report)}
	m.isMatched = expr.NewCoalesce(mark, scalar.Bool(false))
	t.plan.Subqueries.ExposeAll(joins.SetOf(marked))
	t.plan.Subqueries.ExposeAll(source.Set)
	on := t.queries.Binder(m.at.With(m.names[true])).In("JOIN conditions", bind.AllowSubqueries).Conditions(stmt.JoinCondition, "JOIN/ON")
	if m.checkReachable(); t.report.Failed() {
		return
	}
	kind, locked := graph.InnerJoin, locking.NewTable(m.write.Target, m.target, locking.Mode{Strength: m.strength()})
	if locked.IsTarget = true; slices.ContainsFunc(m.clauses, func(when *pg.MergeWhenClause) bool { return !when.Matched }) {
		kind, locked.Mark = graph.RightJoin, mark
	}
	rows := t.plan.Joins.JoinOrLookUp(kind, marked, t.plan.Joins.Close(source.Set), on)
	rows, chosen := m.choose(rows, true, noClause())
	if locked.Strength != 0 {
		rows = build.Filter(rows, expr.NewTest(expr.Or, scalar.Not(m.isMatched), acts(chosen)))
		rows = t.plan.Locking.Lock(rows, []*locking.Table{locked}, graph.Unlimited)
	}
	rows, chosen = m.choose(rows, false, chosen)
	m.write.Plan = t.complete(m.act(build.Filter(rows, acts(chosen)), chosen))
	m.noteReads(m.target.IDs)
}

func (m *merger) checkReachable() {
	exhausted := map[bool]bool{} // whether a clause has taken all the rows that match, or all that do not
	for _, when := range m.clauses {
		if exhausted[when.Matched] {
			m.t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause"))
		}
		exhausted[when.Matched] = when.Condition == nil
	}
}

// strength is the weakest lock that the clauses take on a matched row, or 0. An action that needs more takes that as it writes.
func (m *merger) strength() (strength locking.Strength) {
	for _, when := range m.clauses {
		switch when.CommandType {
		case pg.CmdType_CMD_UPDATE:
			return locking.NoKeyUpdate
		case pg.CmdType_CMD_DELETE:
			strength = locking.Update
		default:
		}
	}
	return strength
}

// The clause that has been chosen for a row is given by its number, which is NULL if nothing is to be done.

func noClause() *expr.Expr              { return scalar.Null(types.Int4.Type()) }
func acts(chosen *expr.Expr) *expr.Expr { return scalar.Not(expr.NewTest(expr.IsNull, chosen)) }

// choose adds a column with the first clause that applies to each matched row, or to each of the others. The rest get otherwise.
func (m *merger) choose(rows rel.Relation, matched bool, otherwise *expr.Expr) (_ rel.Relation, chosen *expr.Expr) {
	isOfKind := scalar.NotIf(m.isMatched, !matched)
	b := m.binder(rows, isOfKind, matched).In("MERGE WHEN conditions", bind.AllowSubqueries)
	conditions := lists.Map(m.clauses, func(when *pg.MergeWhenClause) *expr.Expr {
		if when.Matched != matched {
			return nil
		}
		return scalar.AllOf(b.Conditions(when.Condition, "WHEN")...)
	})
	first := noClause()
	for i, condition := range slices.Backward(conditions) {
		if condition != nil && m.clauses[i].CommandType == pg.CmdType_CMD_NOTHING {
			first = expr.NewCase(condition, noClause(), first)
		} else if condition != nil {
			first = expr.NewCase(condition, scalar.Integer(int64(i)), first)
		}
	}
	chosen = expr.NewCase(isOfKind, first, otherwise)
	computed := m.t.plan.Build.Compute(rows, []*expr.Expr{chosen})
	return computed.Relation, m.t.plan.Columns.Ref(computed.ID(chosen))
}

// binder is for expressions that only some rows evaluate. Their subqueries see no other rows, on which they might fail.
func (m *merger) binder(rows rel.Relation, those *expr.Expr, matched bool) bind.Binder {
	m.t.plan.Subqueries.Expose(m.t.plan.Build.Filter(rows, those))
	return m.t.queries.Binder(m.at.With(m.names[matched]))
}

// act computes for each row only what its clause writes.
func (m *merger) act(rows rel.Relation, chosen *expr.Expr) rel.Relation {
	old := m.t.plan.Columns.Refs(m.target.IDs)
	written := append(lists.Map(m.write.Target.Types(), scalar.Null), scalar.Integer(int64(MergeNothing)))
	for i, when := range m.clauses {
		isChosen := m.t.typer.Apply("=", chosen, scalar.Integer(int64(i)))
		action, row := m.action(when, m.binder(rows, isChosen, when.Matched), old)
		for column, value := range row {
			written[column] = expr.NewCase(isChosen, value, written[column])
		}
		written[len(old)] = expr.NewCase(isChosen, scalar.Integer(int64(action)), written[len(old)])
	}
	return m.t.plan.Build.Materialize(rel.Result{In: rows, Outputs: unnamed(slices.Concat(old, written))})
}

// action reads what follows THEN. The row is that which it writes, or nil.
func (m *merger) action(when *pg.MergeWhenClause, b bind.Binder, old []*expr.Expr) (_ MergeAction, row []*expr.Expr) {
	switch assigner := m.t.assigner(); when.CommandType {
	case pg.CmdType_CMD_INSERT:
		m.write.Needs |= access.Insert
		into := assigner.into(m.write.Target, when.TargetList)
		into.overriding, b = when.Override, b.In("VALUES", bind.AllowSubqueries)
		return MergeInsert, into.row(lists.Map(when.Values, func(node *pg.Node) scalar.Operand { return valueOrDefault(b, node) }))
	case pg.CmdType_CMD_UPDATE:
		m.write.Needs |= access.Update
		return MergeUpdate, assigner.set(b.In("UPDATE", bind.AllowSubqueries), m.write.Target, old, when.TargetList)
	case pg.CmdType_CMD_DELETE:
		m.write.Needs |= access.Delete
		return MergeDelete, nil
	default:
		m.write.Needs |= access.Select
		return MergeNothing, nil
	}
}

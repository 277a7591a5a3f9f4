package fromclause

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/locking"
	"aurora-sql/translate/internal/scope"
)

// Locking is the locking clauses that apply to one FROM clause, and the tables that they have been found to cover.
// A nil Locking has none.
type Locking struct {
	clauses   []*pg.LockingClause
	inherited locking.Mode // from the query that has this one in its FROM clause
	covered   []string     // the names of the items to which they have been applied
	Tables    []*locking.Table
}

// With adds the clauses of a SELECT to those that it inherits.
func (l *Locking) With(clauses []*pg.Node) *Locking {
	if l == nil && len(clauses) > 0 {
		l = &Locking{}
	}
	for _, node := range clauses {
		l.clauses = append(l.clauses, node.GetLockingClause())
	}
	return l
}

// TakeTables gives the tables that have been covered, for the caller to lock.
func (l *Locking) TakeTables() (tables []*locking.Table) {
	tables, l.Tables = l.Tables, nil
	return tables
}

// Mode is the most that the clauses ask for.
func (l *Locking) Mode() locking.Mode {
	mode := l.inherited
	for _, clause := range l.clauses {
		mode = mode.Join(modeOf(clause))
	}
	return mode
}

func modeOf(clause *pg.LockingClause) locking.Mode {
	return locking.Mode{
		Strength: locking.KeyShare + locking.Strength(clause.Strength-pg.LockClauseStrength_LCS_FORKEYSHARE),
		Policy:   locking.Wait + locking.Policy(clause.WaitPolicy-pg.LockWaitPolicy_LockWaitBlock),
	}
}

// cover gives what applies to the item that has a name, or else an alias. It is nil if nothing does.
func (l *Locking) cover(name string, alias *pg.Alias) *Locking {
	if l == nil {
		return nil
	}
	name = cmp.Or(alias.GetAliasname(), name)
	mode := l.inherited
	for _, clause := range l.clauses {
		if len(clause.LockedRels) == 0 || slices.ContainsFunc(clause.LockedRels, func(n *pg.Node) bool { return n.GetRangeVar().Relname == name }) {
			mode = mode.Join(modeOf(clause))
		}
	}
	if l.covered = append(l.covered, name); mode.Strength == 0 {
		return nil
	}
	return &Locking{inherited: mode}
}

// CheckNames checks what follows OF, once the FROM clause has been read.
func (l *Locking) CheckNames(from scope.Names, report *diag.Reporter) {
	for _, clause := range l.clauses {
		strength := modeOf(clause).Strength
		for _, node := range clause.LockedRels {
			switch name := node.GetRangeVar(); {
			case name.Schemaname != "":
				report.Fail(sqlerr.New(sqlerr.SyntaxError, "%s must specify unqualified relation names", strength).At(name.Location))
			case slices.Contains(l.covered, name.Relname):
			case slices.ContainsFunc(from.Items, func(item scope.Item) bool { return item.Name == name.Relname }):
				report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot be applied to a join, a function or a WITH query", strength).At(name.Location))
			default:
				report.Fail(sqlerr.New(sqlerr.UndefinedTable, "relation %q in %s clause not found in FROM clause", name.Relname, strength).At(name.Location))
			}
		}
	}
}

// nested translates a subquery or a view in a FROM clause, to which outer applies. The tables that the inner query leaves
// unlocked become the outer one's, and their columns follow the first width.
func (r *Reader) nested(stmt *pg.SelectStmt, at Context, outer *Locking, materialize func(rel.Result) rel.Relation) (rows rel.Relation, width int) {
	result := r.queries.Query(stmt, at)
	if at.Locking == nil {
		return materialize(result), len(result.Outputs)
	}
	outer.Tables = append(outer.Tables, at.Locking.Tables...)
	return r.plan.Locking.Carry(result, at.Locking.Tables, materialize), len(result.Outputs)
}

// checkLockable notes that a clause applies to a relation, or refuses that.
func (r *Reader) checkLockable(stored *catalog.Relation, mode locking.Mode, location int32) {
	switch {
	case stored.Mirror != nil:
		r.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "cannot lock rows in table %q", stored.Name).At(location).
			WithDetail("It mirrors a table of another system, which no lock here can keep from changing."))
	case stored.Kind != catalog.Table && stored.Kind != catalog.View:
		r.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "cannot lock rows in %s %q", stored.Kind, stored.Name))
	}
	r.plan.Locking.Uses = append(r.plan.Locking.Uses, locking.Use{Relation: stored, View: r.view, Strength: mode.Strength})
}

package selectstmt

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/locking"
	"aurora-sql/translate/internal/rel/ordering"
)

// checkLocking refuses a locking clause on a query that cannot have one, whatever its other clauses are.
func (t *Translator) checkLocking(stmt *pg.SelectStmt, locks *fromclause.Locking) {
	switch strength := locks.Mode().Strength; {
	case t.plan.Build.IsLive():
		t.report.Fail(sqlerr.Unsupported("%s in a continuous or persistent query", strength).WithHint("Only a query that ends can lock rows."))
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		t.report.Fail(errLockingWith(strength, "UNION/INTERSECT/EXCEPT"))
	case len(stmt.ValuesLists) > 0 && len(stmt.LockingClause) > 0:
		t.report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot be applied to VALUES", strength))
	}
}

// checkBlockLocking refuses a locking clause on a SELECT whose rows do not each stand for one row of its tables.
func (t *Translator) checkBlockLocking(k *block) {
	mode := k.locks.Mode()
	for _, clause := range []struct {
		isUsed bool
		name   string
	}{
		{len(k.stmt.DistinctClause) > 0, "DISTINCT clause"},
		{k.input.IsGrouped, "GROUP BY clause"},
		{k.stmt.HavingClause != nil, "HAVING clause"},
		{len(k.calls.Aggregates) > 0, "aggregate functions"},
		{len(k.calls.Overs) > 0, "window functions"},
		{len(k.calls.Sets) > 0, "set-returning functions in the target list"},
	} {
		if clause.isUsed {
			t.report.Fail(errLockingWith(mode.Strength, clause.name))
		}
	}
}

func errLockingWith(strength locking.Strength, what string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s is not allowed with %s", strength, what)
}

// sortLockAndLimit is SortAndLimit for a SELECT that may lock rows. One that only inherits a locking clause leaves that to
// the enclosing query, which may want fewer rows, unless it has a limit of its own.
func (t *Translator) sortLockAndLimit(k *block, rows rel.Relation) rel.Relation {
	sorts := t.plan.Ordering
	switch {
	case k.locks == nil || len(k.stmt.LockingClause) == 0 && k.limit == ordering.NoLimit:
		return sorts.SortAndLimit(rows, k.order, k.limit, k.slack)
	case k.limit.WithTies:
		return t.plan.Locking.Lock(sorts.SortAndLimit(rows, k.order, k.limit, 0), k.locks.TakeTables(), graph.Unlimited)
	}
	rows = t.plan.Locking.Lock(sorts.SortAndLimit(rows, k.order, ordering.NoLimit, 0), k.locks.TakeTables(), k.limit.End())
	if len(rows.Outer) == 0 {
		return sorts.SortAndLimit(rows, nil, k.limit, 0)
	}
	return sorts.SortAndLimit(rows, k.order, k.limit, 0)
}

// Package privilege checks that a session's role may do what its statements do.
//
// A continuous query or a streaming COPY can run for ever, so one check at the start is not enough. Each
// statement has a Guard, which checks again whenever the catalog changes.
package privilege

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Checker checks the privileges of one session's current role.
type Checker struct {
	db           *database.Database
	transactions *transaction.Manager
	settings     *settings.State
}

// NewChecker returns the checker of a session.
func NewChecker(db *database.Database, transactions *transaction.Manager, state *settings.State) *Checker {
	return &Checker{db, transactions, state}
}

// ReadGuard returns the guard of a statement that runs a plan.
func (c *Checker) ReadGuard(plan *translate.Plan) Guard {
	return Guard{db: c.db, staged: c.transactions.Staged(), who: c.settings.Current().Identity, plan: plan}
}

// RelationGuard returns the guard of a statement that needs some privileges on one relation.
func (c *Checker) RelationGuard(target *catalog.Relation, privileges access.Privileges) Guard {
	return Guard{db: c.db, staged: c.transactions.Staged(), who: c.settings.Current().Identity, target: target, privileges: privileges}
}

// WriteGuard returns the guard of a statement that writes.
func (c *Checker) WriteGuard(plan *translate.Write) Guard {
	guard := c.RelationGuard(plan.Target, plan.Needs)
	guard.views = plan.Views
	return guard
}

// Check checks some privileges on a relation once, for a statement that does not wait.
func (c *Checker) Check(target *catalog.Relation, privileges access.Privileges) error {
	guard := c.RelationGuard(target, privileges)
	return guard.Verify()
}

// Inspect finds a relation whose definition is to be shown, and checks that the role may see it.
func (c *Checker) Inspect(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	definitions, who := c.transactions.Catalog(), c.settings.Current().Identity
	if err := definitions.Policy().CheckIdentity(who); err != nil {
		return nil, err
	}
	relation, err := staging.Find(definitions, c.transactions.Path(), kind, name)
	if err == nil && !definitions.MayInspect(who.Current, relation) {
		return nil, relation.Target().Denied()
	}
	return relation, err
}

// Redact removes the row that a constraint violation quotes, if the role may not read the relation.
func (c *Checker) Redact(err error, target *catalog.Relation) error {
	violation := sqlerr.Is(err, sqlerr.NotNullViolation) || sqlerr.Is(err, sqlerr.UniqueViolation) || sqlerr.Is(err, sqlerr.CheckViolation) ||
		sqlerr.Is(err, sqlerr.WithCheckOptionViolation)
	if violation && c.Check(target, access.Select) != nil {
		return sqlerr.From(err).WithDetail("")
	}
	return err
}

package privilege

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// Guard is the privileges that one statement needs for as long as it runs.
type Guard struct {
	db     *database.Database
	staged *database.Transaction // the DDL that precedes the statement in its transaction, or nil
	who    access.Identity

	// The statement either reads what plan does, or needs privileges on target.
	plan       *translate.Plan
	target     *catalog.Relation
	privileges access.Privileges
	views      []*catalog.Relation // through which it writes to target

	verified *catalog.Snapshot // the last catalog in which the check passed
}

// Role returns the role that the statement runs as.
func (g *Guard) Role() access.RoleID { return g.who.Current }

// Catalog returns the newest definitions that the statement can see.
func (g *Guard) Catalog() *catalog.Snapshot {
	if g.staged != nil {
		return g.staged.Catalog()
	}
	return g.db.Logged()
}

// AwaitCatalog waits until Catalog is no older than any row that has been read. Only a transaction with DDL
// of its own has to wait, since it sees the DDL of others only once the engine has applied that.
func (g *Guard) AwaitCatalog(ctx context.Context) error {
	if g.staged == nil {
		return nil
	}
	return g.db.AwaitDDL(ctx)
}

// Verify checks the privileges. It costs one comparison while the catalog stays the same.
func (g *Guard) Verify() error {
	definitions := g.Catalog()
	if definitions == g.verified {
		return nil
	}
	err := g.check(definitions)
	if err == nil {
		g.verified = definitions
	}
	return err
}

// VerifyStart is Verify for a query that is starting. It returns transaction.ErrStalePlan if the plan is out of date.
func (g *Guard) VerifyStart(ctx context.Context) error {
	if err := g.AwaitCatalog(ctx); err != nil {
		return err
	}
	err := g.Verify() // first, since it fails for a relation that is dropped meanwhile
	if g.Catalog().Invalidates(g.plan.Catalog, g.plan.Uses) {
		return transaction.ErrStalePlan
	}
	return err
}

// Watch returns a context that ends as soon as the privileges are revoked, for a statement that waits for its client.
func (g *Guard) Watch(ctx context.Context) (watched context.Context, release func()) {
	watched, cancel := context.WithCancelCause(ctx)
	unwatch := g.db.Watch(func() {
		if g.staged != nil { // only the session's goroutine may read staged DDL, and it calls Verify before each write
			return
		}
		if err := g.check(g.db.Catalog()); err != nil {
			cancel(err)
		}
	})
	return watched, func() {
		unwatch()
		cancel(nil)
	}
}

// check may be called from any goroutine.
func (g *Guard) check(definitions *catalog.Snapshot) error {
	if err := definitions.Policy().CheckIdentity(g.who); err != nil {
		return err
	}
	for _, view := range g.views {
		if now := definitions.ByID(view.ID); !view.IsCompatibleWith(now) || now.Options.CheckOption != view.Options.CheckOption {
			return transaction.ErrStalePlan
		}
	}
	if len(g.views) > 0 {
		return definitions.CheckWriteThrough(g.who.Current, g.views, g.target, g.privileges)
	} else if g.target != nil {
		return definitions.Check(g.who.Current, g.target, g.privileges)
	}
	for _, box := range g.plan.Graph.Boxes {
		if view, ok := box.Spec.(*graph.System); ok && view.Sequence == 0 {
			if err := definitions.Policy().Check(g.who.Current, access.SystemView(view.Name), access.Select); err != nil {
				return err
			}
		}
	}
	err := definitions.CheckRead(g.who.Current, g.plan.Uses, g.plan.Catalog)
	if g.verified != nil && sqlerr.Is(err, sqlerr.UndefinedTable) && !g.plan.Graph.IsContinuous() {
		// A query that ends took its rows when it began, and was allowed them. PostgreSQL would have had the DROP wait for it.
		remaining := lists.Filter(g.plan.Uses, func(id uint64) bool { return definitions.ByID(id) != nil })
		return definitions.CheckRead(g.who.Current, remaining, g.plan.Catalog)
	}
	return err
}

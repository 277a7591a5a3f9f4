package database

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
)

// Catalog returns the definitions that the engine is running. Statements are planned against them.
func (db *Database) Catalog() *catalog.Snapshot { return db.catalog.Load() }

// Policy returns the current roles and privileges.
func (db *Database) Policy() *access.Policy { return db.Catalog().Policy() }

// Logged returns the definitions as of the newest commit, which the engine may not have applied yet. They are never
// older than a row that has been read, so they decide whether a client may have that row.
func (db *Database) Logged() *catalog.Snapshot {
	if t := db.transition.Load(); t != nil {
		return t.to
	}
	return db.Catalog()
}

// AwaitDDL waits until Catalog has caught up with what Logged is now.
func (db *Database) AwaitDDL(ctx context.Context) error {
	t := db.transition.Load()
	if t == nil {
		return nil
	}
	select {
	case <-t.ended:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// transition is the time between the commit of some DDL and the moment when the engine has carried it out.
// Rows that were committed with the DDL, or after it, can already be read then.
type transition struct {
	to    *catalog.Snapshot
	ended chan struct{}
}

func (db *Database) beginTransition(to *catalog.Snapshot) {
	db.transition.Store(&transition{to: to, ended: make(chan struct{})})
}

// endTransition publishes the new catalog. It runs even if the engine has panicked, since a committed REVOKE must still
// hold.
func (db *Database) endTransition() {
	if t := db.transition.Load(); t != nil {
		db.catalog.Store(t.to)
		db.transition.Store(nil)
		close(t.ended)
	}
}

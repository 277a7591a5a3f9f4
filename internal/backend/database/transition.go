package database

import (
	"context"

	"aurora-sql/catalog"
)

// transition is the time between the commit of some DDL and the moment when the engine has carried it out.
// Rows that were committed with the DDL, or after it, can already be read then.
type transition struct {
	to    *catalog.Snapshot
	ended chan struct{}
}

func (db *Database) beginTransition(to *catalog.Snapshot) {
	db.transition.Store(&transition{to: to, ended: make(chan struct{})})
}

// endTransition also follows a panic of the engine, after which a REVOKE still has to hold.
func (db *Database) endTransition() {
	if t := db.transition.Load(); t != nil {
		db.catalog.Store(t.to)
		db.transition.Store(nil)
		close(t.ended)
	}
}

// Catalog is the definitions that the engine has, and so those that statements are planned against.
func (db *Database) Catalog() *catalog.Snapshot { return db.catalog.Load() }

// Logged is the definitions as of the newest commit. It is never older than a row that has been read,
// so it is the one to ask whether a client may have that row.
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

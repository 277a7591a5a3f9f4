package database

import "aurora-sql/catalog"

// transition is the time between the commit of some DDL and the moment when the engine has carried it out.
// Rows that were committed with the DDL, or after it, can already be read then.
type transition struct {
	to    *catalog.Snapshot
	ended chan struct{}
}

func (db *Database) beginTransition(to *catalog.Snapshot) {
	db.transition.Store(&transition{to: to, ended: make(chan struct{})})
}

func (db *Database) endTransition() {
	if t := db.transition.Swap(nil); t != nil {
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

// settled waits for Catalog to catch up with Logged, and so serves for both.
func (db *Database) settled() *catalog.Snapshot {
	if t := db.transition.Load(); t != nil {
		<-t.ended
	}
	return db.Catalog()
}

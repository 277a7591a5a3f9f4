package database

import (
	"fmt"
	"sync/atomic"

	"aurora-sql/catalog"
)

// Snapshot is what a transaction under REPEATABLE READ reads.
type Snapshot struct {
	Position int64
	Catalog  *catalog.Snapshot // as it was just before that
}

// TakeSnapshot gives that of the newest commit.
func (db *Database) TakeSnapshot() (s Snapshot, err error) {
	s.Catalog = db.Catalog()
	if s.Position, err = db.engine.Newest(); err == nil && s.Position == 0 {
		// There is no commit yet, and readers take 0 for the newest. An empty one gives the snapshot a position.
		if _, err = db.log.Begin().Commit(true); err == nil {
			s.Position, err = db.engine.Newest()
		}
	}
	return s, err
}

// Export is a snapshot that any session can find by name.
type Export struct {
	Snapshot
	Name      string
	Abandoned atomic.Bool // the transaction that exported it has failed
	Withdraw  func()
}

// ExportSnapshot names a snapshot, until the export is withdrawn.
func (db *Database) ExportSnapshot(s Snapshot) *Export {
	name, release := fmt.Sprintf("%08X-%08X-1", db.exports.Add(1), s.Position), db.engine.RegisterSnapshot(s.Position)
	export := &Export{Snapshot: s, Name: name, Withdraw: func() {
		db.exported.Delete(name)
		release()
	}}
	db.exported.Store(name, export)
	return export
}

// ExportedSnapshot finds one that ExportSnapshot has named, or gives nil.
func (db *Database) ExportedSnapshot(name string) *Export {
	found, _ := db.exported.Load(name)
	export, _ := found.(*Export)
	return export
}

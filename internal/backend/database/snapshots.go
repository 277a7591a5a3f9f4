package database

import (
	"fmt"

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
	s.Position, err = db.engine.Newest()
	return s, err
}

// ExportSnapshot lets any session find a snapshot by name, until withdraw is called.
func (db *Database) ExportSnapshot(s Snapshot) (name string, withdraw func()) {
	name = fmt.Sprintf("%08X-%08X-1", db.exports.Add(1), s.Position)
	db.exported.Store(name, s)
	release := db.engine.RegisterSnapshot(s.Position)
	return name, func() {
		db.exported.Delete(name)
		release()
	}
}

// ExportedSnapshot finds one that ExportSnapshot has named.
func (db *Database) ExportedSnapshot(name string) (Snapshot, bool) {
	found, _ := db.exported.Load(name)
	s, ok := found.(Snapshot)
	return s, ok
}

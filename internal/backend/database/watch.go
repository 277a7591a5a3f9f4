package database

import (
	"sync"
)

// watchers is the callbacks of those that wait while holding privileges, and have to notice a REVOKE.
type watchers struct{ sync.Map }

// Watch calls a function, which must not block, after each statement of DDL.
func (db *Database) Watch(changed func()) (cancel func()) {
	db.watchers.Store(&changed, nil)
	return func() { db.watchers.Delete(&changed) }
}

func (w *watchers) notify() {
	for changed := range w.Range {
		(*changed.(*func()))()
	}
}

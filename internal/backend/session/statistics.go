package session

import (
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/pgcatalog"
)

// statistics counts what all sessions have done since the server started.
type statistics struct {
	sessions, commits, rollbacks atomic.Int64

	mu      sync.Mutex
	total   pgcatalog.Writes
	byTable map[uint64]pgcatalog.Writes
	sweepAt int // the size of byTable at which dropped tables are next taken out
}

// count notes rows that a statement has written. As in PostgreSQL, they count even if they are rolled back.
func (s *Session) count(target *catalog.Relation, writes pgcatalog.Writes) {
	all := &s.Roster.statistics
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.total = all.total.Plus(writes); target.IsStream() {
		return // the log counts its rows
	}
	if _, known := all.byTable[target.ID]; !known && len(all.byTable) >= all.sweepAt {
		all.forgetDropped(s.Database.Catalog())
	}
	all.byTable[target.ID] = all.byTable[target.ID].Plus(writes)
}

func (s *statistics) forgetDropped(definitions *catalog.Snapshot) {
	kept := map[uint64]pgcatalog.Writes{}
	for id, writes := range s.byTable {
		if definitions.ByID(id) != nil {
			kept[id] = writes
		}
	}
	s.byTable, s.sweepAt = kept, 2*len(kept)
}

func (s introspection) Totals() pgcatalog.Totals {
	all := &s.Roster.statistics
	all.mu.Lock()
	defer all.mu.Unlock()
	return pgcatalog.Totals{Sessions: all.sessions.Load(), Commits: all.commits.Load(), Rollbacks: all.rollbacks.Load(), Writes: all.total}
}

func (s introspection) WritesTo(table *catalog.Relation) pgcatalog.Writes {
	all := &s.Roster.statistics
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byTable[table.ID]
}

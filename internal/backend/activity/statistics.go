package activity

import (
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/pgcatalog"
)

// Statistics counts what all sessions have done since the server started.
type Statistics struct {
	committed                    func() *catalog.Snapshot
	sessions, commits, rollbacks atomic.Int64

	mu      sync.Mutex
	total   pgcatalog.Writes
	byTable map[uint64]pgcatalog.Writes
	sweepAt int // the size of byTable at which dropped tables are next removed
}

// CountCommit counts a transaction that has committed.
func (s *Statistics) CountCommit() { s.commits.Add(1) }

// CountRollback counts a transaction that has rolled back.
func (s *Statistics) CountRollback() { s.rollbacks.Add(1) }

// CountWrites counts rows that a statement has written. As in PostgreSQL, they count even if they are rolled back.
func (s *Statistics) CountWrites(target *catalog.Relation, writes pgcatalog.Writes) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.total = s.total.Plus(writes); target.IsStream() {
		return // the log counts a stream's rows
	}
	if _, known := s.byTable[target.ID]; !known && len(s.byTable) >= s.sweepAt {
		s.forgetDropped(s.committed())
	}
	s.byTable[target.ID] = s.byTable[target.ID].Plus(writes)
}

func (s *Statistics) forgetDropped(definitions *catalog.Snapshot) {
	kept := map[uint64]pgcatalog.Writes{}
	for id, writes := range s.byTable {
		if definitions.ByID(id) != nil {
			kept[id] = writes
		}
	}
	s.byTable, s.sweepAt = kept, 2*len(kept)
}

// Totals returns the counts for the whole database.
func (s *Statistics) Totals() pgcatalog.Totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	return pgcatalog.Totals{Sessions: s.sessions.Load(), Commits: s.commits.Load(), Rollbacks: s.rollbacks.Load(), Writes: s.total}
}

// WritesTo returns the counts for a table.
func (s *Statistics) WritesTo(table *catalog.Relation) pgcatalog.Writes {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byTable[table.ID]
}

package exec

import (
	"fmt"
	"sync"

	"aurora-sql/internal/contents"
	"aurora-sql/internal/guard"
	"aurora-sql/internal/memory"
)

// A cursor's copy of an index costs nothing at first, as the two share their memory. Each later change
// leaves the copy alone with some nodes of the tree, and with any row that it removes.

const (
	// nodeBytes is about what one change has the tree copy, and slotBytes a row's share of its node.
	nodeBytes = 2 << 10
	slotBytes = 48
)

// snapshot counts the old memory that the cursors which began at one state of an index keep alive.
type snapshot struct {
	account          *memory.Account
	cursors          map[*scan]*Cursor
	rows, bytes      int64 // of the whole
	changes, removed int64 // the rows that have changed since, and the bytes of those that are gone
	refused          bool
}

// snapshots are those of one index. Their lock is taken after the index's.
type snapshots struct {
	mu   sync.Mutex
	byID map[snapshotID]*snapshot
}

// snapshotID tells apart the states of an index. Two readers between which nothing changed have the same.
type snapshotID struct{ changes, bytes int64 }

// hold counts the rows that a scan starts with, until the result is called.
func (x *index) hold(s *scan, c *Cursor, rows contents.Rows) (release func()) {
	all, id := &x.snapshots, snapshotID{x.changes.Load(), rows.Bytes()}
	all.mu.Lock()
	defer all.mu.Unlock()
	held := all.byID[id]
	if held == nil {
		held = &snapshot{cursors: map[*scan]*Cursor{}, rows: rows.Len(), bytes: rows.Bytes()}
		held.account = x.engine.Memory.Open(func() { x.evictReaders(held) })
		all.byID[id] = held
	}
	held.cursors[s] = c
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if delete(held.cursors, s); len(held.cursors) == 0 {
			held.account.Release()
			delete(all.byID, id)
		}
	}
}

// age is told of each train that the index takes.
func (x *index) age(changes, removed int64) {
	x.changes.Add(changes)
	x.snapshots.mu.Lock()
	defer x.snapshots.mu.Unlock()
	for _, held := range x.snapshots.byID {
		held.changes, held.removed = held.changes+changes, held.removed+removed
		if !held.refused && !held.account.Evicted() && !held.account.Hold(held.size()) {
			held.refused = true
			x.evictReaders(held)
		}
	}
}

func (s *snapshot) size() int64 {
	return min(min(s.changes*nodeBytes, s.rows*slotBytes)+s.removed, s.bytes)
}

// evictReaders does not block.
func (x *index) evictReaders(held *snapshot) {
	go guard.Do(x.engine.logger, "evicting a snapshot", func() {
		x.snapshots.mu.Lock()
		defer x.snapshots.mu.Unlock()
		what, size := fmt.Sprintf(`the cursor's old rows of "%s"`, x.stream.relation().Name), held.size()
		for _, c := range held.cursors {
			c.evictFor(func() error {
				return x.engine.Memory.Refuse(what, size).
					WithHint("The rows have changed much since the cursor was opened. Fetch them sooner, or raise --memory.")
			})
		}
	})
}

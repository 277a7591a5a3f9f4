package exec

import (
	"fmt"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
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
	index   *index
	id      snapshotID
	account *memory.Account
	// evicted is why its cursors have to give way, once they have to.
	evicted atomic.Pointer[sqlerr.Error]

	// These are guarded by the lock of the index's snapshots.
	cursors          map[*scan]*Cursor
	rows             int64
	changes, removed int64 // the rows that have changed since, and the bytes of those that are gone
}

// snapshots are those of one index. Their lock is taken after the index's.
type snapshots struct {
	mu   sync.Mutex
	byID map[snapshotID]*snapshot
}

// snapshotID tells apart the states of an index. Two readers between which nothing changed have the same.
type snapshotID struct{ changes, bytes int64 }

// hold counts the rows that a cursor's scan starts with, until they are released.
func (x *index) hold(s *scan, c *Cursor, rows contents.Rows) *snapshot {
	all, id := &x.snapshots, snapshotID{x.changes.Load(), rows.Bytes()}
	all.mu.Lock()
	defer all.mu.Unlock()
	held := all.byID[id]
	if held == nil {
		held = &snapshot{index: x, id: id, cursors: map[*scan]*Cursor{}, rows: rows.Len()}
		held.account, all.byID[id] = x.engine.Memory.Open(memory.Nobody, held.evict), held
	}
	held.cursors[s] = c
	return held
}

func (held *snapshot) release(s *scan) {
	all := &held.index.snapshots
	all.mu.Lock()
	defer all.mu.Unlock()
	if delete(held.cursors, s); len(held.cursors) == 0 {
		held.account.Release()
		delete(all.byID, held.id)
	}
}

// age is told of each train that the index takes.
func (x *index) age(changes, removed int64) {
	x.changes.Add(changes)
	x.snapshots.mu.Lock()
	defer x.snapshots.mu.Unlock()
	for _, held := range x.snapshots.byID {
		held.changes, held.removed = held.changes+changes, held.removed+removed
		size := min(min(held.changes*nodeBytes, held.rows*slotBytes)+held.removed, held.id.bytes)
		if held.evicted.Load() == nil && !held.account.Hold(size) {
			held.evict()
		}
	}
}

// evict does not block. Any goroutine may call it.
func (held *snapshot) evict() {
	x := held.index
	cause := x.engine.Memory.Refuse(fmt.Sprintf(`the cursor's old rows of "%s"`, x.stream.relation().Name), held.id.bytes).
		WithHint("The rows have changed much since the cursor was opened. Fetch them sooner, or raise --memory.")
	held.evicted.Store(cause)
	go guard.Do(x.engine.logger, "evicting a snapshot", func() {
		x.snapshots.mu.Lock()
		defer x.snapshots.mu.Unlock()
		for _, c := range held.cursors {
			c.evictFor(func() error { return cause })
		}
	})
}

// checkSnapshots ends a cursor that is fetched from before an eviction has reached it. The caller holds c.running.
func (c *Cursor) checkSnapshots() {
	for _, s := range c.scans {
		if s.snapshot != nil && s.snapshot.evicted.Load() != nil && c.err == nil {
			c.giveWay(s.snapshot.evicted.Load())
		}
	}
}

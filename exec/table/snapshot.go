package table

import (
	"fmt"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
)

// A cursor's copy of an index costs nothing at first, as the two share their memory. After each later
// change the copy alone keeps some nodes of the tree alive, and any row that was removed.

const (
	// nodeBytes is about what one change has the tree copy, and slotBytes a row's share of its node.
	nodeBytes = 2 << 10
	slotBytes = 48
)

// Snapshot charges the memory budget for the old rows that one reader keeps alive.
type Snapshot struct {
	version *version
	evict   func(cause error)
}

// version is one state of an index, whose cost all the snapshots of it share.
type version struct {
	index   *Index
	id      versionID
	account *memory.Account
	evicted atomic.Pointer[sqlerr.Error] // why its readers have to end, once they have to

	// These are guarded by the mutex of the index's versions.
	snapshots        map[*Snapshot]bool
	rows             int64
	changes, removed int64 // the rows that have changed since, and the bytes of those that are gone
}

// versions are those of one index that have snapshots.
type versions struct {
	mu   sync.Mutex
	byID map[versionID]*version
}

// versionID tells apart the states of an index. Two readers between which nothing changed have the same.
type versionID struct{ changes, bytes int64 }

// Snapshot counts rows that RowsAt has returned, until it is released. If the budget cannot bear them,
// evict is called on another goroutine, and must not block.
func (x *Index) Snapshot(rows contents.Rows, evict func(cause error)) *Snapshot {
	all, id := &x.versions, versionID{x.changes.Load(), rows.Bytes()}
	all.mu.Lock()
	defer all.mu.Unlock()
	v := all.byID[id]
	if v == nil {
		v = &version{index: x, id: id, snapshots: map[*Snapshot]bool{}, rows: rows.Len()}
		v.account, all.byID[id] = x.config.Memory.Open(memory.Nobody, v.evict), v
	}
	s := &Snapshot{v, evict}
	v.snapshots[s] = true
	return s
}

// Release is called once, when the reader has let go of the rows.
func (s *Snapshot) Release() {
	v := s.version
	all := &v.index.versions
	all.mu.Lock()
	defer all.mu.Unlock()
	if delete(v.snapshots, s); len(v.snapshots) == 0 {
		v.account.Release()
		delete(all.byID, v.id)
	}
}

// Evicted says why the reader has to end, or gives nil. It may know before evict has been called.
func (s *Snapshot) Evicted() error {
	if err := s.version.evicted.Load(); err != nil {
		return err
	}
	return nil
}

// age charges the old versions for a train that the index has applied.
func (x *Index) age(changes, removed int64) {
	x.changes.Add(changes)
	x.versions.mu.Lock()
	defer x.versions.mu.Unlock()
	for _, v := range x.versions.byID {
		v.changes, v.removed = v.changes+changes, v.removed+removed
		size := min(min(v.changes*nodeBytes, v.rows*slotBytes)+v.removed, v.id.bytes)
		if v.evicted.Load() == nil && !v.account.Hold(size) {
			v.evict()
		}
	}
}

// evict does not block. Any goroutine may call it.
func (v *version) evict() {
	x := v.index
	cause := x.config.Memory.Refuse(fmt.Sprintf(`the cursor's old rows of "%s"`, x.source.Relation().Name), v.id.bytes).
		WithHint("The rows have changed much since the cursor was opened. Fetch them sooner, or raise --memory.")
	v.evicted.Store(cause)
	go guard.Do(x.config.Logger, "evicting a snapshot", func() {
		x.versions.mu.Lock()
		defer x.versions.mu.Unlock()
		for s := range v.snapshots {
			s.evict(cause)
		}
	})
}

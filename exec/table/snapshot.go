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

// A cursor's copy of a heap costs nothing at first, as the two share their memory. After each later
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

// version is one state of a heap, whose cost all the snapshots of it share.
type version struct {
	heap    *Heap
	id      versionID
	account *memory.Account
	evicted atomic.Pointer[sqlerr.Error] // why its readers have to end, once they have to

	// These are guarded by the mutex of the heap's versions.
	snapshots        map[*Snapshot]bool
	rows             int64
	changes, removed int64 // the rows that have changed since, and the bytes of those that are gone
}

// versions are those of one heap that have snapshots.
type versions struct {
	mu   sync.Mutex
	byID map[versionID]*version
}

// versionID tells apart the states of a heap. Two readers between which nothing changed have the same.
type versionID struct{ changes, bytes int64 }

// Snapshot counts rows that RowsAt has returned, until it is released. If the budget cannot bear them,
// evict is called on another goroutine, and must not block.
func (h *Heap) Snapshot(rows contents.Rows, evict func(cause error)) *Snapshot {
	all, id := &h.versions, versionID{h.changes.Load(), rows.Bytes()}
	all.mu.Lock()
	defer all.mu.Unlock()
	v := all.byID[id]
	if v == nil {
		v = &version{heap: h, id: id, snapshots: map[*Snapshot]bool{}, rows: rows.Len()}
		v.account, all.byID[id] = h.config.Memory.Open(memory.Nobody, v.evict), v
	}
	s := &Snapshot{v, evict}
	v.snapshots[s] = true
	return s
}

// Release is called once, when the reader has let go of the rows.
func (s *Snapshot) Release() {
	v := s.version
	all := &v.heap.versions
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

// age charges the old versions for a train that the heap has applied.
func (h *Heap) age(changes, removed int64) {
	h.changes.Add(changes)
	h.versions.mu.Lock()
	defer h.versions.mu.Unlock()
	for _, v := range h.versions.byID {
		v.changes, v.removed = v.changes+changes, v.removed+removed
		size := min(min(v.changes*nodeBytes, v.rows*slotBytes)+v.removed, v.id.bytes)
		if v.evicted.Load() == nil && !v.account.Hold(size) {
			v.evict()
		}
	}
}

// evict does not block. Any goroutine may call it.
func (v *version) evict() {
	h := v.heap
	cause := h.config.Memory.Refuse(fmt.Sprintf(`the cursor's old rows of "%s"`, h.source.Relation().Name), v.id.bytes).
		WithHint("The rows have changed much since the cursor was opened. Fetch them sooner, or raise --memory.")
	v.evicted.Store(cause)
	go guard.Do(h.config.Logger, "evicting a snapshot", func() {
		h.versions.mu.Lock()
		defer h.versions.mu.Unlock()
		for s := range v.snapshots {
			s.evict(cause)
		}
	})
}

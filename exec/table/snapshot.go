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
	snapshots   map[*Snapshot]bool
	rows, trees int64
	aging
}

// aging is how many rows have changed since a version, and the bytes of those that are gone.
type aging struct{ changes, removed int64 }

func (a *aging) add(more aging) {
	a.changes, a.removed = a.changes+more.changes, a.removed+more.removed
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
	return h.snapshot(rows, h.presentVersion(rows), evict)
}

func (h *Heap) presentVersion(rows contents.Rows) versionID {
	return versionID{h.changes.Load(), rows.Bytes()}
}

func (h *Heap) snapshot(rows contents.Rows, id versionID, evict func(cause error)) *Snapshot {
	all := &h.versions
	all.mu.Lock()
	defer all.mu.Unlock()
	v := all.byID[id]
	if v == nil {
		v = &version{heap: h, id: id, snapshots: map[*Snapshot]bool{}, rows: rows.Len(), trees: 1 + int64(rows.Indexes())}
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
func (h *Heap) age(by aging) {
	h.changes.Add(by.changes)
	h.versions.mu.Lock()
	defer h.versions.mu.Unlock()
	for _, v := range h.versions.byID {
		v.age(by)
	}
}

// age charges a snapshot for changes that were made before it was taken.
func (s *Snapshot) age(by aging) {
	s.version.heap.versions.mu.Lock()
	defer s.version.heap.versions.mu.Unlock()
	s.version.age(by)
}

func (v *version) age(by aging) {
	v.add(by)
	size := min(v.trees*min(v.changes*nodeBytes, v.rows*slotBytes)+v.removed, v.id.bytes)
	if v.evicted.Load() == nil && !v.account.Hold(size) {
		v.evict()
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

package table

import (
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/storage/contents"
)

// SnapshotRegistry has the positions at which transactions go on reading, as under REPEATABLE READ. A heap that is about to
// change past one leaves a copy of its rows here, so that reading them costs the same however much changes. The copy is
// charged as a cursor's is. If it is evicted, its next reader undoes the changes, and leaves the result in its place.
//
// The zero value is empty. Its mutex is taken after that of a heap, and before that of a heap's versions.
type SnapshotRegistry struct {
	newest atomic.Int64 // the greatest position, or 0

	mu         sync.Mutex
	byPosition map[int64]*registration
}

type registration struct {
	readers int
	kept    map[*Heap]*keptRows
}

type keptRows struct {
	rows   contents.Rows
	charge *Snapshot
}

// Register says that rows will be read as of a position, until release is called.
func (r *SnapshotRegistry) Register(position int64) (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byPosition == nil {
		r.byPosition = map[int64]*registration{}
	}
	if r.byPosition[position] == nil {
		r.byPosition[position] = &registration{kept: map[*Heap]*keptRows{}}
	}
	r.byPosition[position].readers++
	r.newest.Store(max(r.newest.Load(), position))
	return sync.OnceFunc(func() { r.release(position) })
}

func (r *SnapshotRegistry) release(position int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := r.byPosition[position]
	if at.readers--; at.readers > 0 {
		return
	}
	for _, kept := range at.kept {
		kept.charge.Release()
	}
	delete(r.byPosition, position)
	var newest int64
	for other := range r.byPosition {
		newest = max(newest, other)
	}
	r.newest.Store(newest)
}

// beforeChange is called by a heap whose rows are those of one position and up to another, which it is about to apply.
// The caller holds the heap's mutex.
func (r *SnapshotRegistry) beforeChange(h *Heap, from, before int64) {
	if r.newest.Load() < max(from, 1) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for position, at := range r.byPosition {
		if from <= position && position < before {
			r.keep(at, h, h.rows, h.presentVersion(h.rows))
		}
	}
}

// afterUndo offers rows that a heap has taken back to a position, by undoing so many changes.
func (r *SnapshotRegistry) afterUndo(h *Heap, position int64, rows contents.Rows, undone aging) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := r.byPosition[position]; at != nil {
		if kept := r.keep(at, h, rows, versionID{-position, rows.Bytes()}); kept != nil {
			kept.charge.age(undone)
		}
	}
}

// keep gives nil if there are such rows already, or no room for them. The caller holds mu.
func (r *SnapshotRegistry) keep(at *registration, h *Heap, rows contents.Rows, id versionID) *keptRows {
	if at.kept[h] != nil {
		return nil
	}
	kept := &keptRows{rows: rows.Copy()}
	kept.charge = h.snapshot(rows, id, func(error) {
		go guard.Do(h.config.Logger, "evicting a snapshot", func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			if at.readers > 0 && at.kept[h] == kept {
				delete(at.kept, h)
				kept.charge.Release()
			}
		})
	})
	if kept.charge.Evicted() != nil { // it shares its version with an earlier victim
		kept.charge.Release()
		return nil
	}
	at.kept[h] = kept
	return kept
}

// find gives a copy of the rows that are kept of a heap as of a position.
func (r *SnapshotRegistry) find(h *Heap, position int64) (rows contents.Rows, found bool) {
	if r.newest.Load() < position {
		return rows, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := r.byPosition[position]; at != nil && at.kept[h] != nil {
		return at.kept[h].rows.Copy(), true
	}
	return rows, false
}

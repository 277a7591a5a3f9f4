package table

import (
	"context"
	"slices"

	"aurora-sql/exec/notify"
	"aurora-sql/graph"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/storage/contents"
)

// A heap has a tree for each index that its source defines, and for each that an open transaction retains, which is how
// CREATE INDEX does its work before it commits. A tree is built from a copy of the rows, while the heap goes on being read
// and changed. A query that finds none reads the rows without it.

// indexSet is the indexes that a heap is to have. Its heap's mutex guards all but building.
type indexSet struct {
	building notify.Lock // held by whoever builds a tree
	defined  []*graph.Index
	wanted   map[string]*wantedIndex // by signature
	stale    bool                    // the rows may have trees that are not wanted
}

type wantedIndex struct {
	*Keyer
	isDefined bool
	holders   int
}

func newIndexSet() indexSet {
	return indexSet{building: notify.NewLock(), wanted: map[string]*wantedIndex{}}
}

// want gives nil for an index that can have no tree here.
func (h *Heap) want(index *graph.Index) *wantedIndex {
	w := h.indexes.wanted[index.Signature]
	if w == nil && !index.Clustered {
		if keyer, err := NewKeyer(index, h.shape); err == nil {
			w = &wantedIndex{Keyer: keyer}
			h.indexes.wanted[index.Signature] = w
		}
	}
	return w
}

// followIndexes drops the trees that are no longer wanted, and adds the others if there are no rows to file. The caller holds mu.
func (h *Heap) followIndexes() {
	set := &h.indexes
	if defined := h.source.Indexes(); !slices.Equal(defined, set.defined) {
		set.defined, set.stale = defined, true
		for _, w := range set.wanted {
			w.isDefined = false
		}
		for _, index := range defined {
			if w := h.want(index); w != nil {
				w.isDefined = true
			}
		}
	}
	if set.stale && !h.isFork { // a fork keeps the trees that it has inherited
		for signature, w := range set.wanted {
			if !w.isDefined && w.holders == 0 {
				delete(set.wanted, signature)
			}
		}
		h.rows.KeepIndexes(func(signature string) bool { return set.wanted[signature] != nil })
	}
	if set.stale = false; len(set.wanted) > 0 && h.rows.Empty() {
		for signature, w := range set.wanted {
			if !h.rows.HasIndex(signature) {
				h.rows.BeginIndex(w.Keyer)
			}
		}
	}
}

// retain has the heap keep an index until release is called, and builds its tree if there is none.
func (h *Heap) retain(ctx context.Context, index *graph.Index) (keyer *Keyer, release func(), err error) {
	h.mu.Lock()
	h.followIndexes()
	w := h.want(index)
	if w == nil {
		h.mu.Unlock()
		return nil, nil, errReshaped()
	}
	w.holders++
	isNew, isBuilt := !w.isDefined, h.rows.HasIndex(index.Signature)
	h.mu.Unlock()

	release = func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if w.holders--; !w.isDefined {
			h.indexes.stale = true
			h.Wake()
		}
	}
	if !isBuilt {
		if err := h.build(ctx, w.Keyer, isNew); err != nil {
			release()
			return nil, nil, err
		}
	}
	return w.Keyer, release, nil
}

// missingIndex gives a defined index that has no tree, or nil. The caller holds mu.
func (h *Heap) missingIndex() *Keyer {
	for signature, w := range h.indexes.wanted {
		if w.isDefined && !h.rows.HasIndex(signature) {
			return w.Keyer
		}
	}
	return nil
}

// build makes the tree of an index. One that is new is refused if the memory cannot bear it.
func (h *Heap) build(ctx context.Context, keyer *Keyer, isNew bool) error {
	if err := h.indexes.building.Acquire(ctx); err != nil {
		return err
	}
	defer h.indexes.building.Unlock()
	var rows contents.Rows
	var needed bool
	err := h.Look(func(present contents.Rows) {
		if needed = !present.HasIndex(keyer.Signature()); needed {
			rows = present.BeginIndex(keyer)
		}
	})
	if err != nil || !needed {
		return err
	}
	var pinned int64
	defer func() { h.config.Memory.Pin(-pinned) }()
	var tree *contents.Tree
	err = guard.Run(h.config.Logger, h.relation.Name, func() (err error) {
		tree, err = contents.BuildTree(keyer, rows.From(""), func(bytes int64) error {
			if isNew && !h.config.Memory.MayPin(bytes-pinned) {
				return h.config.Memory.Refuse(`index "`+keyer.index.Name+`"`, bytes).WithHint("Indexes are kept in memory. Make it smaller, or raise --memory.")
			}
			h.config.Memory.Pin(bytes - pinned)
			pinned = bytes
			return context.Cause(ctx)
		})
		return err
	})
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.rows.FinishIndex(tree)
	h.config.Memory.Pin(-pinned)
	pinned = 0
	return h.measure()
}

package table

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/layout"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// A heap has one shape for life. When the columns or the key of a table change, a new heap follows the same changes in the
// log, and sees in them only the slots that the columns now have. It begins with the rows of the heap before it, which
// it shares if columns have only been added or relabelled.

// errReshaped is the error for a statement that was planned for columns that a table no longer has.
func errReshaped() error {
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to a concurrent change of a table's columns").
		WithHint("Run the transaction again.")
}

// ShapeOf says how the rows of a table or a view are held. Those of a table have its columns, and those of a view all its slots.
func ShapeOf(relation *catalog.Relation) contents.Shape {
	if relation.Kind != catalog.Table {
		return contents.Shape{Columns: relation.StoredTypes(), Key: relation.Slots(relation.Key)}
	}
	shape := contents.Shape{Columns: relation.Types(), Key: relation.Key}
	if relation.Layout != nil {
		shape.Slots = relation.Layout.Slots
	}
	for i, column := range relation.Columns {
		if column.Backfill != nil {
			shape.Presume(i, layout.Backfill(relation, relation.Slot(i), 1))
		}
	}
	return shape
}

// Fits reports whether the heap has the shape of a definition.
func (h *Heap) Fits(relation *catalog.Relation) bool { return h.relation.SameLayout(relation) }

// CheckWritable fails unless rows of a definition may be written to the heap.
func (h *Heap) CheckWritable(relation *catalog.Relation) error {
	if !h.Fits(relation) || h.sealed.Load() != 0 {
		return errReshaped()
	}
	return nil
}

// Succeed makes the heap that takes over at a position, before the commit there is visible. Only a reader fills it until Start.
func (h *Heap) Succeed(relation *catalog.Relation, position int64) *Heap {
	h.sealed.Store(position)
	next := newHeap(h.config, h.source, relation)
	next.origin, next.superseded = h, h
	return next
}

// Fork makes a heap for the transaction that is changing a table's shape. It must be stopped.
func (h *Heap) Fork(source Source) *Heap {
	if h.private {
		return NewPrivateHeap(h.config, source)
	}
	fork := newHeap(h.config, source, source.Relation())
	fork.origin, fork.isFork = h, true
	fork.stopped = fork.shape.Extends(h.shape) // the rows are shared, and already count against the memory
	return fork
}

// inherit takes the place of load for a heap that has an origin. The caller holds mu.
func (h *Heap) inherit() error {
	origin := h.origin
	origin.mu.Lock()
	err := origin.catchUp(Newest)
	rows, applied := origin.rows.Copy(), origin.applied
	origin.mu.Unlock()
	if err == nil && h.isFork && !h.stopped {
		err = CheckGrowth(h.config.Memory, h.relation.Name, rows.Bytes())
	}
	if err == nil {
		rows, err = h.adopt(rows, origin.shape)
	}
	if err != nil {
		return err
	}
	h.saved.TakeOver(&origin.saved)
	h.rows, h.applied, h.reader, h.origin = rows, applied, h.newReader(applied+1), nil
	return h.measure()
}

// adopt gives rows, or a change, of an earlier shape in that of the heap.
func (h *Heap) adopt(rows contents.Rows, from contents.Shape) (contents.Rows, error) {
	if h.shape.Extends(from) {
		return rows, nil
	}
	adopted, kept := contents.New(), lists.Filter(h.slots, func(slot int) bool { return from.Place(slot) >= 0 })
	return adopted, EmitChange(from, rows, kept, +1, func(t *train.Train) error {
		h.addPartial(adopted, t, kept)
		return nil
	})
}

// addPartial applies a train that has some slots, and was made before any others that the heap needs were added.
func (h *Heap) addPartial(rows contents.Rows, t *train.Train, has []int) {
	whole := &train.Train{Columns: make([]*train.Vector, len(h.shape.Columns)), Len: t.Len, Diffs: t.Diffs}
	for i, slot := range h.slots {
		if at := slices.Index(has, slot); at >= 0 {
			whole.Columns[i] = t.Columns[at]
		} else {
			whole.Columns[i] = layout.Backfill(h.relation, slot, t.Len)
		}
	}
	h.add(rows, whole, +1)
}

// asStored gives a train of the heap's columns as the log stores it.
func (h *Heap) asStored(t *train.Train) *train.Train {
	if h.shape.Slots == nil {
		return t
	}
	return layout.Spread(t, h.relation)
}

// Follow gives the change to a table the shape of the heap that the table now has in the transaction. It precedes Writer and Change.
func (ws *WriteSet) Follow(h *Heap) error {
	c := ws.changes[h.stored]
	if c == nil || c.heap == h {
		return nil
	}
	if c.heap.sealed.Load() != 0 && !c.rows.Empty() {
		return errReshaped()
	}
	rows, err := h.adopt(c.rows, c.heap.shape)
	if err == nil {
		c.heap, c.rows = h, rows
	}
	return err
}

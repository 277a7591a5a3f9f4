package join

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// resampledRows is the right side of a RESAMPLE JOIN. Each row is aggregated into a slot of its own
// as it arrives, and joins its key's timeline once no earlier row can come, so that timelines stay
// sorted by appending alone.
type resampledRows struct {
	match      graph.Match
	width      int64
	set        *aggregate.Set
	keyColumns []int
	keys       *keys.Table
	counts     []int32         // of rows, by key
	store      *rowstore.Store // nil unless a condition or an argument reads the rows
	columns    []int           // all of the input's
	pending    rowstore.Queue  // the slots of the rows that are not yet on a timeline, by time
	bySlot     []pendingRow
	timelines  *window.Timelines

	keyIDs, slots, stored []int32
}

type pendingRow struct{ key, stored int32 }

func newResampledRows(schema graph.Schema, spec *graph.ResampleJoin, set *aggregate.Set) *resampledRows {
	match := spec.Match
	r := &resampledRows{match: match, width: saturating.Sub(match.Bound.High, match.Bound.Low), set: set}
	for _, key := range match.Keys {
		r.keyColumns = append(r.keyColumns, key.Right)
	}
	r.keys, r.timelines = keys.NewTable(lists.Pick(schema.Types(), r.keyColumns)), window.NewTimelines(set, r.width)
	if match.Other != nil || len(spec.Arguments) > 0 {
		r.store, r.columns = rowstore.New(schema.Columns), lists.UpTo[int](len(schema.Columns))
	}
	return r
}

// add takes in the given rows. It overwrites the list.
func (r *resampledRows) add(t *train.Train, rows []int32) {
	rows = withKeys(rows, t, r.match.Keys)
	r.keyIDs = r.keys.InsertRows(r.keyIDs[:0], t, r.keyColumns, rows)
	r.counts = lists.Extend(r.counts, r.keys.Span())
	if r.store != nil {
		r.stored = r.store.Add(r.stored[:0], t, r.columns, rows)
	}
	r.slots = r.slots[:0]
	for i, row := range rows {
		slot := r.set.Alloc()
		r.bySlot = lists.Extend(r.bySlot, int(slot)+1)
		r.bySlot[slot].key = r.keyIDs[i]
		if r.store != nil {
			r.bySlot[slot].stored = r.stored[i]
		}
		r.counts[r.keyIDs[i]]++
		r.pending.Push(t.Columns[r.match.Bound.Right].Ints[row], slot)
		r.slots = append(r.slots, slot)
	}
	r.set.Add(t, rows, r.slots)
}

// publish puts the rows up to and including a time on their timelines.
func (r *resampledRows) publish(through int64) {
	for r.pending.Len() > 0 {
		time, slot := r.pending.Peek()
		if time > through {
			return
		}
		r.pending.Pop()
		r.timelines.Add(r.bySlot[slot].key, time, slot, r.bySlot[slot].stored)
	}
}

// drop frees the rows before a time. It keeps those that could share a window with a future right row, because a
// timeline numbers a new event from the one before it.
func (r *resampledRows) drop(before, watermark int64) {
	before = min(before, saturating.Sub(watermark, r.width))
	r.stored = r.stored[:0]
	for key, stored, ok := r.timelines.DropBefore(before); ok; key, stored, ok = r.timelines.DropBefore(before) {
		r.stored = append(r.stored, stored)
		if r.counts[key]--; r.counts[key] == 0 {
			r.keys.Delete(key)
		}
	}
	if r.store != nil {
		r.store.Free(r.stored)
	}
}

func (r *resampledRows) archive(a *state.Archive) {
	ids, slots := r.keys.Archive(a), r.set.Archive(a)
	var refs *state.IDs
	if r.store != nil {
		refs = r.store.Archive(a)
	}
	state.IntsBy(a, ids, &r.counts)
	r.pending.Archive(a, slots)
	state.By(a, slots, &r.bySlot, func(row *pendingRow) {
		a.ID(ids, &row.key)
		a.ID(refs, &row.stored)
	})
	r.timelines.Archive(a, ids, slots, refs)
}

func (r *resampledRows) bytes() int {
	size := r.keys.Bytes() + r.pending.Bytes() + r.timelines.Bytes() + lists.Footprint(r.counts) +
		lists.Footprint(r.stored) + lists.Footprint(r.bySlot)
	if r.store != nil {
		size += r.store.Bytes()
	}
	return size
}

package keys

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Missing is the id that Find gives for a key that is not in the table.
const Missing int32 = -1

// collision marks a row whose hash matched that of a different key.
const collision int32 = -2

const minSlots = 8

// Table gives each distinct key an id. Ids count up from 0 in order of first appearance, except that
// those of deleted keys are used again first, so they never depend on the hash function.
//
// It is an open-addressing table with linear probing, at most half full. With no columns, all rows
// have the same key.
type Table struct {
	types   []types.Type
	slots   []slot
	columns []column // the keys as first seen, by id
	hashes  []uint32 // by id
	live    train.Bitmap
	free    []int32

	allRows   []int32 // 0, 1, 2, …
	rowHashes []uint64
}

// slot repeats the hash so that probing past other keys, and growing, never look at the keys.
type slot struct {
	hash uint32
	next int32 // the id plus one, or 0 if the slot is empty
}

// NewTable returns an empty table for keys of the given types.
func NewTable(keyTypes []types.Type) *Table {
	t := &Table{types: keyTypes, slots: make([]slot, minSlots), columns: make([]column, len(keyTypes))}
	for i, keyType := range keyTypes {
		t.columns[i].layout = keyType.Layout()
	}
	return t
}

// Len is the number of keys.
func (t *Table) Len() int { return len(t.hashes) - len(t.free) }

// Span is one more than the greatest id given out: the length for a slice that ids index.
func (t *Table) Span() int { return len(t.hashes) }

// Has reports whether an id belongs to a key now.
func (t *Table) Has(id int32) bool { return t.live.Has(int(id)) }

// Insert appends to ids the id of every row's key, adding the keys that are new.
func (t *Table) Insert(ids []int32, from *train.Train, columns []int) []int32 {
	return t.InsertRows(ids, from, columns, t.rowsOf(from))
}

// InsertRows is Insert for the given rows only: it appends one id for each.
func (t *Table) InsertRows(ids []int32, from *train.Train, columns []int, rows []int32) []int32 {
	return t.lookUp(ids, from, columns, rows, t.hash(from, columns, rows), true)
}

// Find appends to ids the id of every row's key, or Missing.
func (t *Table) Find(ids []int32, from *train.Train, columns []int) []int32 {
	return t.FindRows(ids, from, columns, t.rowsOf(from))
}

// FindRows is Find for the given rows only: it appends one id for each.
func (t *Table) FindRows(ids []int32, from *train.Train, columns []int, rows []int32) []int32 {
	return t.lookUp(ids, from, columns, rows, t.hash(from, columns, rows), false)
}

// InsertHashed is InsertRows for a caller that already has the rows' hashes, as Hash gives them.
func (t *Table) InsertHashed(ids []int32, from *train.Train, columns []int, rows []int32, hashes []uint64) []int32 {
	return t.lookUp(ids, from, columns, rows, hashes, true)
}

// FindHashed is FindRows for a caller that already has the rows' hashes, as Hash gives them.
func (t *Table) FindHashed(ids []int32, from *train.Train, columns []int, rows []int32, hashes []uint64) []int32 {
	return t.lookUp(ids, from, columns, rows, hashes, false)
}

// rowsOf lists all the rows of a train.
func (t *Table) rowsOf(from *train.Train) []int32 {
	if len(t.allRows) < from.Len {
		t.allRows = lists.AppendUpTo(t.allRows[:0], from.Len)
	}
	return t.allRows[:from.Len]
}

func (t *Table) hash(from *train.Train, columns []int, rows []int32) []uint64 {
	t.rowHashes = Hash(t.rowHashes[:0], from, columns, rows)
	return t.rowHashes
}

// lookUp first guesses each row's id from its hash alone, and checks the guesses a column at a time. Those
// loops are tight, and their cache misses overlap. Only new keys and collisions are then taken one by one.
func (t *Table) lookUp(ids []int32, from *train.Train, columns []int, rows []int32, hashes []uint64, insert bool) []int32 {
	base := len(ids)
	ids = slices.Grow(ids, len(rows))[:base+len(rows)]
	found := ids[base:]
	t.findByHash(found, hashes)
	for i, column := range columns {
		t.columns[i].markCollisions(found, from.Columns[column], rows)
	}
	for i, id := range found {
		if id == collision || id == Missing && insert {
			found[i] = t.probe(uint32(hashes[i]), from, columns, int(rows[i]), insert)
		}
	}
	return ids
}

// findByHash finds, for each hash, the id of the first key that has it, without comparing keys.
func (t *Table) findByHash(ids []int32, hashes []uint64) {
	slots, mask := t.slots, uint32(len(t.slots)-1)
	for i, hash := range hashes[:len(ids)] {
		at := uint32(hash) & mask
		for slots[at].hash != uint32(hash) && slots[at].next != 0 {
			at = (at + 1) & mask
		}
		ids[i] = slots[at].next - 1
	}
}

func (t *Table) probe(hash uint32, from *train.Train, columns []int, row int, insert bool) int32 {
	mask := uint32(len(t.slots) - 1)
	at := hash & mask
	for ; t.slots[at].next != 0; at = (at + 1) & mask {
		if s := t.slots[at]; s.hash == hash && t.equal(s.next-1, from, columns, row) {
			return s.next - 1
		}
	}
	if !insert {
		return Missing
	}
	return t.add(at, hash, from, columns, row)
}

func (t *Table) equal(id int32, from *train.Train, columns []int, row int) bool {
	for i, column := range columns {
		if !t.columns[i].equal(id, from.Columns[column], row) {
			return false
		}
	}
	return true
}

// add puts a new key in an empty slot.
func (t *Table) add(at, hash uint32, from *train.Train, columns []int, row int) int32 {
	id := int32(len(t.hashes))
	if last := len(t.free) - 1; last >= 0 {
		id, t.free = t.free[last], t.free[:last]
	}
	t.hashes = put(t.hashes, id, hash)
	t.live.Add(int(id))
	for i, column := range columns {
		t.columns[i].set(id, from.Columns[column], row)
	}
	t.slots[at] = slot{hash, id + 1}
	if 2*t.Len() > len(t.slots) {
		t.grow()
	}
	return id
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.next == 0 {
			continue
		}
		at := s.hash & mask
		for t.slots[at].next != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = s
	}
}

// Delete removes the key that has an id.
func (t *Table) Delete(id int32) {
	mask := uint32(len(t.slots) - 1)
	hole := t.hashes[id] & mask
	for t.slots[hole].next != id+1 {
		hole = (hole + 1) & mask
	}
	// Keys that had probed past the hole move back into it, so there are no tombstones.
	for at := (hole + 1) & mask; t.slots[at].next != 0; at = (at + 1) & mask {
		if (at-t.slots[at].hash)&mask >= (at-hole)&mask {
			t.slots[hole], hole = t.slots[at], at
		}
	}
	t.slots[hole] = slot{}
	for i := range t.columns {
		t.columns[i].unset(id)
	}
	t.live.Remove(int(id))
	t.free = append(t.free, id)
}

// AppendKeys appends the keys that have the given ids to one vector for each key column.
func (t *Table) AppendKeys(to []*train.Vector, ids []int32) {
	for i := range t.columns {
		t.columns[i].appendTo(to[i], ids)
	}
}

// Reset empties the table. It keeps its memory, unless far less of it was in use than it has.
func (t *Table) Reset() {
	if sparse := len(t.slots) > 64*max(t.Span(), minSlots); sparse {
		t.slots, t.hashes, t.live, t.free = make([]slot, minSlots), nil, nil, nil
		for i := range t.columns {
			t.columns[i] = column{layout: t.columns[i].layout}
		}
		return
	}
	clear(t.slots)
	t.hashes, t.live, t.free = t.hashes[:0], t.live[:0], t.free[:0]
	for i := range t.columns {
		t.columns[i].reset()
	}
}

// IDs archives only the number of keys, for a caller that archives something of its own for each.
func (t *Table) IDs(a *state.Archive) *state.IDs { return a.IDs(t.Span(), t.free) }

// Archive saves the keys, or restores them into an empty table.
func (t *Table) Archive(a *state.Archive) *state.IDs { return t.ArchiveOwned(a, 0, nil) }

// ArchiveOwned is Archive for keys whose given column holds ids from owners, which the file renumbers.
func (t *Table) ArchiveOwned(a *state.Archive, column int, owners *state.IDs) *state.IDs {
	ids, rows := t.IDs(a), train.New(t.types)
	columns := lists.UpTo[int](len(t.columns))
	var inserted []int32
	a.Rows(ids, state.Rows{
		Buffer: rows, Width: t.width,
		Gather: func(batch []int32) {
			t.AppendKeys(rows.Columns, batch)
			rows.Len = len(batch)
			for i := 0; owners != nil && i < rows.Len; i++ {
				owner := &rows.Columns[column].Ints[i]
				*owner = int64(owners.Stored(int32(*owner)))
			}
		},
		Restore: func() { inserted = t.Insert(inserted[:0], rows, columns) },
	})
	return ids
}

// width is the number of bytes in a key's strings.
func (t *Table) width(id int32) (bytes int) {
	for i := range t.columns {
		if c := &t.columns[i]; c.layout == types.Strings {
			bytes += len(c.textOf(id))
		}
	}
	return bytes
}

// Bytes is the memory that the table has reserved for keys.
func (t *Table) Bytes() int {
	size := lists.Footprint(t.slots) + lists.Footprint(t.hashes) + lists.Footprint(t.live) + lists.Footprint(t.free)
	for i := range t.columns {
		size += t.columns[i].footprint()
	}
	return size
}

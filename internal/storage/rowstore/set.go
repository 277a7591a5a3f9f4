package rowstore

import (
	"bytes"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Set is a Store that holds identical rows once, and finds a row by its values. That is how a box finds the row that is
// being retracted. Rows go in by Insert, never by Add.
//
// Its index is an open-addressing table with linear probing, at most half full.
type Set struct {
	*Store
	slots  []slot
	hashes []uint32 // by reference

	rowHashes []uint64
	addedRows []int32
	addedRefs []Ref
}

type slot struct {
	hash uint32
	link link
}

const minSlots = 8

// NewSet returns an empty set for rows of the given columns.
func NewSet(columns []graph.Column) *Set {
	return &Set{Store: New(columns), slots: make([]slot, minSlots)}
}

// Insert appends to refs a reference for each of the given rows, copying those that are new. Columns
// has the train's column for each of the set's.
func (s *Set) Insert(refs []Ref, from *train.Train, columns []int, rows []int32) []Ref {
	s.rowHashes = keys.Hash(s.rowHashes[:0], from, columns, rows)
	s.setView(from, columns)
	s.addedRows, s.addedRefs = s.addedRows[:0], s.addedRefs[:0]
	s.reserve(s.Len() + len(rows))
	for i, row := range rows {
		hash := uint32(s.rowHashes[i])
		at := s.probe(hash, int(row))
		if at.link == 0 {
			ref := s.newRef()
			s.places[ref] = place{chunk: None, row: row}
			s.hashes = lists.Extend(s.hashes, int(ref)+1)
			s.hashes[ref], *at = hash, slot{hash, link(ref + 1)}
			s.addedRows, s.addedRefs = append(s.addedRows, row), append(s.addedRefs, ref)
		}
		refs = append(refs, Ref(at.link-1))
	}
	s.fill(s.addedRefs, from, columns, s.addedRows)
	return refs
}

// probe finds the slot of a row of s.view, or the empty slot where it belongs.
func (s *Set) probe(hash uint32, row int) *slot {
	mask := uint32(len(s.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		at := &s.slots[i]
		if at.link == 0 || at.hash == hash && s.holds(Ref(at.link-1), row) {
			return at
		}
	}
}

// holds reports whether the row of ref, which may not have been copied in yet, is identical to a row of s.view.
func (s *Set) holds(ref Ref, row int) bool {
	at, t := s.places[ref], &s.view
	if at.chunk != None {
		t = s.chunks[at.chunk].rows
	}
	for i, column := range t.Columns {
		if !Identical(column, int(at.row), s.view.Columns[i], row) {
			return false
		}
	}
	return true
}

// Identical is train.Value.Identical for rows of two columns of one type.
func Identical(u *train.Vector, i int, v *train.Vector, j int) bool {
	if uNull, vNull := u.IsNull(i), v.IsNull(j); uNull || vNull {
		return uNull == vNull
	}
	switch u.Type.Layout() {
	case types.Ints:
		return u.Ints[i] == v.Ints[j]
	case types.Floats:
		return train.FloatBits(u.Floats[i]) == train.FloatBits(v.Floats[j])
	case types.Decimals:
		return u.Decimals[i].Identical(v.Decimals[j])
	case types.Intervals:
		return u.Intervals[i] == v.Intervals[j]
	default:
		return bytes.Equal(u.Text(i), v.Text(j))
	}
}

// reserve makes room in the index for so many rows.
func (s *Set) reserve(rows int) {
	size := len(s.slots)
	for size < 2*rows {
		size *= 2
	}
	if size == len(s.slots) {
		return
	}
	old, mask := s.slots, uint32(size-1)
	s.slots = make([]slot, size)
	for _, moved := range old {
		if moved.link == 0 {
			continue
		}
		at := moved.hash & mask
		for s.slots[at].link != 0 {
			at = (at + 1) & mask
		}
		s.slots[at] = moved
	}
}

// Free drops rows.
func (s *Set) Free(refs []Ref) {
	if len(refs) == 0 {
		return
	}
	if len(refs) == s.Len() && len(s.slots) > 64*train.TargetRows {
		s.Reset()
		return
	}
	if len(refs) == s.Len() && len(s.slots) < 64*len(refs) {
		clear(s.slots)
	} else {
		for _, ref := range refs {
			s.unlink(ref)
		}
	}
	s.Store.Free(refs)
}

// unlink leaves no tombstone: rows that had probed past the hole move back into it.
func (s *Set) unlink(ref Ref) {
	mask := uint32(len(s.slots) - 1)
	hole := s.hashes[ref] & mask
	for s.slots[hole].link != link(ref+1) {
		hole = (hole + 1) & mask
	}
	for at := (hole + 1) & mask; s.slots[at].link != 0; at = (at + 1) & mask {
		if (at-s.slots[at].hash)&mask >= (at-hole)&mask {
			s.slots[hole], hole = s.slots[at], at
		}
	}
	s.slots[hole] = slot{}
}

// Reset drops all the rows and their memory.
func (s *Set) Reset() {
	s.Store.Reset()
	s.slots, s.hashes = make([]slot, minSlots), nil
}

// Archive saves the rows, or restores them into an empty set.
func (s *Set) Archive(a *state.Archive) *state.IDs { return s.archive(a, s.Insert) }

// Bytes is the memory that the set has reserved.
func (s *Set) Bytes() int {
	return s.Store.Bytes() + lists.Footprint(s.slots) + lists.Footprint(s.hashes)
}

package rowstore

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Multiset holds each distinct row once, with a count. A count may be negative, and a row whose count
// is 0 stays until it is freed, so that a box can still refer to it.
type Multiset struct {
	set     *Set
	counts  []int64 // by reference
	columns []int   // the input's column for each of the set's
	found   []Ref
}

// NewMultiset returns an empty multiset for whole rows of an input.
func NewMultiset(input []graph.Column) *Multiset {
	return NewMultisetOf(input, lists.UpTo[int](len(input)))
}

// NewMultisetOf returns an empty multiset that keeps only some columns of an input.
func NewMultisetOf(input []graph.Column, columns []int) *Multiset {
	return &Multiset{set: NewSet(lists.Pick(input, columns)), columns: columns}
}

// Store has the distinct rows. It is for reading only.
func (m *Multiset) Store() *Store { return m.set.Store }

// Len is the number of distinct rows.
func (m *Multiset) Len() int { return m.set.Len() }

// Span is one more than the greatest reference given out.
func (m *Multiset) Span() int { return m.set.Span() }

// Find gives a reference for each of some rows, and adds those that are new with a count of 0. The list is
// valid until the next call.
func (m *Multiset) Find(t *train.Train, rows []int32) []Ref {
	m.found = m.set.Insert(m.found[:0], t, m.columns, rows)
	m.counts = lists.Extend(m.counts, m.Span())
	return m.found
}

// Count is a row's count.
func (m *Multiset) Count(ref Ref) int64 { return m.counts[ref] }

// Change adds to a row's count, and returns the new count.
func (m *Multiset) Change(ref Ref, by int64) int64 {
	m.counts[ref] += by
	return m.counts[ref]
}

// FreeUnused frees those of some rows whose count is 0. The list may repeat a row, and is overwritten.
func (m *Multiset) FreeUnused(refs []Ref) {
	unused := refs[:0]
	for _, ref := range refs {
		if m.counts[ref] == 0 {
			m.counts[ref], unused = 1, append(unused, ref) // so that a repeat is skipped
		}
	}
	m.Free(unused)
}

// Free drops rows, whatever their counts.
func (m *Multiset) Free(refs []Ref) {
	for _, ref := range refs {
		m.counts[ref] = 0
	}
	if m.set.Free(refs); m.Span() == 0 {
		m.counts = nil
	}
}

// Reset drops all the rows and their memory.
func (m *Multiset) Reset() {
	m.set.Reset()
	m.counts, m.found = nil, nil
}

// Archive saves the rows and their counts, or restores them into an empty multiset.
func (m *Multiset) Archive(a *state.Archive) (refs *state.IDs) {
	refs = m.set.Archive(a)
	state.IntsBy(a, refs, &m.counts)
	return refs
}

// ArchiveRows is Archive for a caller that can count the rows again. They are restored with counts of 0.
func (m *Multiset) ArchiveRows(a *state.Archive) (refs *state.IDs) {
	if refs = m.set.Archive(a); a.Loading() {
		m.counts = make([]int64, refs.Len())
	}
	return refs
}

// Bytes is the memory that the multiset has reserved.
func (m *Multiset) Bytes() int { return m.set.Bytes() + lists.Footprint(m.counts) }

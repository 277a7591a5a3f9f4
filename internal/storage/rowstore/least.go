package rowstore

import (
	"slices"

	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Least is the greatest watermark that the stored rows allow for one of the store's time columns: the least of their
// times, where a late row counts as its arrival watermark. With no such row it is train.FinalWatermark.
func (s *Store) Least(column int) int64 {
	if s.Len() == 0 {
		return train.FinalWatermark
	}
	s.least.refresh(s.chunks)
	return s.least.trees[slices.Index(s.least.columns, column)][1]
}

// MarkSent excludes rows from Least. They have been emitted, and are kept only to be read.
func (s *Store) MarkSent(refs []Ref) {
	for _, ref := range refs {
		at := s.places[ref]
		s.chunks[at.chunk].sent.Add(int(at.row))
		s.least.invalidate(at.chunk)
	}
}

func (s *Store) archiveSent(a *state.Archive, refs *state.IDs) {
	var sent train.Bitmap // by reference
	for _, c := range s.chunks {
		for row, ref := range c.refs[:min(len(c.refs), 64*len(c.sent))] {
			if ref != None && c.sent.Has(row) {
				sent.Add(int(ref))
			}
		}
	}
	a.Subset(refs, &sent)
	for ref := 0; a.Restored() && ref < 64*len(sent); ref++ {
		if sent.Has(ref) {
			s.MarkSent([]Ref{Ref(ref)})
		}
	}
}

// leastTimes keeps a tournament tree of the chunks' least times, for each time column. It is brought up to date only
// when asked, so a finite query never pays for it.
type leastTimes struct {
	columns []int
	trees   [][]int64 // node i is the lesser of 2i and 2i+1, and chunk c is node leaves+c
	leaves  int
	stale   []int32 // chunks whose leaves are out of date
	isStale train.Bitmap
}

func newLeastTimes(columns []int) leastTimes {
	return leastTimes{columns: columns, trees: make([][]int64, len(columns))}
}

func (l *leastTimes) invalidate(chunk int32) {
	if !l.isStale.Has(int(chunk)) {
		l.isStale.Add(int(chunk))
		l.stale = append(l.stale, chunk)
	}
}

// forget notes that a row is gone, which matters only if it was its chunk's least.
func (l *leastTimes) forget(chunk int32, t *train.Train, row int) {
	if l.isStale.Has(int(chunk)) {
		return
	}
	for i, column := range l.columns {
		if t.Columns[column].Allowed(row) == l.trees[i][l.leaves+int(chunk)] {
			l.invalidate(chunk)
		}
	}
}

func (l *leastTimes) refresh(chunks []chunk) {
	if len(chunks) > l.leaves {
		l.leaves = 2 * len(chunks)
		for i := range l.trees {
			l.trees[i] = slices.Repeat([]int64{train.FinalWatermark}, 2*l.leaves)
		}
		for number := range chunks {
			l.invalidate(int32(number))
		}
	}
	for _, number := range l.stale {
		for i, tree := range l.trees {
			node := l.leaves + int(number)
			tree[node] = chunks[number].least(l.columns[i])
			for node /= 2; node > 0; node /= 2 {
				tree[node] = min(tree[2*node], tree[2*node+1])
			}
		}
		l.isStale.Remove(int(number))
	}
	l.stale = l.stale[:0]
}

func (c *chunk) least(column int) int64 {
	least := train.FinalWatermark
	for row, ref := range c.refs {
		if ref != None && !c.sent.Has(row) {
			least = min(least, c.rows.Columns[column].Allowed(row))
		}
	}
	return least
}

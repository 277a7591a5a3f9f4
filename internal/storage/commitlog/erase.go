package commitlog

import (
	"math"
	"slices"
	"sort"

	"aurora-sql/internal/base/saturating"
)

// A stream numbers its rows from 0, in the order of their commits, and a row keeps its number for good. A commit erases
// rows by listing their numbers. From then on every reader leaves them out, whatever position it reads at, although they
// still move the watermark. They stay in their files until Stream.Rewrite.

// RowNumber is the hidden column that has each row's number.
const RowNumber = -3

// firstUncommitted is the number that a transaction's first row for a stream has until the commit.
const firstUncommitted = 1 << 62

// maxErasures is how many erasures a stream tells apart. The oldest become one.
const maxErasures = 16

// Erasures is what has been erased from a stream. It is immutable, and nil for a stream that has never been erased from or
// rewritten.
type Erasures struct {
	Rows    RowSet    `json:"rows,omitempty"`    // those that are still in the files
	Commits []erasure `json:"commits,omitempty"` // oldest first
	// Removed is the position of the last erasure of which some rows may have left the files.
	Removed int64 `json:"removed,omitempty"`
	// Revision is that of the segment that was rewritten last. No segment from offset RewrittenTo on has been.
	Revision    int64 `json:"revision,omitempty"`
	RewrittenTo int64 `json:"rewritten_to,omitempty"`
}

// erasure is a commit that has erased rows.
type erasure struct {
	Position int64 `json:"position"`
	End      int64 `json:"end"` // the number after that of the newest of those rows
}

// orNone lets the fields of nil Erasures be read.
func (e *Erasures) orNone() Erasures {
	if e == nil {
		return Erasures{}
	}
	return *e
}

// Last is the position of the newest erasure, or 0.
func (e *Erasures) Last() int64 {
	if e == nil || len(e.Commits) == 0 {
		return 0
	}
	return e.Commits[len(e.Commits)-1].Position
}

// LastRemoved is the position of the newest erasure that Rewrite has dealt with, or 0.
func (e *Erasures) LastRemoved() int64 { return e.orNone().Removed }

// End is the number after that of the newest erased row that is still in the files, or 0.
func (e *Erasures) End() int64 { return e.orNone().Rows.End() }

// Erasures gives what has been erased so far. The result is another pointer whenever that has changed.
func (s *Stream) Erasures() *Erasures { return s.erasures.Load() }

// editErasures replaces the stream's erasures by an edited copy. The caller holds l.mu.
func (s *Stream) editErasures(edit func(*Erasures)) {
	e := s.Erasures().orNone()
	edit(&e)
	s.erasures.Store(&e)
}

// RowNumberAt is the number of the first stored row at or after a position. After a read error it is a lower one.
func (s *Stream) RowNumberAt(position int64) int64 {
	p, _, _ := s.seek(func(last Stamp, _ int64) bool { return last.Position < position })
	return p.Rows
}

// ErasedAfter finds the first erasure after a position that may have taken a row committed at or after from. It gives its
// position, or 0.
func (s *Stream) ErasedAfter(position, from int64) int64 {
	erasures := s.Erasures()
	if erasures.Last() <= position {
		return 0
	}
	first := s.RowNumberAt(from)
	for _, e := range erasures.Commits {
		if e.Position > position && e.End > first {
			return e.Position
		}
	}
	return 0
}

// PositionAfterErased is the position after that of the newest erased row that is still in the files, or 0 if there is none.
func (s *Stream) PositionAfterErased() int64 {
	end := s.Erasures().End()
	if end == 0 {
		return 0
	}
	return int64(sort.Search(int(s.Last().Position+1), func(position int) bool { return s.RowNumberAt(int64(position)) >= end }))
}

// Erase has the commit erase some rows of a stream, which may include the transaction's own. The rows of a derived
// stream must be covered by a checkpoint before the commit, or a crash could give their numbers to others.
func (t *Txn) Erase(s *Stream, rows RowSet) {
	if len(rows) > 0 {
		t.changes = append(t.changes, change{Op: opErase, Stream: s.id, Rows: rows})
	}
}

// Erased gives the rows that the transaction has so far erased from a stream.
func (t *Txn) Erased(s *Stream) RowSet { return erasedBy(t.changes, s.id) }

// HasCommitted reports whether a transaction's erased rows include one that was committed to a stream from one position through another.
func (s RowSet) HasCommitted(stream *Stream, from, through int64) bool {
	first, end := stream.RowNumberAt(from), int64(firstUncommitted)
	if through < saturating.Never {
		end = stream.RowNumberAt(through + 1)
	}
	return first < end && len(s.overlapping(first, end)) > 0
}

func erasedBy(changes []change, stream uint64) (rows RowSet) {
	for _, c := range changes {
		if c.Op == opErase && c.Stream == stream {
			rows = rows.Union(c.Rows)
		}
	}
	return rows
}

func streamsErasedBy(changes []change) (ids []uint64) {
	for _, c := range changes {
		if c.Op == opErase && !slices.Contains(ids, c.Stream) {
			ids = append(ids, c.Stream)
		}
	}
	return ids
}

// replaceOwnErased is for a transaction whose own rows for a stream have been given other numbers.
func (t *Txn) replaceOwnErased(s *Stream, own RowSet) {
	for i, c := range t.changes {
		if c.Op == opErase && c.Stream == s.id {
			t.changes[i].Rows = c.Rows.within(0, firstUncommitted, 0)
		}
	}
	t.Erase(s, own)
}

// publishErasures hides the rows that a commit erases. It comes before the commit's own rows are made visible, since they
// may be among them. The caller holds l.mu.
func (l *Log) publishErasures(c *commit) {
	for _, id := range streamsErasedBy(c.changes) {
		s, listed := l.Stream(id), erasedBy(c.changes, id)
		rows := listed.within(0, firstUncommitted, 0)
		for _, w := range c.writes {
			if w.stream.id == id {
				s, rows = w.stream, rows.Union(listed.within(firstUncommitted, firstUncommitted+w.entry.rows, w.end.Rows-w.entry.rows-firstUncommitted))
			}
		}
		if s == nil {
			continue
		}
		s.editErasures(func(e *Erasures) {
			e.Rows, e.Commits = e.Rows.Union(rows), append(slices.Clone(e.Commits), erasure{c.stamp.Position, rows.End()})
			if len(e.Commits) > maxErasures {
				e.Commits[1].End, e.Commits = max(e.Commits[0].End, e.Commits[1].End), e.Commits[1:]
			}
		})
	}
}

// forgetTrimmedErasures drops the numbers of erased rows that have been trimmed. The caller holds l.mu and s.mu.
func (s *Stream) forgetTrimmedErasures() {
	if s.Erasures().orNone().Rows.count(0, s.start.Rows) > 0 {
		s.editErasures(func(e *Erasures) { e.Rows = e.Rows.within(s.start.Rows, math.MaxInt64, 0) })
	}
}

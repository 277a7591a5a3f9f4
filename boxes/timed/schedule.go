// Package timed has the operators whose output changes as the clock advances: Expire, which retracts rows at a
// certain age, and Clock, which keeps comparisons with now() current.
package timed

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// schedule holds the distinct rows of an input, each with its count and the time at which it is due.
//
// A row that the input retracts stays queued with a count of 0 until it is due, or until half of the queue is
// such rows, because the queue can remove only its first.
type schedule struct {
	rows   *rowstore.Multiset
	queue  rowstore.Queue
	queued train.Bitmap // by reference
	live   int          // rows whose count is not 0
	due    []rowstore.Ref
}

func newSchedule(columns []graph.Column) schedule {
	return schedule{rows: rowstore.NewMultiset(columns)}
}

// isQueued is also true of a row that takeDue has returned, until it is freed.
func (s *schedule) isQueued(ref rowstore.Ref) bool { return s.queued.Has(int(ref)) }

func (s *schedule) enqueue(ref rowstore.Ref, due int64) {
	s.queued.Add(int(ref))
	s.queue.Push(due, ref)
}

// change adds to a row's count. The count must not be 0 both before and after.
func (s *schedule) change(ref rowstore.Ref, by int64) {
	switch s.rows.Change(ref, by) {
	case 0:
		s.live--
	case by:
		s.live++
	}
}

// next is when the first row is due, if any row is live.
func (s *schedule) next() (at int64, set bool) {
	if s.live == 0 {
		return 0, false
	}
	at, _ = s.queue.Peek()
	return at, true
}

// takeDue takes the rows that are due by a time out of the queue. The caller must enqueue or free each of them.
// The list is valid until the next takeDue or sweep.
func (s *schedule) takeDue(time int64) []rowstore.Ref {
	s.due = s.queue.PopThrough(s.due[:0], time)
	return s.due
}

// free drops rows that are out of the queue, and whose counts are 0.
func (s *schedule) free(refs []rowstore.Ref) {
	for _, ref := range refs {
		s.queued.Remove(int(ref))
	}
	s.rows.Free(refs)
}

func (s *schedule) sweepIfSparse() {
	if s.queue.Len() > 2*s.live+train.TargetRows {
		s.sweep()
	}
}

// sweep frees the rows that the input has retracted.
func (s *schedule) sweep() {
	var kept rowstore.Queue
	for s.due = s.due[:0]; s.queue.Len() > 0; s.queue.Pop() {
		if at, ref := s.queue.Peek(); s.rows.Count(ref) == 0 {
			s.due = append(s.due, ref)
		} else {
			kept.Push(at, ref)
		}
	}
	s.queue = kept
	s.free(s.due)
}

func (s *schedule) archive(a *state.Archive) {
	if s.queue.Archive(a, s.rows.Archive(a)); !a.Restored() {
		return
	}
	for _, ref := range s.queue.All() {
		if s.queued.Add(int(ref)); s.rows.Count(ref) != 0 {
			s.live++
		}
	}
}

func (s *schedule) bytes() int {
	return s.rows.Bytes() + s.queue.Bytes() + lists.Footprint(s.queued) + lists.Footprint(s.due)
}

// Package aggregate computes aggregate functions for many groups at once.
//
// A Set holds the running state of a list of calls. Each group has a slot, and each call keeps its
// states in one flat slice indexed by slot, so a train is added in one tight loop for each call.
// States are only ever added to and merged, never subtracted from: windows that overlap share their
// work by merging, and one huge or NaN float cannot outlive the windows that it is in.
//
// Calls with DISTINCT or ORDER BY hold their rows, and run the plain function when asked for a result.
package aggregate

import (
	"slices"

	"aurora-sql/internal/graph"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// accumulator is the state of one call in every slot.
type accumulator interface {
	// grow adds an empty slot.
	grow()
	reset(slot int32)
	add(b *batch)
	// merge adds the rows of from, which it leaves as it is, after those of into.
	merge(into, from int32)
	// result appends one row, or else returns an error.
	result(slot int32, out *train.Vector) error
	bytes() int
}

// batch says that rows[i] of some columns belongs to slots[i].
type batch struct {
	columns     []*train.Vector
	rows, slots []int32
	arrival     int64 // numbers rows[0] among all rows added; the others follow on
}

// call is an accumulator and the choice of the rows that it sees.
type call struct {
	accumulator
	filter int   // a column that must be true, or graph.None
	strict []int // columns that must not be NULL
}

// Set is the state of a list of calls, for any number of groups.
type Set struct {
	calls     []call
	holdsRows bool
	resamples bool
	slots     int32
	free      []int32
	added     int64

	given, chosen batch
	row, slot     [1]int32
	failures      []Failure
}

// Failure is a result that could not be computed, such as a sum that overflowed.
type Failure struct {
	Row int // its place among the slots asked for
	Err error
}

// New prepares calls over input columns of the given types. It has no slots yet.
func New(calls []graph.AggregateCall, input []types.Type) (*Set, error) {
	s := &Set{}
	for _, spec := range calls {
		if err := s.addCall(arguments{spec, input}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Calls is the number of calls.
func (s *Set) Calls() int { return len(s.calls) }

// HoldsRows reports whether a slot grows with its rows, which makes Merge cost as much as they do.
func (s *Set) HoldsRows() bool { return s.holdsRows }

// Resamples reports whether a call is locf or interpolate, whose slots are put together by MergeAt.
func (s *Set) Resamples() bool { return s.resamples }

// Alloc returns an empty slot. Until one is freed, they are numbered 0, 1, 2 and so on.
func (s *Set) Alloc() int32 {
	if last := len(s.free) - 1; last >= 0 {
		slot := s.free[last]
		s.free = s.free[:last]
		return slot
	}
	for i := range s.calls {
		s.calls[i].grow()
	}
	s.slots++
	return s.slots - 1
}

// Reset empties a slot.
func (s *Set) Reset(slot int32) {
	for i := range s.calls {
		s.calls[i].reset(slot)
	}
}

// Free gives a slot back, for Alloc to use again.
func (s *Set) Free(slot int32) {
	s.Reset(slot)
	s.free = append(s.free, slot)
}

// Len is the number of slots in use.
func (s *Set) Len() int { return int(s.slots) - len(s.free) }

// Add adds rows[i] of a train to slots[i]. Ties in a call's Order go by the order of adding.
func (s *Set) Add(t *train.Train, rows, slots []int32) {
	s.given = batch{columns: t.Columns, rows: rows, slots: slots[:len(rows)], arrival: s.added}
	s.added += int64(len(rows))
	for i := range s.calls {
		s.calls[i].add(s.choose(&s.calls[i]))
	}
}

// AddRow adds one row to a slot.
func (s *Set) AddRow(slot int32, t *train.Train, row int) {
	s.row[0], s.slot[0] = int32(row), slot
	s.Add(t, s.row[:], s.slot[:])
}

// choose narrows the given rows to those that a call sees, so that no accumulator tests for NULL.
func (s *Set) choose(c *call) *batch {
	b := &s.given
	if c.filter != graph.None {
		b = s.narrow(b, b.columns[c.filter], true)
	}
	for _, column := range c.strict {
		if b.columns[column].MayHaveNulls() {
			b = s.narrow(b, b.columns[column], false)
		}
	}
	return b
}

// narrow keeps the rows in which a column is not NULL and, if need be, true. It may work in place.
func (s *Set) narrow(b *batch, column *train.Vector, mustBeTrue bool) *batch {
	rows, slots := slices.Grow(s.chosen.rows[:0], len(b.rows)), slices.Grow(s.chosen.slots[:0], len(b.rows))
	for i, row := range b.rows {
		if !column.IsNull(int(row)) && (!mustBeTrue || column.Ints[row] != 0) {
			rows, slots = append(rows, row), append(slots, b.slots[i])
		}
	}
	s.chosen = batch{columns: b.columns, rows: rows, slots: slots, arrival: b.arrival}
	return &s.chosen
}

// Merge adds the rows of another slot, which stays as it is, after those of into.
func (s *Set) Merge(into, from int32) {
	for i := range s.calls {
		s.calls[i].merge(into, from)
	}
}

// MergeAt is the last Merge before the result for an instant: into has the rows at or before it,
// and from those after it. Only locf and interpolate tell the two apart.
func (s *Set) MergeAt(into, from int32, instant int64) {
	for i := range s.calls {
		if r, ok := s.calls[i].accumulator.(resampler); ok {
			r.mergeAt(into, from, instant)
		} else {
			s.calls[i].merge(into, from)
		}
	}
}

// Results appends a row for each slot to out, which has a column for each call. The slots stay as
// they are. A result that fails is NULL, and its row is listed: once, in order, until the next call.
func (s *Set) Results(slots []int32, out []*train.Vector) []Failure {
	s.failures = s.failures[:0]
	for i := range s.calls {
		for row, slot := range slots {
			if err := s.calls[i].result(slot, out[i]); err != nil {
				out[i].AppendNull()
				s.failures = append(s.failures, Failure{row, err})
			}
		}
	}
	slices.SortStableFunc(s.failures, func(a, b Failure) int { return a.Row - b.Row })
	return slices.CompactFunc(s.failures, func(a, b Failure) bool { return a.Row == b.Row })
}

// Bytes is the memory that the slots have reserved.
func (s *Set) Bytes() int {
	size := 4 * cap(s.free)
	for i := range s.calls {
		size += s.calls[i].bytes()
	}
	return size
}

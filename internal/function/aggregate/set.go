// Package aggregate computes aggregate functions for many groups at once.
//
// A Set holds the running state of a list of calls. Each group has a slot, and each call keeps its
// states in one flat slice indexed by slot, so a train is added in one tight loop for each call.
// Its states are only ever added to and merged, never subtracted from: windows that overlap share their
// work by merging, and one huge or NaN float cannot outlive the windows that it is in.
//
// Calls whose result depends on an order hold their rows, and sort them when asked for a result.
//
// A Running is for groups that never close, whose results are asked for again and again and whose rows may be
// retracted. It subtracts where that is exact, and otherwise keeps the values in a tree.
package aggregate

import (
	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// accumulator is a state whose slots can be emptied and merged.
type accumulator interface {
	callState
	reset(slot int32)
	// merge adds the rows of from, which it leaves as it is, after those of into.
	merge(into, from int32)
}

// Set is the state of a list of calls, for any number of groups.
type Set struct {
	callList[accumulator]
	holdsRows bool
	resamples bool
	free      []int32
	pending   []pendingOp
	row, slot [1]int32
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

// HoldsRows reports whether a slot grows with its rows, which makes Merge cost as much as they do.
func (s *Set) HoldsRows() bool { return s.holdsRows }

// NeverMerge promises that no slot will be merged, which spares some calls the holding of their rows.
func (s *Set) NeverMerge() {
	for i := range s.calls {
		neverMerged(s.calls[i].state)
	}
}

// Resamples reports whether a call is locf or interpolate, whose slots are put together by MergeAt.
func (s *Set) Resamples() bool { return s.resamples }

// Alloc returns an empty slot. Until one is freed, they are numbered 0, 1, 2 and so on.
func (s *Set) Alloc() int32 {
	if last := len(s.free) - 1; last >= 0 {
		slot := s.free[last]
		s.free = s.free[:last]
		return slot
	}
	s.grow()
	return s.slots - 1
}

// Reset empties a slot.
func (s *Set) Reset(slot int32) { s.enqueue(pendingOp{slot, resetSlot}) }

// Free gives a slot back, for Alloc to use again.
func (s *Set) Free(slot int32) {
	s.Reset(slot)
	s.free = append(s.free, slot)
}

// Len is the number of slots in use.
func (s *Set) Len() int { return int(s.slots) - len(s.free) }

// Add adds rows[i] of a train to slots[i]. Ties in a call's Order go by the order of adding.
func (s *Set) Add(t *train.Train, rows, slots []int32) {
	s.applyPending()
	s.callList.Add(t, rows, slots)
}

// Results appends a row for each slot to out, and lists those that fail, as a Running does.
func (s *Set) Results(slots []int32, out []*train.Vector) []Failure {
	s.applyPending()
	return s.callList.Results(slots, out)
}

// AddRow adds one row to a slot.
func (s *Set) AddRow(slot int32, t *train.Train, row int) {
	s.row[0], s.slot[0] = int32(row), slot
	s.Add(t, s.row[:], s.slot[:])
}

// Merge adds the rows of another slot, which stays as it is, after those of into.
func (s *Set) Merge(into, from int32) { s.enqueue(pendingOp{into, from}) }

// MergeAt is the last Merge before the result for an instant: into has the rows at or before it,
// and from those after it. Only locf and interpolate tell the two apart.
func (s *Set) MergeAt(into, from int32, instant int64) {
	s.applyPending()
	for i := range s.calls {
		if r, ok := s.calls[i].state.(resampler); ok {
			r.mergeAt(into, from, instant)
		} else {
			s.calls[i].state.merge(into, from)
		}
	}
}

// Archive saves the slots that are in use, or restores them into a new set.
func (s *Set) Archive(a *state.Archive) *state.IDs {
	s.applyPending()
	slots := a.IDs(int(s.slots), s.free)
	s.archive(a, slots)
	return slots
}

// Bytes is the memory that the slots have reserved.
func (s *Set) Bytes() int {
	s.applyPending()
	return 4*cap(s.free) + s.bytes()
}

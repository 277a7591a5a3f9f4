package aggregate

import (
	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/types"
)

// Running is the state of a list of calls, for groups that never close. The cost of a result follows the changes since
// the last, or else the size of that result. A slot whose rows have all been retracted is empty again.
type Running struct{ callList[callState] }

// NewRunning prepares calls over input columns of the given types. If the input retracts, Add retracts the rows whose
// diffs say so.
func NewRunning(calls []graph.AggregateCall, input []types.Type, retracts bool) (*Running, error) {
	r := &Running{}
	for _, spec := range calls {
		a := arguments{spec, input}
		f, err := a.prepare()
		if err != nil {
			return nil, err
		}
		if retracts || f.sorts(a) || f.has(withinGroup) {
			r.include(a, f, f.reversible(a))
		} else {
			r.include(a, f, f.accumulator(a))
			neverMerged(r.calls[len(r.calls)-1].state)
		}
	}
	return r, nil
}

func (f overload) reversible(a arguments) callState {
	switch {
	case a.Distinct:
		return newRetractableDistinct(a, f)
	case f.reverse != nil:
		return f.reverse(a)
	}
	return newMergeTree(a, f.start)
}

// Extend adds empty slots until there are so many.
func (r *Running) Extend(slots int) {
	for int(r.slots) < slots {
		r.grow()
	}
}

// Archive saves some slots, which must include all that have rows, or restores them into a new Running.
func (r *Running) Archive(a *state.Archive, slots *state.IDs) { r.archive(a, slots) }

// Bytes is the memory that the slots have reserved.
func (r *Running) Bytes() int { return r.bytes() }

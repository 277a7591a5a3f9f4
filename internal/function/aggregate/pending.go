package aggregate

// pendingOp merges one slot into another, or empties it. A Set queues these until its slots are next read or added to.
// Each call then applies them all in one loop, in which the cache misses overlap.
type pendingOp struct{ into, from int32 }

const (
	resetSlot     = -1 // the from of an operation that empties a slot
	maxPendingOps = 1024
)

func (s *Set) enqueue(next pendingOp) {
	if s.pending = append(s.pending, next); len(s.pending) == maxPendingOps || s.holdsRows {
		s.applyPending()
	}
}

func (s *Set) applyPending() {
	if len(s.pending) == 0 {
		return
	}
	for i := range s.calls {
		state := s.calls[i].state
		for _, step := range s.pending {
			if step.from == resetSlot {
				state.reset(step.into)
			} else {
				state.merge(step.into, step.from)
			}
		}
	}
	s.pending = s.pending[:0]
}

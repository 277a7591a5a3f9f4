package aggregate

// step merges one slot into another, or empties it. A Set puts its steps off until its slots are next
// read or added to. Each call then takes them all in one loop, in which cache misses overlap.
type step struct{ into, from int32 }

const (
	emptiness = -1 // the from of a step that empties
	maxSteps  = 1024
)

func (s *Set) putOff(next step) {
	if s.steps = append(s.steps, next); len(s.steps) == maxSteps || s.holdsRows {
		s.takeSteps()
	}
}

func (s *Set) takeSteps() {
	if len(s.steps) == 0 {
		return
	}
	for i := range s.calls {
		state := s.calls[i].state
		for _, step := range s.steps {
			if step.from == emptiness {
				state.reset(step.into)
			} else {
				state.merge(step.into, step.from)
			}
		}
	}
	s.steps = s.steps[:0]
}

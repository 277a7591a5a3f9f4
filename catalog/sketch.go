package catalog

import "aurora-sql/catalog/access"

// Sketch is a private copy of a snapshot, which changes in place, so that to add a relation costs
// the same however many there are.
type Sketch struct{ *Snapshot }

// Sketch copies a snapshot, with a policy that may go on changing too.
func (s *Snapshot) Sketch(policy *access.Policy) Sketch {
	copied := s.With()
	copied.policy = policy
	return Sketch{copied}
}

// Add adds or replaces anything but a routine.
func (s Sketch) Add(r *Relation) {
	s.add(r)
}

package catalog

import "aurora-sql/catalog/access"

// Sketch is a private, mutable copy of a snapshot. Adding a relation changes it in place, at a cost that does not
// depend on the size of the catalog.
type Sketch struct{ *Snapshot }

// Sketch makes a mutable copy of the snapshot with the given policy, which the caller may go on changing.
func (s *Snapshot) Sketch(policy *access.Policy) Sketch {
	copied := s.With()
	copied.policy = policy
	return Sketch{copied}
}

// Add adds or replaces anything but a routine.
func (s Sketch) Add(r *Relation) {
	s.add(r)
}

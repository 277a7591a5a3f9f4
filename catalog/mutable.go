package catalog

import "aurora-sql/catalog/access"

// MutableSnapshot is a private, mutable copy of a snapshot. Adding a relation changes it in place, at a cost that does not
// depend on the size of the catalog.
type MutableSnapshot struct{ *Snapshot }

// Mutable makes a mutable copy of the snapshot with the given policy, which the caller may go on changing.
func (s *Snapshot) Mutable(policy *access.Policy) MutableSnapshot {
	copied := s.With()
	copied.policy = policy
	return MutableSnapshot{copied}
}

// Add adds or replaces anything but a routine.
func (s MutableSnapshot) Add(relations ...*Relation) {
	for _, r := range relations {
		s.add(r)
	}
}

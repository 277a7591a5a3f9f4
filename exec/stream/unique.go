package stream

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/unique"
)

// Keys is nil unless the stream has a unique_key.
func (s *Stream) Keys() *unique.Set { return s.keys.Load() }

// NewKeys makes the set that the stream would have under a definition, which is nil if that has no unique_key.
func (s *Stream) NewKeys(relation *catalog.Relation) *unique.Set {
	if !relation.Options.Unique.IsOn() {
		return nil
	}
	return unique.NewSet(s.registry.config.Keys, relation, s.stored)
}

// HoldKeys keeps the stream's set from being replaced until ReleaseKeys. Every commit to the stream holds it, so that a new
// set finds in the log all the rows that it has not seen itself.
func (s *Stream) HoldKeys() { s.committers.RLock() }

// ReleaseKeys ends HoldKeys.
func (s *Stream) ReleaseKeys() { s.committers.RUnlock() }

// ChangeKeys waits for the commits under way, and keeps others waiting until the result is given the stream's set from then on.
func (s *Stream) ChangeKeys() (finish func(*unique.Set)) {
	s.committers.Lock()
	return func(keys *unique.Set) {
		defer s.committers.Unlock()
		if old := s.keys.Swap(keys); old != keys {
			old.Stop()
		}
	}
}

// followUniqueness gives the stream the set that a definition asks for.
func (s *Stream) followUniqueness(relation *catalog.Relation) {
	if !s.Keys().Rule().Equal(relation.Options.Unique) {
		s.ChangeKeys()(s.NewKeys(relation))
	}
}

// CountDuplicates notes that a commit has ignored some rows.
func (s *Stream) CountDuplicates(rows int64) { s.duplicates.Add(rows) }

// Duplicates counts the rows that have been ignored since the server started.
func (s *Stream) Duplicates() int64 { return s.duplicates.Load() }

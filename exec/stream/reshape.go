package stream

import "aurora-sql/catalog"

// Reshape gives a table or an input stream the definition that the commit at a position has made. It is called just before that
// commit is visible, so that nobody reads its rows under the definition before. It does not block. Registry.Alter must follow.
func (s *Stream) Reshape(relation *catalog.Relation, position int64) {
	if s.definition.Store(relation); s.Heap() != nil && !s.Heap().Fits(relation) {
		s.heap.Store(s.Heap().Succeed(relation, position))
	}
}

// Fork gives a table as the transaction sees it that is changing its columns or its key. It must be stopped.
func (s *Stream) Fork(relation *catalog.Relation) *Stream {
	fork := newStream(s.registry, s.stored)
	fork.private = s.private
	fork.definition.Store(relation)
	fork.heap.Store(s.Heap().Fork(fork))
	return fork
}

// ExcludeCommits waits for the commits under way, and keeps others waiting until release is called.
func (s *Stream) ExcludeCommits() (release func()) {
	s.committers.Lock()
	return s.committers.Unlock
}

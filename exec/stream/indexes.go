package stream

import "aurora-sql/graph"

// Indexes implements table.Source.
func (s *Stream) Indexes() []*graph.Index {
	if indexes := s.indexes.Load(); indexes != nil {
		return *indexes
	}
	return nil
}

// Indexes lists the committed indexes of a table or a materialized view.
func (r *Registry) Indexes(id uint64) []*graph.Index {
	if s := r.Find(id); s != nil {
		return s.Indexes()
	}
	return nil
}

// SetIndexes gives a table or a materialized view its indexes, if it has been published. It does not block.
func (r *Registry) SetIndexes(id uint64, indexes []*graph.Index) {
	if s := r.Find(id); s != nil {
		s.indexes.Store(&indexes)
		s.Heap().Wake()
	}
}

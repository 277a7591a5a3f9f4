package stream

import (
	"sync/atomic"

	"aurora-sql/graph"
)

// Indexes implements table.Source.
func (s *Stream) Indexes() []*graph.Index {
	if indexes := s.indexes.Load(); indexes != nil {
		return *indexes
	}
	return nil
}

// IndexScans counts the scans that have read by one of the relation's indexes since the server started.
func (s *Stream) IndexScans(index uint64) *atomic.Int64 {
	count, known := s.indexScans.Load(index)
	if !known {
		count, _ = s.indexScans.LoadOrStore(index, new(atomic.Int64))
	}
	return count.(*atomic.Int64)
}

// Indexes lists the committed indexes of a table or a materialized view.
func (r *Registry) Indexes(id uint64) []*graph.Index {
	if s := r.Find(id); s != nil {
		return s.Indexes()
	}
	return nil
}

// SetIndexes gives a table or a materialized view its indexes. It does not block. For a new relation it comes before Define,
// so that the heap has them from its first row.
func (r *Registry) SetIndexes(id uint64, indexes []*graph.Index) {
	if s := r.Find(id); s != nil {
		s.indexes.Store(&indexes)
		s.Heap().Wake()
		return
	}
	r.firstIndexes.Store(id, &indexes)
}

// takeFirstIndexes gives a new stream those that have been set for it.
func (r *Registry) takeFirstIndexes(s *Stream, id uint64) {
	if indexes, isSet := r.firstIndexes.LoadAndDelete(id); isSet {
		s.indexes.Store(indexes.(*[]*graph.Index))
	}
}

package windowed

import "aurora-sql/internal/value/train"

// idSet is a set of small numbers, in the order in which they were added.
type idSet struct {
	has  train.Bitmap
	list []int32
}

func (s *idSet) add(ids []int32) {
	for _, id := range ids {
		if !s.has.Has(int(id)) {
			s.has.Add(int(id))
			s.list = append(s.list, id)
		}
	}
}

// take empties the set, and returns what it held in a list that is valid until the next add.
func (s *idSet) take() []int32 {
	ids := s.list
	for _, id := range ids {
		s.has.Remove(int(id))
	}
	s.list = ids[:0]
	return ids
}

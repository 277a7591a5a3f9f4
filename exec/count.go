package exec

import "aurora-sql/catalog"

// Rows counts those that a stream retains, or that a table or a materialized view has stored by now.
func (e *Engine) Rows(relation *catalog.Relation) (count int64, ok bool) {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return 0, false
	}
	if x := s.index.Load(); x != nil {
		rows, err := x.rowsAt(never)
		return rows.Len(), err == nil
	}
	return s.stored.Rows(), true
}

// RowsEver counts those of a stream, with those that have expired.
func (e *Engine) RowsEver(relation *catalog.Relation) (count int64) {
	if s, err := e.stream(relation.ID, relation.Name); err == nil {
		count, _ = s.stored.Written()
	}
	return count
}

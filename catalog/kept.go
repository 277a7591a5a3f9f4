package catalog

// A materialized view that is replaced with SINCE NOW keeps the final rows of its old query. Nothing can compute those again,
// so they stay as they are when the new query is rebuilt.

// KeptWindows describes the rows that a view has kept: those of the windows that the old query had closed.
type KeptWindows struct {
	// Starts has, for each stream, the first position that those rows were made from.
	Starts map[uint64]int64 `json:"starts"`
	// Ends has the last such position, unless that is the Position of the present query.
	Ends map[uint64]int64 `json:"ends,omitempty"`
	// Open is set if the view also showed open windows, whose rows are not kept. It tells them from the closed ones.
	Open *StoredBound `json:"open,omitempty"`
	// Tag tells the present query's rows from the kept ones. A view that was replaced in storage format 1 has none.
	Tag *RowTag `json:"tag,omitempty"`
}

// StoredBound says how to compute the end of a stored row's window: it is the value in Slot plus Length.
type StoredBound struct {
	Slot   int   `json:"slot"`
	Length int64 `json:"length,omitempty"`
}

// RowTag is a number that a query stores with each of its rows, in a slot that no column has.
type RowTag struct {
	Slot   int   `json:"slot"`
	Number int64 `json:"number"`
}

// RowTag gives that of the relation's query, or nil.
func (r *Relation) RowTag() *RowTag {
	if r == nil || r.Query == nil || r.Query.Kept == nil {
		return nil
	}
	return r.Query.Kept.Tag
}

// WrittenSlots lists the slots to which the relation's query gives values: those of the columns, and then that of its tag.
func (r *Relation) WrittenSlots() []int {
	if tag := r.RowTag(); tag != nil {
		return append(r.AllSlots(), tag.Slot)
	}
	return r.AllSlots()
}

// BeginsToKeep reports whether the query takes over rows from the one just before it, rather than from one that it rebuilds.
func (q *Query) BeginsToKeep() bool { return q.Kept != nil && !q.Rebuilt }

// KeptThrough is the last position of a stream that the kept rows were made from.
func (q *Query) KeptThrough(stream uint64) int64 {
	if end, found := q.Kept.Ends[stream]; found {
		return end
	}
	return q.Position
}

// Keepers lists the views that keep rows made from a stream, oldest first. They need not read it any longer.
func (s *Snapshot) Keepers(stream *Relation) []*Relation { return s.linked(&s.keepers, stream.ID) }

// keptStarts has the streams from which the relation's kept rows were made.
func (r *Relation) keptStarts() map[uint64]int64 {
	if r.Query == nil || r.Query.Kept == nil {
		return nil
	}
	return r.Query.Kept.Starts
}

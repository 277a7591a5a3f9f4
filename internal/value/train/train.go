// Package train holds the batches of rows, stored by column, that pass between all parts of the server. The name is
// Aurora's.
//
// A train belongs to its producer. It is valid until the call that received it returns, or until the next call to
// whatever returned it. A consumer changes nothing in it, and copies what it keeps. That lets every producer reuse its
// memory.
package train

import "aurora-sql/internal/value/types"

// Producers end a train at whichever of these it reaches first, so that it stays in the processor's
// cache. Consumers take a train of any length.
const (
	TargetRows  = 1024
	TargetBytes = 1 << 20
)

// The diffs of a row.
const (
	Insertion  int8 = 1
	Retraction int8 = -1
)

// Train is a batch of rows. One with no rows still has its columns, and carries their watermarks.
type Train struct {
	Columns []*Vector
	Len     int
	// Diffs has +1 for each row that is added and -1 for each that is retracted. It is empty when all are added, as
	// they always are on an append-only arc.
	Diffs []int8
	// Origins has each row's number in the stored train that is being pushed through the query, so
	// that a rejected row can be shown whole. It is empty once a box has held or combined rows.
	Origins []int32
}

// New returns an empty train.
func New(columns []types.Type) *Train {
	t := &Train{Columns: make([]*Vector, len(columns))}
	for i, column := range columns {
		t.Columns[i] = NewVector(column)
	}
	return t
}

// Types lists the types of the columns.
func (t *Train) Types() []types.Type {
	list := make([]types.Type, len(t.Columns))
	for i, column := range t.Columns {
		list[i] = column.Type
	}
	return list
}

// Reset empties the train and keeps its memory.
func (t *Train) Reset() {
	for _, column := range t.Columns {
		column.Reset()
	}
	t.Len, t.Diffs, t.Origins = 0, t.Diffs[:0], t.Origins[:0]
}

// Full reports whether a producer should send the train on.
func (t *Train) Full() bool {
	size := 0
	for _, column := range t.Columns {
		size += len(column.Bytes)
	}
	return t.Len >= TargetRows || size >= TargetBytes
}

// Diff is +1 for a row that is added and -1 for one that is retracted.
func (t *Train) Diff(row int) int8 {
	if len(t.Diffs) == 0 {
		return Insertion
	}
	return t.Diffs[row]
}

// AppendRange copies the rows from start up to end of a train with the same layouts.
func (t *Train) AppendRange(from *Train, start, end int) {
	for i, column := range t.Columns {
		column.AppendRange(from.Columns[i], start, end)
	}
	if t.prepareDiffs(from) {
		for row := start; row < end; row++ {
			t.Diffs = append(t.Diffs, from.Diff(row))
		}
	}
	t.Len += end - start
}

// AppendRows copies the given rows of a train with the same layouts, in the given order.
func (t *Train) AppendRows(from *Train, rows []int32) {
	for i, column := range t.Columns {
		column.AppendRows(from.Columns[i], rows)
	}
	if t.prepareDiffs(from) {
		for _, row := range rows {
			t.Diffs = append(t.Diffs, from.Diff(int(row)))
		}
	}
	t.Len += len(rows)
}

// prepareDiffs reports whether rows from the other train need their diffs written out, and if so
// writes out those of the rows already here.
func (t *Train) prepareDiffs(from *Train) bool {
	if len(t.Diffs) == 0 && len(from.Diffs) == 0 {
		return false
	}
	for len(t.Diffs) < t.Len {
		t.Diffs = append(t.Diffs, Insertion)
	}
	return true
}

// Select makes t the given rows of another train, with their origins and its watermarks.
func (t *Train) Select(from *Train, rows []int32) {
	t.Reset()
	t.AppendRows(from, rows)
	for i, column := range t.Columns {
		column.Watermark = from.Columns[i].Watermark
	}
	if len(from.Origins) > 0 {
		t.Origins = gather(t.Origins, from.Origins, rows)
	}
}

// Truncate drops the rows from n on.
func (t *Train) Truncate(n int) {
	for _, column := range t.Columns {
		column.Truncate(n)
	}
	t.Len, t.Diffs, t.Origins = n, t.Diffs[:min(n, len(t.Diffs))], t.Origins[:min(n, len(t.Origins))]
}

// Footprint is the memory that the train has reserved, in bytes.
func (t *Train) Footprint() int {
	size := cap(t.Diffs) + 4*cap(t.Origins)
	for _, column := range t.Columns {
		size += column.Footprint()
	}
	return size
}

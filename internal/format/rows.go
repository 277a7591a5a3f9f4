package format

import (
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Op says what a row does to a table.
type Op uint8

// The operations.
const (
	// Insert adds the row. In a table with a primary key it replaces any row that has the same key.
	Insert Op = iota
	// Delete removes the row with the same primary key, whatever its other values. Without a key it removes one equal row.
	Delete
	// UpdateBefore is like Delete, and is followed at once by the UpdateAfter that takes its place.
	UpdateBefore
	// UpdateAfter is like Insert. Its UpdateBefore may have been left out, if the key has not changed.
	UpdateAfter
	// Truncate removes every row. Its own values mean nothing.
	Truncate
)

// Removes is true of the operations that take a row away.
func (op Op) Removes() bool { return op == Delete || op == UpdateBefore }

// Rows is a train of decoded rows or of changes, with what a train cannot say. It has no Diffs.
type Rows struct {
	*train.Train
	// Ops has the operation of each row. It may end early, and the remaining rows are then insertions.
	Ops []Op
	// Absent marks, for each column, the rows whose messages lacked the field. They are NULL, and take the column's default.
	Absent []train.Bitmap
	// Unchanged marks, for each column, the updates that left the value out. They are NULL, and keep the old row's value.
	Unchanged []train.Bitmap
}

// NewRows returns empty rows.
func NewRows(columns []types.Type) *Rows {
	return &Rows{Train: train.New(columns), Absent: make([]train.Bitmap, len(columns)), Unchanged: make([]train.Bitmap, len(columns))}
}

// Op gives a row's operation.
func (r *Rows) Op(row int) Op {
	if row < len(r.Ops) {
		return r.Ops[row]
	}
	return Insert
}

// SetOp sets a row's operation.
func (r *Rows) SetOp(row int, op Op) {
	for len(r.Ops) <= row {
		r.Ops = append(r.Ops, Insert)
	}
	r.Ops[row] = op
}

// Truncate drops the rows from n on, including one that only some columns have yet.
func (r *Rows) Truncate(n int) {
	r.Train.Truncate(n)
	r.Ops = r.Ops[:min(n, len(r.Ops))]
	for i := range r.Columns {
		r.Absent[i].Truncate(n)
		r.Unchanged[i].Truncate(n)
	}
}

// Reset empties the rows and keeps their memory.
func (r *Rows) Reset() {
	r.Train.Reset()
	r.Ops = r.Ops[:0]
	for i := range r.Columns {
		r.Absent[i], r.Unchanged[i] = r.Absent[i][:0], r.Unchanged[i][:0]
	}
}

// Append copies other rows, which have the same columns.
func (r *Rows) Append(from *Rows) {
	for row := range from.Len {
		if op := from.Op(row); op != Insert {
			r.SetOp(r.Len+row, op)
		}
	}
	for i := range r.Columns {
		appendMarks(&r.Absent[i], r.Len, from.Absent[i])
		appendMarks(&r.Unchanged[i], r.Len, from.Unchanged[i])
	}
	r.AppendRange(from.Train, 0, from.Len)
}

func appendMarks(to *train.Bitmap, offset int, from train.Bitmap) {
	for row := range 64 * len(from) {
		if from.Has(row) {
			to.Add(offset + row)
		}
	}
}

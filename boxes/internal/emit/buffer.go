// Package emit collects the output of an operator into trains, and reports the rows that fail.
//
// A Buffer is the train being filled, with the watermarks promised so far. Results is a Buffer for rows of
// aggregates, some of which may fail, and Changes is one for stored rows that are inserted and retracted.
// Failures remembers rejected rows, so that their failures can be retracted.
package emit

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Buffer is the train that a box is filling for its first output port. It is also the box's Outlet.
type Buffer struct {
	operator.Outlet
	// Rows is the train, to which the box appends. It is the same train for the life of the Buffer.
	Rows *train.Train

	times    []int   // the time columns, if the output is endless
	promised []int64 // the last watermark sent for each of them
}

// NewBuffer returns an empty buffer for an output of the given schema.
func NewBuffer(schema graph.Schema, out operator.Outlet) Buffer {
	b := Buffer{Outlet: out, Rows: train.New(schema.Types())}
	if schema.Endless {
		b.times = schema.TimeColumns()
		b.promised = slices.Repeat([]int64{train.NoWatermark}, len(b.times))
	}
	return b
}

// Flush sends the rows so far, if there are any, under the old watermarks.
func (b *Buffer) Flush() error {
	if b.Rows.Len == 0 {
		return nil
	}
	return b.send()
}

// MakeRoom sends the rows so far if n more would not fit with them.
func (b *Buffer) MakeRoom(n int) error {
	if b.Rows.Len+n > train.TargetRows || b.Rows.Full() {
		return b.Flush()
	}
	return nil
}

// Finish sends the remaining rows with new watermarks, which it asks for by output column. It sends nothing
// if there is no row and no watermark has moved.
func (b *Buffer) Finish(watermark func(column int) int64) error {
	moved := false
	for i, column := range b.times {
		if next := watermark(column); next > b.promised[i] || next < b.promised[i] && b.isRewinding() {
			b.promised[i], moved = next, true
		}
	}
	if moved {
		return b.send()
	}
	return b.Flush()
}

func (b *Buffer) isRewinding() bool {
	rewinder, ok := b.Outlet.(operator.WatermarkRewinder)
	return ok && rewinder.IsRewinding()
}

func (b *Buffer) send() error {
	for i, column := range b.times {
		b.Rows.Columns[column].Watermark = b.promised[i]
	}
	err := b.Send(0, b.Rows)
	b.Rows.Reset()
	return err
}

// Archive saves or restores the promised watermarks. There are no rows, since a box sends them before it returns.
func (b *Buffer) Archive(a *state.Archive) { state.Numbers(a, &b.promised) }

package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// outbox is the train that a box is filling, and the watermarks that it has promised so far.
type outbox struct {
	Outlet
	rows     *train.Train
	times    []int   // the time columns, if the output is endless
	promised []int64 // for each of them
}

func newOutbox(schema graph.Schema, out Outlet) outbox {
	o := outbox{Outlet: out, rows: train.New(schema.Types())}
	if schema.Endless {
		o.times = schema.TimeColumns()
		o.promised = slices.Repeat([]int64{train.NoWatermark}, len(o.times))
	}
	return o
}

// flush sends the rows so far, if there are any, under the old watermarks.
func (o *outbox) flush() error {
	if o.rows.Len == 0 {
		return nil
	}
	return o.send()
}

// makeRoom sends the rows so far if n more would not fit with them.
func (o *outbox) makeRoom(n int) error {
	if o.rows.Len+n > train.TargetRows || o.rows.Full() {
		return o.flush()
	}
	return nil
}

// finish ends a burst: it sends the rest of the rows with new watermarks, if there is either to send.
func (o *outbox) finish(watermark func(column int) int64) error {
	moved := false
	for i, column := range o.times {
		if next := watermark(column); next > o.promised[i] || next < o.promised[i] && o.takesBack() {
			o.promised[i], moved = next, true
		}
	}
	if moved {
		return o.send()
	}
	return o.flush()
}

func (o *outbox) takesBack() bool {
	retreat, ok := o.Outlet.(Retreat)
	return ok && retreat.TakesBack()
}

func (o *outbox) send() error {
	for i, column := range o.times {
		o.rows.Columns[column].Watermark = o.promised[i]
	}
	err := o.Send(0, o.rows)
	o.rows.Reset()
	return err
}

// archive has no rows to keep, since a box sends them before it returns.
func (o *outbox) archive(a *state.Archive) { state.Numbers(a, &o.promised) }

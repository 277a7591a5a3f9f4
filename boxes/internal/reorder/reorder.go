// Package reorder holds the input of a box until its order is final, and releases it in that order.
package reorder

import (
	"math"
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Options says in what order a Buffer releases its rows, and when.
type Options struct {
	// Order sorts the rows. Ties go by arrival.
	Order []graph.SortKey
	// Timed releases rows as the watermark of the first key passes them. Otherwise all wait for the end. It is
	// ignored for an input that is not endless, since one sort at the end is quicker.
	Timed bool
	// Slack is how far behind the watermark a row may arrive. Every row is held that much longer.
	Slack int64
	// WaitForTies holds a row until the watermark is past its time, and not just at it, so that all rows of
	// one time are released together. An order of several keys implies it.
	WaitForTies bool
}

// Buffer holds rows and releases them in order.
type Buffer struct {
	out     operator.Outlet
	store   *rowstore.Store
	columns []int // all of the input's
	sorter  keys.Sorter

	time       int // the first key's column, or graph.None if the buffer is not timed
	slack      int64
	delay      int64   // how far the watermark must be past a row's time for the row to be released
	watermarks []int64 // of the input, by column

	queue rowstore.Queue // the rows not yet released, if the buffer is timed
	refs  []rowstore.Ref // or else these, with ties in order of arrival
	rows  []int32        // scratch
}

// New returns an empty buffer. It reports late rows to the outlet, and polls the outlet while it sorts.
func New(input graph.Schema, options Options, out operator.Outlet) *Buffer {
	b := &Buffer{
		out:        out,
		store:      rowstore.New(input.Columns),
		columns:    lists.UpTo[int](len(input.Columns)),
		sorter:     keys.Sorter{Order: options.Order, Poll: out.Poll},
		time:       graph.None,
		slack:      options.Slack,
		delay:      options.Slack,
		watermarks: slices.Repeat([]int64{train.NoWatermark}, len(input.Columns)),
	}
	if options.Timed && input.Endless {
		b.time = options.Order[0].Column
	}
	if options.WaitForTies || len(options.Order) > 1 {
		b.delay = saturating.Add(b.slack, 1)
	}
	return b
}

// Store has the rows. Those that have been released stay in it until the caller frees them.
func (b *Buffer) Store() *rowstore.Store { return b.store }

// Timed reports whether the watermark releases rows.
func (b *Buffer) Timed() bool { return b.time != graph.None }

// Add takes the rows of a train that are not late, and reports the others.
func (b *Buffer) Add(t *train.Train) {
	if !b.Timed() {
		b.rows = lists.AppendUpTo(b.rows[:0], t.Len)
		b.AddRows(t, b.rows)
		return
	}
	times := t.Columns[b.time]
	b.rows = b.rows[:0]
	for row := range t.Len {
		if b.isLate(times, row) {
			b.out.Late(t, row, b.time)
		} else {
			b.rows = append(b.rows, int32(row))
		}
	}
	b.AddRows(t, b.rows)
}

// AddRows takes the given rows of a train, none of which may be late, and the train's watermarks.
func (b *Buffer) AddRows(t *train.Train, rows []int32) {
	b.refs = b.store.Add(b.refs, t, b.columns, rows)
	for i, column := range t.Columns {
		b.watermarks[i] = column.Watermark
	}
	if !b.Timed() {
		return
	}
	times := t.Columns[b.time]
	for i, row := range rows {
		time := times.Ints[row]
		if times.IsNull(int(row)) {
			time = math.MaxInt64
		}
		b.queue.Push(time, b.refs[i])
	}
	b.refs = b.refs[:0]
}

// isLate counts a NULL time as late if NULLs sort first, since rows that belong after it may have been released.
func (b *Buffer) isLate(times *train.Vector, row int) bool {
	if times.IsNull(row) {
		return b.sorter.Order[0].NullsFirst
	}
	return saturating.Add(times.Ints[row], b.slack) < times.Arrival(row)
}

// KeepFirst drops all but the first n rows of a buffer that is not timed and has at least so many. It returns
// the last row that it keeps.
func (b *Buffer) KeepFirst(n int64) (last rowstore.Ref, err error) {
	if err := b.sorter.Sort(b.store, b.refs); err != nil {
		return rowstore.None, err
	}
	b.store.Free(b.refs[n:])
	b.refs = b.refs[:n]
	return b.refs[n-1], nil
}

// Release returns, in order, the rows whose place in the order has become final. The list is valid until more
// rows are added.
func (b *Buffer) Release() ([]rowstore.Ref, error) {
	if !b.Timed() || b.watermarks[b.time] == train.NoWatermark {
		return nil, nil
	}
	refs := b.queue.PopThrough(b.refs, saturating.Sub(b.watermarks[b.time], b.delay))
	b.refs = refs[:0]
	if len(b.sorter.Order) == 1 {
		return refs, nil
	}
	return refs, b.sorter.Sort(b.store, refs)
}

// ReleaseAll returns, in order, all the rows that are left.
func (b *Buffer) ReleaseAll() ([]rowstore.Ref, error) {
	refs := b.queue.PopThrough(b.refs, train.FinalWatermark)
	b.refs, b.queue = nil, rowstore.Queue{}
	return refs, b.sorter.Sort(b.store, refs)
}

// InputWatermark is the latest watermark of the first key of a timed buffer.
func (b *Buffer) InputWatermark() int64 { return b.watermarks[b.time] }

// OutputWatermark is the greatest watermark that the box can promise for a time column, given the rows of the
// store that it has yet to send.
func (b *Buffer) OutputWatermark(column int) int64 {
	return min(b.watermarks[column], b.store.Least(column))
}

// Awaited is the least watermark that would release a row.
func (b *Buffer) Awaited() (watermark int64, waiting bool) {
	if b.queue.Len() == 0 {
		return 0, false
	}
	time, _ := b.queue.Peek()
	return saturating.Add(time, b.delay), true
}

// Archive saves the buffer and its store, or restores them into an empty one.
func (b *Buffer) Archive(a *state.Archive) (refs *state.IDs) {
	state.Numbers(a, &b.watermarks)
	refs = b.store.Archive(a)
	b.queue.Archive(a, refs)
	a.IDList(refs, &b.refs)
	return refs
}

// Bytes is the memory that the buffer and its store have reserved.
func (b *Buffer) Bytes() int {
	return b.store.Bytes() + b.queue.Bytes() + b.sorter.Bytes() + lists.Footprint(b.refs)
}

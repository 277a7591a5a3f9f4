package boxes

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// backlog holds the input of a Sort or an Over, and releases it in order, ties by arrival. If it is
// timed, that is as the watermark of its first key passes; otherwise it is at the end.
type backlog struct {
	out     Outlet
	store   *rowstore.Store
	columns []int // all of the input's
	sorter  keys.Sorter

	time  int // the first key's column, or graph.None if not timed
	slack int64
	// waitsForTies holds a row until the watermark is past it, and not just at it.
	waitsForTies bool
	watermarks   []int64 // by column

	queue rowstore.Queue // the rows not yet released, if timed
	refs  []rowstore.Ref // or else these, with ties in order of arrival
	rows  []int32
}

// newBacklog ignores timed for an input that is not endless, since one sort at the end is quicker.
func newBacklog(input graph.Schema, order []graph.SortKey, timed bool, out Outlet) *backlog {
	b := &backlog{
		out:          out,
		store:        rowstore.New(input.Columns),
		columns:      lists.UpTo[int](len(input.Columns)),
		sorter:       keys.Sorter{Order: order, Poll: out.Poll},
		time:         graph.None,
		waitsForTies: len(order) > 1,
		watermarks:   slices.Repeat([]int64{train.NoWatermark}, len(input.Columns)),
	}
	if timed && input.Endless {
		b.time = order[0].Column
	}
	return b
}

func (b *backlog) timed() bool { return b.time != graph.None }

// add takes the rows of a train that are not late.
func (b *backlog) add(t *train.Train) {
	if !b.timed() {
		b.rows = lists.AppendUpTo(b.rows[:0], t.Len)
		b.hold(t, b.rows)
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
	b.hold(t, b.rows)
}

// hold takes the given rows of a train.
func (b *backlog) hold(t *train.Train, rows []int32) {
	b.refs = b.store.Add(b.refs, t, b.columns, rows)
	for i, column := range t.Columns {
		b.watermarks[i] = column.Watermark
	}
	if !b.timed() {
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

// isLate is always true of a NULL time that belongs before all others.
func (b *backlog) isLate(times *train.Vector, row int) bool {
	if times.IsNull(row) {
		return b.sorter.Order[0].NullsFirst
	}
	return saturating.Add(times.Ints[row], b.slack) < times.Arrival(row)
}

// delay is how far the watermark must be past a row's time for it to be released.
func (b *backlog) delay() int64 {
	if b.waitsForTies {
		return saturating.Add(b.slack, 1)
	}
	return b.slack
}

// release returns the rows whose place in the order has become final. They stay in the store, and the
// list is lent until the next add.
func (b *backlog) release() ([]rowstore.Ref, error) {
	if !b.timed() || b.watermarks[b.time] == train.NoWatermark {
		return nil, nil
	}
	refs := b.queue.PopThrough(b.refs, saturating.Sub(b.watermarks[b.time], b.delay()))
	b.refs = refs[:0]
	if len(b.sorter.Order) == 1 {
		return refs, nil
	}
	return refs, b.sorter.Sort(b.store, refs)
}

// releaseAll returns all the rows that are left.
func (b *backlog) releaseAll() ([]rowstore.Ref, error) {
	refs := b.queue.PopThrough(b.refs, train.FinalWatermark)
	b.refs, b.queue = nil, rowstore.Queue{}
	return refs, b.sorter.Sort(b.store, refs)
}

// watermark is the greatest that can be promised for a time column.
func (b *backlog) watermark(column int) int64 {
	return min(b.watermarks[column], b.store.Least(column))
}

// awaited is the least watermark that would release a row.
func (b *backlog) awaited() (watermark int64, waiting bool) {
	if b.queue.Len() == 0 {
		return 0, false
	}
	time, _ := b.queue.Peek()
	return saturating.Add(time, b.delay()), true
}

func (b *backlog) archive(a *state.Archive) (refs *state.IDs) {
	state.Numbers(a, &b.watermarks)
	refs = b.store.Archive(a)
	b.queue.Archive(a, refs)
	a.IDList(refs, &b.refs)
	return refs
}

func (b *backlog) bytes() int {
	return b.store.Bytes() + b.queue.Bytes() + b.sorter.Bytes() + lists.Footprint(b.refs)
}

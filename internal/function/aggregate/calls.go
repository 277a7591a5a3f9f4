package aggregate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// callState is what one call keeps, for every slot.
type callState interface {
	// grow adds an empty slot.
	grow()
	add(b *batch)
	// result appends one row, or else returns an error.
	result(slot int32, out *train.Vector) error
	// archive saves some slots, or restores them in place of any that there are.
	archive(a *state.Archive, slots *state.IDs)
	bytes() int
}

// batch says that rows[i] of some columns belongs to slots[i].
type batch struct {
	columns     []*train.Vector
	diffs       []int8 // as in a train; only reversible states look at them
	rows, slots []int32
	arrival     int64 // the arrival number of rows[0] among all rows added; the others follow in sequence
}

// diff is +1 for a row that is added and -1 for one that is retracted.
func (b *batch) diff(row int32) int64 {
	if len(b.diffs) == 0 {
		return 1
	}
	return int64(b.diffs[row])
}

func (b *batch) clear() { b.rows, b.slots, b.diffs = b.rows[:0], b.slots[:0], b.diffs[:0] }

func (b *batch) include(row, slot int32) {
	b.rows, b.slots = append(b.rows, row), append(b.slots, slot)
}

// keepTrue makes b the rows of another batch in which a column is true. It writes every row down and
// moves on only after a match, so that there is no branch to mispredict.
func (b *batch) keepTrue(from *batch, column *train.Vector) {
	rows, slots := b.roomFor(from)
	count, values, given := 0, column.Ints, from.slots[:len(from.rows)]
	for i, row := range from.rows {
		rows[count], slots[count] = row, given[i]
		count += int(values[row] & 1)
	}
	if *b = from.with(rows[:count], slots[:count]); column.MayHaveNulls() {
		b.keepNotNull(b, column)
	}
}

// keepNotNull is keepTrue for the rows in which a column is not NULL. It may work in place.
func (b *batch) keepNotNull(from *batch, column *train.Vector) {
	rows, slots := b.roomFor(from)
	count := 0
	for i, row := range from.rows {
		if rows[count], slots[count] = row, from.slots[i]; !column.IsNull(int(row)) {
			count++
		}
	}
	*b = from.with(rows[:count], slots[:count])
}

func (b *batch) roomFor(other *batch) (rows, slots []int32) {
	n := len(other.rows)
	return slices.Grow(b.rows[:0], n)[:n], slices.Grow(b.slots[:0], n)[:n]
}

func (b *batch) with(rows, slots []int32) batch {
	return batch{columns: b.columns, diffs: b.diffs, rows: rows, slots: slots, arrival: b.arrival}
}

// call is the state of one aggregate call, and the conditions on the rows that it sees.
type call[S callState] struct {
	state       S
	filter      int   // its index among the filters, or graph.None
	strict      []int // columns that must not be NULL
	nullOnError bool  // a result that fails is NULL, and is not reported
}

// filter is the rows in which a column is true, which are picked once for all the calls that want them.
type filter struct {
	column int
	passed batch
}

// callList is the part that a Set and a Running have in common.
type callList[S callState] struct {
	calls []call[S]
	slots int32
	added int64

	filters       []filter
	given, chosen batch
	failures      []Failure
}

// Failure is a result that could not be computed, such as a sum that overflowed.
type Failure struct {
	Row int // its place among the slots asked for
	Err error
}

func (s *callList[S]) include(a arguments, f overload, kept S) {
	at := graph.None
	if a.Filter != graph.None {
		if at = slices.IndexFunc(s.filters, func(f filter) bool { return f.column == a.Filter }); at < 0 {
			at, s.filters = len(s.filters), append(s.filters, filter{column: a.Filter})
		}
	}
	s.calls = append(s.calls, call[S]{kept, at, f.strict(a.Args), a.NullOnOverflow})
}

func (s *callList[S]) grow() {
	for i := range s.calls {
		s.calls[i].state.grow()
	}
	s.slots++
}

// Calls is the number of calls.
func (s *callList[S]) Calls() int { return len(s.calls) }

// Add adds rows[i] of a train to slots[i]. Ties in a call's Order go by the order of adding.
func (s *callList[S]) Add(t *train.Train, rows, slots []int32) {
	s.given = batch{columns: t.Columns, diffs: t.Diffs, rows: rows, slots: slots[:len(rows)], arrival: s.added}
	s.added += int64(len(rows))
	for i := range s.filters {
		f := &s.filters[i]
		f.passed.keepTrue(&s.given, t.Columns[f.column])
	}
	for i := range s.calls {
		s.calls[i].state.add(s.choose(&s.calls[i]))
	}
}

// choose narrows the given rows to those that a call sees, so that no accumulator tests for NULL.
func (s *callList[S]) choose(c *call[S]) *batch {
	b := &s.given
	if c.filter != graph.None {
		b = &s.filters[c.filter].passed
	}
	for _, column := range c.strict {
		if b.columns[column].MayHaveNulls() {
			s.chosen.keepNotNull(b, b.columns[column])
			b = &s.chosen
		}
	}
	return b
}

// Results appends a row for each slot to out, which has a column for each call. The slots stay as
// they are. A result that fails is NULL, and its row is listed: once, in order, until the next call.
func (s *callList[S]) Results(slots []int32, out []*train.Vector) []Failure {
	s.failures = s.failures[:0]
	for i := range s.calls {
		for row, slot := range slots {
			if err := s.calls[i].state.result(slot, out[i]); err != nil {
				out[i].AppendNull()
				if !s.calls[i].nullOnError {
					s.failures = append(s.failures, Failure{row, err})
				}
			}
		}
	}
	slices.SortStableFunc(s.failures, func(a, b Failure) int { return a.Row - b.Row })
	return slices.CompactFunc(s.failures, func(a, b Failure) bool { return a.Row == b.Row })
}

func (s *callList[S]) archive(a *state.Archive, slots *state.IDs) {
	if state.Int(a, &s.added); a.Loading() {
		s.slots = int32(slots.Len())
	}
	for i := range s.calls {
		s.calls[i].state.archive(a, slots)
	}
}

func (s *callList[S]) bytes() (size int) {
	for i := range s.calls {
		size += s.calls[i].state.bytes()
	}
	return size
}

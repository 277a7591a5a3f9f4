package aggregate

import (
	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The functions here take WITHIN GROUP. Their last argument is what the call's Order sorts, and any
// before it is the same for all the rows of a slot.

// sortedList collects the values of each slot, and sorts them for a result. It implements ranking for the slot that it
// last sorted.
type sortedList struct {
	arrayAgg
	sorter keys.Sorter
	values *train.Train // scratch
	order  []int32
}

func newSortedList(a arguments) sortedList {
	last := len(a.Args) - 1
	return sortedList{
		arrayAgg: arrayAgg{column: a.Args[last]}, values: train.New([]types.Type{a.typeOf(last)}),
		sorter: keys.Sorter{Order: []graph.SortKey{{Descending: a.Order[0].Descending}}},
	}
}

func (s *sortedList) sort(slot int32) error {
	if len(s.of[slot]) > maxText {
		return errTextTooLong
	}
	array.Unpack(s.values.Columns[0], s.of[slot])
	s.order = s.order[:0]
	for row := range s.values.Columns[0].Len() {
		s.order = append(s.order, int32(row))
	}
	return s.sorter.Sort(s, s.order)
}

// At implements keys.Rows.
func (s *sortedList) At(number int32) (*train.Train, int) { return s.values, int(number) }

func (s *sortedList) size() int64 { return int64(len(s.order)) }

func (s *sortedList) appendAt(rank int64, out *train.Vector) error {
	values, row := s.values.Columns[0], int(s.order[rank])
	if values.Type.Layout() == types.Strings {
		return appendText(out, values.Text(row))
	}
	out.AppendRow(values, row)
	return nil
}

func (s *sortedList) bytes() int { return s.arrayAgg.bytes() + s.values.Footprint() + 20*cap(s.order) }

// listPercentile is percentile_cont and percentile_disc.
type listPercentile struct {
	sortedList
	*percentiles
	asked    *cells
	fraction int
}

func newListPercentile(a arguments, continuous bool) *listPercentile {
	return &listPercentile{newSortedList(a), newPercentiles(a, continuous), newCells(a.typeOf(0)), a.Args[0]}
}

func (l *listPercentile) grow() {
	l.sortedList.grow()
	l.asked.grow()
}

func (l *listPercentile) reset(slot int32) {
	l.sortedList.reset(slot)
	l.asked.reset(slot)
}

func (l *listPercentile) add(b *batch) {
	l.sortedList.add(b)
	for i, slot := range b.slots {
		if l.asked.isNull(slot) {
			l.asked.set(slot, b.columns[l.fraction], b.rows[i])
		}
	}
}

func (l *listPercentile) merge(into, from int32) {
	if l.sortedList.merge(into, from); l.asked.isNull(into) {
		l.asked.copy(into, from)
	}
}

func (l *listPercentile) result(slot int32, out *train.Vector) error {
	if err := l.sort(slot); err != nil {
		return err
	}
	return l.appendResult(&l.sortedList, l.asked, slot, out)
}

func (l *listPercentile) archive(a *state.Archive, slots *state.IDs) {
	l.sortedList.archive(a, slots)
	l.asked.archive(a, slots)
}

func (l *listPercentile) bytes() int { return l.sortedList.bytes() + l.asked.bytes() }

// listMode is mode: the first of the longest runs of equal values.
type listMode struct{ sortedList }

func (l *listMode) result(slot int32, out *train.Vector) error {
	if err := l.sort(slot); err != nil {
		return err
	}
	var best, run struct{ start, length int }
	values := l.values.Columns[0]
	for rank, row := range l.order {
		if keys.CompareValues(values, int(row), values, int(l.order[run.start])) != 0 {
			run.start, run.length = rank, 0
		}
		if run.length++; run.length > best.length {
			best = run
		}
	}
	if best.length == 0 {
		out.AppendNull()
		return nil
	}
	return l.appendAt(int64(best.start), out)
}

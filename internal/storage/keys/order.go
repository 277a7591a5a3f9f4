package keys

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Compare orders row i of train a and row j of train b, which have the same layouts.
func Compare(order []graph.SortKey, a *train.Train, i int, b *train.Train, j int) int {
	for _, key := range order {
		u, v := a.Columns[key.Column], b.Columns[key.Column]
		uNull, vNull := u.IsNull(i), v.IsNull(j)
		switch {
		case uNull && vNull:
			continue
		case uNull || vNull:
			if uNull == key.NullsFirst {
				return -1
			}
			return 1
		}
		if c := CompareValues(u, i, v, j); c != 0 {
			if key.Descending {
				return -c
			}
			return c
		}
	}
	return 0
}

// CompareValues orders two values of one layout, neither of them NULL, ascending.
func CompareValues(u *train.Vector, i int, v *train.Vector, j int) int {
	switch u.Type.Layout() {
	case types.Ints:
		return cmp.Compare(u.Ints[i], v.Ints[j])
	case types.Floats:
		return cmp.Compare(floatRank(u.Floats[i]), floatRank(v.Floats[j]))
	case types.Decimals:
		return u.Decimals[i].Compare(v.Decimals[j])
	case types.Intervals:
		return u.Intervals[i].Compare(v.Intervals[j])
	default:
		return CompareStrings(u.Type, u.Text(i), v.Text(j))
	}
}

// CompareSpellings orders two values that are equal in SQL, such as 1.0 and 1.00, and gives 0 only if they are
// identical.
func CompareSpellings(u *train.Vector, i int, v *train.Vector, j int) int {
	switch u.Type.Layout() {
	case types.Ints:
		return 0
	case types.Floats:
		return cmp.Compare(train.FloatBits(u.Floats[i]), train.FloatBits(v.Floats[j]))
	case types.Decimals:
		return cmp.Compare(u.Decimals[i].Scale(), v.Decimals[j].Scale())
	case types.Intervals:
		a, b := u.Intervals[i], v.Intervals[j]
		return cmp.Or(cmp.Compare(a.Months, b.Months), cmp.Compare(a.Days, b.Days))
	default:
		return bytes.Compare(u.Text(i), v.Text(j))
	}
}

// Rows locates a row by its number. The rows may lie in several trains.
type Rows interface {
	At(number int32) (t *train.Train, row int)
}

// Sorter sorts row numbers, and keeps its memory from one sort to the next.
//
// It sorts on a 64-bit prefix of the first key, which lies beside each number, and looks at the rows
// again only to order those that the prefix leaves tied.
type Sorter struct {
	Order []graph.SortKey
	// Poll, if set, is called now and then. An error from it abandons the sort.
	Poll func() error

	entries  []sortEntry
	compared int
	err      error
}

type sortEntry struct {
	prefix        uint64
	number, place int32
}

// pollEvery is the number of comparisons between calls to Poll.
const pollEvery = 1 << 16

// Sort orders the numbers of some rows. Ties keep their order.
func (s *Sorter) Sort(rows Rows, numbers []int32) error {
	if len(numbers) < 2 || len(s.Order) == 0 {
		return nil
	}
	s.entries, s.err = slices.Grow(s.entries[:0], len(numbers)), nil
	for place, number := range numbers {
		s.entries = append(s.entries, sortEntry{number: number, place: int32(place)})
	}
	s.sortBy(s.Order, rows, s.entries)
	for i, entry := range s.entries {
		numbers[i] = entry.number
	}
	return s.err
}

// Bytes is the memory that the sorter has kept.
func (s *Sorter) Bytes() int { return lists.Footprint(s.entries) }

// sortBy orders entries that are tied on all earlier keys.
func (s *Sorter) sortBy(order []graph.SortKey, rows Rows, entries []sortEntry) {
	exact := true
	for i := range entries {
		t, row := rows.At(entries[i].number)
		prefix, whole := prefixOf(order[0], t.Columns[order[0].Column], row)
		entries[i].prefix, exact = prefix, exact && whole
	}
	slices.SortFunc(entries, func(a, b sortEntry) int {
		if s.stopped() {
			return 0
		}
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		if !exact {
			t, i := rows.At(a.number)
			u, j := rows.At(b.number)
			if c := Compare(order, t, i, u, j); c != 0 {
				return c
			}
		}
		return int(a.place - b.place)
	})
	for exact && len(order) > 1 && len(entries) > 1 && s.err == nil {
		tied := 1
		for tied < len(entries) && entries[tied].prefix == entries[0].prefix {
			tied++
		}
		if tied > 1 {
			s.sortBy(order[1:], rows, entries[:tied])
		}
		entries = entries[tied:]
	}
}

// stopped reports whether the sort was abandoned. All entries then tie, which ends it in one pass.
func (s *Sorter) stopped() bool {
	if s.compared++; s.compared%pollEvery == 0 && s.Poll != nil && s.err == nil {
		s.err = s.Poll()
	}
	return s.err != nil
}

// prefixOf maps a value to an abbreviated key: an integer that never reverses the sort key's order. Two values with the
// same prefix are equal if whole is true for both.
func prefixOf(key graph.SortKey, v *train.Vector, row int) (prefix uint64, whole bool) {
	if v.IsNull(row) {
		if key.NullsFirst {
			return 0, true
		}
		return math.MaxUint64, true
	}
	switch layout := v.Type.Layout(); {
	case layout == types.Ints:
		prefix, whole = uint64(v.Ints[row])^1<<63, true
	case layout == types.Floats:
		prefix, whole = floatRank(v.Floats[row]), true
	case layout == types.Strings && IsBytewise(v.Type.Kind):
		var head [8]byte
		text := v.Text(row)
		copy(head[:7], text)
		head[7] = byte(min(len(text), 8))
		prefix, whole = binary.BigEndian.Uint64(head[:]), len(text) < 8
	}
	if key.Descending {
		prefix = ^prefix
	}
	return prefix, whole && prefix != 0 && prefix != math.MaxUint64 // those two are NULL's
}

// Ascending is the order by some columns, each ascending with NULLs last.
func Ascending(columns []int) []graph.SortKey {
	return lists.Map(columns, func(column int) graph.SortKey { return graph.SortKey{Column: column} })
}

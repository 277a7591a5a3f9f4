package commitlog

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// RowSet is an immutable set of row numbers, held as runs that are in order and do not touch.
type RowSet []run

// run is the numbers from one up to, but not including, another.
type run struct{ from, to int64 }

// End is the number after the greatest, or 0 if the set is empty.
func (s RowSet) End() int64 {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].to
}

// overlapping gives the runs that have some number of a range.
func (s RowSet) overlapping(from, to int64) RowSet {
	s = s[sort.Search(len(s), func(i int) bool { return s[i].to > from }):]
	return s[:sort.Search(len(s), func(i int) bool { return s[i].from >= to })]
}

func (s RowSet) has(number int64) bool { return len(s.overlapping(number, number+1)) > 0 }

// count is how many numbers of a range the set has.
func (s RowSet) count(from, to int64) (n int64) {
	for _, r := range s.overlapping(from, to) {
		n += min(r.to, to) - max(r.from, from)
	}
	return n
}

// within gives the part of the set that is in a range, with an offset added to each number.
func (s RowSet) within(from, to, offset int64) (part RowSet) {
	for _, r := range s.overlapping(from, to) {
		part = part.extended(run{max(r.from, from) + offset, min(r.to, to) + offset})
	}
	return part
}

// without gives the part of the set that is outside a range.
func (s RowSet) without(from, to int64) RowSet {
	return s.within(0, from, 0).Union(s.within(to, math.MaxInt64, 0))
}

// Complement gives the numbers below an end that the set lacks.
func (s RowSet) Complement(end int64) (others RowSet) {
	var from int64
	for _, r := range s.overlapping(0, end) {
		others, from = others.extended(run{from, r.from}), r.to
	}
	return others.extended(run{from, end})
}

// Union gives the numbers of both sets.
func (s RowSet) Union(other RowSet) (all RowSet) {
	for len(s)+len(other) > 0 {
		if len(s) == 0 || len(other) > 0 && other[0].from < s[0].from {
			s, other = other, s
		}
		all, s = all.extended(s[0]), s[1:]
	}
	return all
}

// extended adds a run that starts no earlier than the last, to a set that is still being built.
func (s RowSet) extended(r run) RowSet {
	switch last := len(s) - 1; {
	case r.from >= r.to:
	case last >= 0 && r.from <= s[last].to:
		s[last].to = max(s[last].to, r.to)
	default:
		s = append(s, r)
	}
	return s
}

// Encode gives, for each run, its distance from the one before and its length.
func (s RowSet) Encode() (data []byte) {
	var end int64
	for _, r := range s {
		data, end = appendInts(data, r.from-end, r.to-r.from), r.to
	}
	return data
}

// DecodeRowSet undoes Encode.
func DecodeRowSet(data []byte) (s RowSet, ok bool) {
	f := fieldDecoder{data: data}
	for len(f.data) > 0 {
		from := s.End() + f.count(math.MaxInt64-s.End())
		s = s.extended(run{from, from + f.count(math.MaxInt64-from)})
	}
	return s, !f.malformed
}

// MarshalJSON implements json.Marshaler.
func (s RowSet) MarshalJSON() ([]byte, error) { return json.Marshal(s.Encode()) }

// UnmarshalJSON implements json.Unmarshaler.
func (s *RowSet) UnmarshalJSON(text []byte) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return err
	}
	decoded, ok := DecodeRowSet(data)
	if *s = decoded; !ok {
		return errors.New("a set of rows is malformed")
	}
	return nil
}

// RowSetBuilder gathers row numbers that come in any order. The zero value is empty.
type RowSetBuilder struct {
	ordered RowSet           // those that were the greatest so far when they came
	others  map[int64]uint64 // the rest, as the words of a bitmap
}

// Add reports whether the number is new.
func (b *RowSetBuilder) Add(number int64) bool {
	if number >= b.ordered.End() {
		b.ordered = b.ordered.extended(run{number, number + 1})
		return true
	}
	word, bit := number/64, uint64(1)<<(number%64)
	if b.others[word]&bit != 0 || b.ordered.has(number) {
		return false
	}
	if b.others == nil {
		b.others = map[int64]uint64{}
	}
	b.others[word] |= bit
	return true
}

// Bytes is about the memory that the numbers take.
func (b *RowSetBuilder) Bytes() int { return sizeOf[run]() * (cap(b.ordered) + 2*len(b.others)) }

// Set gives the numbers so far.
func (b *RowSetBuilder) Set() RowSet {
	var others RowSet
	for _, word := range slices.Sorted(maps.Keys(b.others)) {
		for left := b.others[word]; left != 0; left &= left - 1 {
			number := 64*word + int64(bits.TrailingZeros64(left))
			others = others.extended(run{number, number + 1})
		}
	}
	return b.ordered.Union(others)
}

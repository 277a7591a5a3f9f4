package eval

import (
	"slices"

	"aurora-sql/internal/value/train"
)

// The functions here that return a set reuse the memory of their first argument.

// emptied is a set with no rows in it and a word for every 64 of them.
func emptied(set train.Bitmap, rows int) train.Bitmap {
	words := (rows + 63) / 64
	set = slices.Grow(set[:0], words)[:words]
	clear(set)
	return set
}

// complement is the rows that are not in another set.
func complement(set, other train.Bitmap, rows int) train.Bitmap {
	set = emptied(set, rows)
	copy(set, other)
	for i := range set {
		set[i] = ^set[i]
	}
	set.Truncate(rows)
	return set
}

// matching is the rows in which a boolean operand has a value.
func matching(set train.Bitmap, o *operand, value int64, rows int) train.Bitmap {
	if o.Constant {
		if !o.IsNull(0) && o.Ints[0] == value {
			return complement(set, nil, rows)
		}
		return emptied(set, rows)
	}
	set = emptied(set, rows)
	for i := range set {
		var word uint64
		for j, v := range o.Ints[64*i : min(64*i+64, rows)] {
			word |= uint64(^(v^value)&1) << (j & 63)
		}
		set[i] = word
	}
	subtract(set, o.Nulls)
	return set
}

// trimmed drops the empty words at the end, so that a vector with no NULLs is seen to have none.
func trimmed(set train.Bitmap) train.Bitmap {
	for len(set) > 0 && set[len(set)-1] == 0 {
		set = set[:len(set)-1]
	}
	return set
}

func subtract(set, other train.Bitmap) {
	for i := range min(len(set), len(other)) {
		set[i] &^= other[i]
	}
}

func removeNulls(set train.Bitmap, o *operand) {
	if !o.Constant {
		subtract(set, o.Nulls)
	} else if o.IsNull(0) {
		clear(set)
	}
}

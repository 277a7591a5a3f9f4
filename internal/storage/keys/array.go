package keys

import (
	"cmp"

	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/types"
)

// compareMembers compares two arrays or two records, member by member. NULL is the greatest, and equals itself.
func compareMembers(t types.Type, a, b []byte) int {
	for place := 0; len(a) > 0 && len(b) > 0; place++ {
		var x, y array.Element
		x, a = array.Next(a)
		y, b = array.Next(b)
		if order := compareElements(t.Member(place), x, y); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func compareElements(t types.Type, a, b array.Element) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	switch t.Layout() {
	case types.Ints:
		return cmp.Compare(a.Int(), b.Int())
	case types.Floats:
		return cmp.Compare(floatRank(a.Float()), floatRank(b.Float()))
	case types.Decimals:
		return a.Decimal().Compare(b.Decimal())
	case types.Intervals:
		return a.Interval().Compare(b.Interval())
	default:
		return CompareStrings(t, a, b)
	}
}

func membersWord(t types.Type, packed []byte) (hash uint64) {
	for place := 0; len(packed) > 0; place++ {
		var element array.Element
		element, packed = array.Next(packed)
		hash = mix(hash, elementWord(t.Member(place), element))
	}
	return hash
}

func elementWord(t types.Type, e array.Element) uint64 {
	if e == nil {
		return nullWord
	}
	switch t.Layout() {
	case types.Floats:
		return floatRank(e.Float())
	case types.Decimals:
		return e.Decimal().Hash()
	case types.Intervals:
		return intervalWord(e.Interval())
	default:
		return stringWord(t, e)
	}
}

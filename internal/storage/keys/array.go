package keys

import (
	"cmp"

	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/types"
)

// compareArrays goes element by element. NULL is the greatest, and equals itself.
func compareArrays(kind types.Kind, a, b []byte) int {
	for len(a) > 0 && len(b) > 0 {
		var x, y array.Element
		x, a = array.Next(a)
		y, b = array.Next(b)
		if order := compareElements(kind, x, y); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func compareElements(kind types.Kind, a, b array.Element) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	switch kind.Layout() {
	case types.Ints:
		return cmp.Compare(a.Int(), b.Int())
	case types.Floats:
		return cmp.Compare(floatRank(a.Float()), floatRank(b.Float()))
	case types.Decimals:
		return a.Decimal().Compare(b.Decimal())
	case types.Intervals:
		return a.Interval().Compare(b.Interval())
	default:
		return CompareStrings(kind, a, b)
	}
}

func arrayWord(kind types.Kind, packed []byte) (hash uint64) {
	for element := range array.Elements(packed) {
		hash = mix(hash, elementWord(kind, element))
	}
	return hash
}

func elementWord(kind types.Kind, e array.Element) uint64 {
	if e == nil {
		return nullWord
	}
	switch kind.Layout() {
	case types.Floats:
		return floatRank(e.Float())
	case types.Decimals:
		return e.Decimal().Hash()
	case types.Intervals:
		return intervalWord(e.Interval())
	default:
		return stringWord(kind, e)
	}
}

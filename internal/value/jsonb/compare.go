package jsonb

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"aurora-sql/internal/value/jsontext"
)

// Compare orders by type, then by size, then member by member. As in PostgreSQL, the empty array
// comes before all else, unless it is inside another value.
func Compare(a, b Value) int {
	if a.Type().IsScalar() && b.isEmptyArray() {
		return 1
	}
	if b.Type().IsScalar() && a.isEmptyArray() {
		return -1
	}
	return compare(a, b)
}

func (v Value) isEmptyArray() bool { return v.Type() == jsontext.Array && v.Len() == 0 }

func compare(a, b Value) int {
	switch t := a.Type(); {
	case t != b.Type():
		return cmp.Compare(t, b.Type())
	case t == jsontext.Number:
		return compareNumbers(a.Scalar(), b.Scalar())
	case t.IsScalar():
		return bytes.Compare(a.Scalar(), b.Scalar())
	}
	order := cmp.Compare(a.Len(), b.Len())
	for i := 0; order == 0 && i < a.Len(); i++ {
		aKey, aValue := a.Member(i)
		bKey, bValue := b.Member(i)
		if order = bytes.Compare(aKey, bKey); order == 0 {
			order = compare(aValue, bValue)
		}
	}
	return order
}

func compareNumbers(a, b []byte) int {
	switch {
	case a[0] == '-' && b[0] == '-':
		a, b = b[1:], a[1:]
	case a[0] == '-' || b[0] == '-':
		return cmp.Compare(a[0], b[0]) // the sign is below all digits
	}
	return cmp.Or(cmp.Compare(wholeDigits(a), wholeDigits(b)), bytes.Compare(shortest(a), shortest(b)))
}

func wholeDigits(number []byte) int {
	if point := bytes.IndexByte(number, '.'); point >= 0 {
		return point
	}
	return len(number)
}

// shortest drops the decimals that add nothing.
func shortest(number []byte) []byte {
	if wholeDigits(number) == len(number) {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

// canonical is the form of a scalar that is the same for all equal ones.
func (v Value) canonical() []byte {
	if v.Type() == jsontext.Number {
		return shortest(v.Scalar())
	}
	return v.Scalar()
}

// Hash is the same for equal values.
func (v Value) Hash() uint64 { return v.hash(0) }

func (v Value) hash(seed uint64) uint64 {
	if seed += uint64(v.Type()); v.Type().IsScalar() {
		return xxh3.HashSeed(v.canonical(), seed)
	}
	for i := range v.Len() {
		key, value := v.Member(i)
		seed = value.hash(xxh3.HashSeed(key, seed))
	}
	return seed
}

// AppendIdentity appends a canonical form, which is the same for two values if and only if they are equal.
func (v Value) AppendIdentity(dst []byte) []byte {
	if dst = append(dst, byte(v.Type())); v.Type().IsScalar() {
		return appendCounted(dst, v.canonical())
	}
	dst = binary.AppendUvarint(dst, uint64(v.Len()))
	for i := range v.Len() {
		key, value := v.Member(i)
		dst = value.AppendIdentity(appendCounted(dst, key))
	}
	return dst
}

func appendCounted(dst, text []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// Contains is the operator @>. At the top level only, an array also contains its bare scalars.
func (v Value) Contains(part Value) bool {
	if v.Type() == jsontext.Array && part.Type().IsScalar() {
		return v.someElementContains(part)
	}
	return v.contains(part)
}

func (v Value) contains(part Value) bool {
	if v.Type() != part.Type() || v.Type().IsScalar() {
		return compare(v, part) == 0
	}
	for i := range part.Len() {
		key, wanted := part.Member(i)
		if v.Type() == jsontext.Array {
			if !v.someElementContains(wanted) {
				return false
			}
		} else if field := v.Field(key); field == nil || !field.contains(wanted) {
			return false
		}
	}
	return true
}

func (v Value) someElementContains(part Value) bool {
	it := v.items()
	for i := range it.count {
		if it.at(i).contains(part) {
			return true
		}
	}
	return false
}

// Package jsonb packs a JSON value so that a key or an element is found without parsing.
//
// What describes a value follows it, so that it can be written in one pass, and any part of a value
// is itself a value. The last byte is a tag, whose low three bits are a jsontext.Type. Before it come:
//
//	null     nothing
//	string   its bytes
//	number   its text as a numeric: no exponent, and the decimals that it was given
//	boolean  0 or 1
//	array    the elements, the offset at which each ends, and the number of offsets
//	object   the same for a list of key, value, key, value…; a key has no tag
//
// Offsets and their number are little-endian and take 1, 2 or 4 bytes, the least that will do; the
// tag's other bits say which. Keys are distinct, and sorted by length and then by bytes. A value
// therefore has only one packing, though equal values differ if their numbers do, as 1.0 and 1.00.
//
// This form is stored, so it must not change.
package jsonb

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"aurora-sql/internal/value/jsontext"
)

// Value is a packed value. Nil stands for none.
type Value []byte

const typeBits = 3

// The values that need no building.
var (
	Null        = Value{byte(jsontext.Null)}
	False       = Value{0, byte(jsontext.Boolean)}
	True        = Value{1, byte(jsontext.Boolean)}
	EmptyArray  = Value{0, byte(jsontext.Array) | 1<<typeBits}
	EmptyObject = Value{0, byte(jsontext.Object) | 1<<typeBits}
)

// Scalar packs a string, or the text of a numeric. It may reuse the text's memory.
func Scalar(t jsontext.Type, text []byte) Value { return append(text, byte(t)) }

// Type is read from the tag.
func (v Value) Type() jsontext.Type { return jsontext.Type(v[len(v)-1] & (1<<typeBits - 1)) }

// Scalar is the text of a string or of a number.
func (v Value) Scalar() []byte { return v[:len(v)-1] }

// Bool is the value of a boolean.
func (v Value) Bool() bool { return v[0] != 0 }

// items is an array or an object, opened.
type items struct {
	data, ends   []byte
	count, width int
}

// items opens a value. A scalar is treated as an array of one, as PostgreSQL does in many places.
func (v Value) items() items {
	if v.Type().IsScalar() {
		return items{data: v, count: 1}
	}
	last := len(v) - 1
	width := int(v[last] >> typeBits)
	count := readOffset(v[last-width:], width)
	return items{v, v[last-width*(count+1):], count, width}
}

func readOffset(b []byte, width int) int {
	switch width {
	case 1:
		return int(b[0])
	case 2:
		return int(binary.LittleEndian.Uint16(b))
	}
	return int(binary.LittleEndian.Uint32(b))
}

func (it *items) at(i int) Value {
	if it.width == 0 {
		return it.data
	}
	start := 0
	if i > 0 {
		start = readOffset(it.ends[(i-1)*it.width:], it.width)
	}
	return it.data[start:readOffset(it.ends[i*it.width:], it.width)]
}

// Len counts the elements of an array or the fields of an object.
func (v Value) Len() int {
	if v.Type() == jsontext.Object {
		return v.items().count / 2
	}
	return v.items().count
}

// Member is the ith field of an object, or the ith element of an array, whose key is nil.
func (v Value) Member(i int) (key []byte, value Value) {
	it := v.items()
	if v.Type() == jsontext.Object {
		return it.at(2 * i), it.at(2*i + 1)
	}
	return nil, it.at(i)
}

func compareKeys(a, b []byte) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return bytes.Compare(a, b)
}

// Field is the value of a key, or nil.
func (v Value) Field(key []byte) Value {
	if v.Type() != jsontext.Object {
		return nil
	}
	it := v.items()
	for low, high := 0, it.count/2; low < high; {
		middle := (low + high) / 2
		switch order := compareKeys(it.at(2*middle), key); {
		case order == 0:
			return it.at(2*middle + 1)
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// Element counts from 0, or back from -1. It is nil if there is none. A scalar is its own first element.
func (v Value) Element(index int) Value {
	it := v.items()
	if index < 0 {
		index += it.count
	}
	if v.Type() == jsontext.Object || index < 0 || index >= it.count {
		return nil
	}
	return it.at(index)
}

// Follow is the value to which a path of keys and indexes leads, or nil.
func (v Value) Follow(path [][]byte) Value {
	for _, step := range path {
		if v.Type() != jsontext.Array {
			v = v.Field(step)
		} else if index, ok := jsontext.ParseIndex(step); ok {
			v = v.Element(index)
		} else {
			return nil
		}
		if v == nil {
			return nil
		}
	}
	return v
}

// Has reports whether a text is a key of an object, a string in an array, or the value itself.
func (v Value) Has(text []byte) bool {
	if v.Type() == jsontext.Object {
		return v.Field(text) != nil
	}
	it := v.items()
	for i := range it.count {
		if it.at(i).isString(text) {
			return true
		}
	}
	return false
}

func (v Value) isString(text []byte) bool {
	return v.Type() == jsontext.String && bytes.Equal(v.Scalar(), text)
}

func (v Value) depth() (deepest int) {
	if v.Type().IsScalar() {
		return 0
	}
	for i := range v.Len() {
		_, inner := v.Member(i)
		deepest = max(deepest, inner.depth())
	}
	return deepest + 1
}

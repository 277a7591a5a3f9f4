// Package array packs the elements of an array into one string.
//
// A column of arrays is thus laid out as strings, and is copied and stored as they are. Only what
// compares, shows or computes with arrays looks inside. An array has one dimension and counts from 1.
//
// The elements follow one another with no header, so the empty array has no bytes and joining two
// strings joins their arrays. Each element is a uvarint, 0 for NULL or else one more than the length
// of the bytes that follow. Those depend on the layout alone:
//
//	Ints       a varint
//	Floats     8 bytes, little-endian
//	Decimals   what decimal.Decimal.AppendBinary gives
//	Intervals  8 bytes of microseconds, 4 of days and 4 of months, little-endian
//	Strings    the string
//
// This form is stored, so it must not change.
package array

import (
	"encoding/binary"
	"iter"
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The errors for arrays that PostgreSQL has and this package cannot hold.
var (
	ErrDimensions = sqlerr.Unsupported("an array of more than one dimension")
	ErrLowerBound = sqlerr.Unsupported("an array whose first subscript is not 1")
)

// Element is the bytes of one element, or nil for NULL.
type Element []byte

// Int reads an element that is laid out as an integer.
func (e Element) Int() int64 {
	n, _ := binary.Varint(e)
	return n
}

// Float reads an element that is laid out as a float.
func (e Element) Float() float64 { return math.Float64frombits(binary.LittleEndian.Uint64(e)) }

// Decimal reads a numeric.
func (e Element) Decimal() decimal.Decimal {
	d, _, _ := decimal.Decode(e) // Append wrote it, and checksums guard what is stored
	return d
}

// Interval reads an interval.
func (e Element) Interval() datetime.Interval {
	order := binary.LittleEndian
	return datetime.Interval{Micros: int64(order.Uint64(e)), Days: int32(order.Uint32(e[8:])), Months: int32(order.Uint32(e[12:]))}
}

// AppendTo adds the element to a column, as a row.
func (e Element) AppendTo(v *train.Vector) {
	if e == nil {
		v.AppendNull()
		return
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = append(v.Ints, e.Int())
	case types.Floats:
		v.Floats = append(v.Floats, e.Float())
	case types.Decimals:
		v.Decimals = append(v.Decimals, e.Decimal())
	case types.Intervals:
		v.Intervals = append(v.Intervals, e.Interval())
	case types.Strings:
		v.AppendText(e)
	}
}

// Next splits the first element off an array that is not empty.
func Next(packed []byte) (first Element, rest []byte) {
	size, start := binary.Uvarint(packed)
	if size == 0 {
		return nil, packed[start:]
	}
	end := start + int(size) - 1
	return packed[start:end], packed[end:]
}

// Elements visits the elements in order.
func Elements(packed []byte) iter.Seq[Element] {
	return func(yield func(Element) bool) {
		for len(packed) > 0 {
			var element Element
			if element, packed = Next(packed); !yield(element) {
				return
			}
		}
	}
}

// Len counts the elements.
func Len(packed []byte) (n int64) {
	for ; len(packed) > 0; n++ {
		_, packed = Next(packed)
	}
	return n
}

// Skip gives what follows the first n elements.
func Skip(packed []byte, n int64) []byte {
	for ; n > 0 && len(packed) > 0; n-- {
		_, packed = Next(packed)
	}
	return packed
}

// Unpack replaces the rows of a column with the elements of an array.
func Unpack(to *train.Vector, packed []byte) {
	to.Reset()
	for element := range Elements(packed) {
		element.AppendTo(to)
	}
}

// AppendText adds an element that is laid out as a string.
func AppendText(packed, text []byte) []byte {
	return append(binary.AppendUvarint(packed, uint64(len(text))+1), text...)
}

// AppendNull adds a NULL element.
func AppendNull(packed []byte) []byte { return append(packed, 0) }

// Pack adds all the rows of a column to an array.
func Pack(packed []byte, from *train.Vector) []byte {
	for row := range from.Len() {
		packed = Append(packed, from, row)
	}
	return packed
}

// Append adds one row of a column to an array.
func Append(packed []byte, from *train.Vector, row int) []byte {
	if from.IsNull(row) {
		return append(packed, 0)
	}
	var room [32]byte
	element, order := room[:0], binary.LittleEndian
	switch from.Type.Layout() {
	case types.Ints:
		element = binary.AppendVarint(element, from.Ints[row])
	case types.Floats:
		element = order.AppendUint64(element, train.FloatBits(from.Floats[row]))
	case types.Decimals:
		element = from.Decimals[row].AppendBinary(element)
	case types.Intervals:
		span := from.Intervals[row]
		element = order.AppendUint64(element, uint64(span.Micros))
		element = order.AppendUint32(order.AppendUint32(element, uint32(span.Days)), uint32(span.Months))
	case types.Strings:
		element = from.Text(row)
	}
	return append(binary.AppendUvarint(packed, uint64(len(element))+1), element...)
}

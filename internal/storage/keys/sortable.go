package keys

import (
	"bytes"
	"encoding/binary"

	"aurora-sql/graph"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A sortable key is a string of bytes that compares as SQL compares the values. Equal values have the same key, and no key
// is a prefix of another, so the keys of several columns can be joined. Nothing here is stored.

// The first byte of a key.
const (
	nullFirst byte = iota
	// Present comes before a value.
	Present
	// Absent is a NULL that comes last.
	Absent
)

// A text ends with 0, EndOfText. A zero within it becomes 0, escapedZero.
const (
	EndOfText   = 1
	escapedZero = 2
)

// Direction is how the keys of one column are ordered. The zero value is ascending, with NULLs last.
type Direction struct{ Descending, NullsFirst bool }

// DirectionOf is that of a key of an index.
func DirectionOf(key graph.IndexKey) Direction { return Direction{key.Descending, key.NullsFirst} }

// Sorts reports whether the keys of a type are in its order. Those of any other tell only which values are equal.
func Sorts(t types.Type) bool {
	return t.Layout() != types.Strings || IsBytewise(t.Kind) || t.Kind == types.Bpchar
}

// Append appends the key of a row's value.
func (d Direction) Append(dst []byte, v *train.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, d.null())
	}
	dst = append(dst, Present)
	start := len(dst)
	switch v.Type.Layout() {
	case types.Ints:
		dst = AppendInt(dst, v.Ints[row])
	case types.Floats:
		dst = binary.BigEndian.AppendUint64(dst, floatRank(v.Floats[row]))
	case types.Decimals:
		dst = appendDecimal(dst, v.Decimals[row])
	case types.Intervals:
		days, micros := v.Intervals[row].Normal()
		dst = AppendInt(AppendInt(dst, days), micros)
	default:
		text := v.Text(row)
		if !IsBytewise(v.Type.Kind) {
			text = AppendIdentity(nil, v.Type, text)
		}
		dst = AppendText(dst, text)
	}
	if d.Descending {
		invert(dst[start:])
	}
	return dst
}

func (d Direction) null() byte {
	if d.NullsFirst {
		return nullFirst
	}
	return Absent
}

// AppendInt appends eight bytes that sort as the number does.
func AppendInt(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^1<<63)
}

// AppendText appends a text and its end.
func AppendText(dst, text []byte) []byte { return append(appendEscaped(dst, text), 0, EndOfText) }

func appendEscaped(dst, text []byte) []byte {
	for zero := bytes.IndexByte(text, 0); zero >= 0; zero = bytes.IndexByte(text, 0) {
		dst, text = append(append(dst, text[:zero+1]...), escapedZero), text[zero+1:]
	}
	return append(dst, text...)
}

// appendDecimal appends a number's class, and then its exponent and its significant digits if it has any.
func appendDecimal(dst []byte, d decimal.Decimal) []byte {
	const zero, notANumber = 3, 6
	switch sign := d.Sign(); {
	case d.IsNaN():
		return append(dst, notANumber)
	case d.IsInf():
		return append(dst, byte(zero+2*sign))
	case sign == 0:
		return append(dst, zero)
	}
	var scratch [48]byte
	whole, fraction, _ := bytes.Cut(d.Abs().AppendText(scratch[:0]), []byte{'.'})
	digits := bytes.TrimLeft(append(whole, fraction...), "0")
	dst = append(dst, byte(zero+d.Sign()))
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, uint32(int32(len(digits)-len(fraction)))^1<<31)
	dst = append(append(dst, bytes.TrimRight(digits, "0")...), 0)
	if d.Sign() < 0 {
		invert(dst[start:])
	}
	return dst
}

func invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

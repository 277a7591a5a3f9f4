package contents

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"

	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Values are encoded so that none is a prefix of another. Integers and strings also sort as their
// bytes do, which gives a table the order that people expect to see it in. Nothing here is stored.

const (
	present byte = iota + 1
	absent
	endOfRow
	// A string ends with 0, endOfText. A zero within it becomes 0, escapedZero.
	endOfText   = 1
	escapedZero = 2
	signBit     = 1 << 63
)

// appendValue encodes a value so that it can be decoded exactly.
func appendValue(dst []byte, v *train.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, absent)
	}
	dst = append(dst, present)
	switch v.Type.Layout() {
	case types.Ints:
		return appendInt(dst, v.Ints[row])
	case types.Floats:
		return appendInt(dst, int64(train.FloatBits(v.Floats[row])))
	case types.Decimals:
		return appendDecimal(dst, v.Decimals[row])
	case types.Intervals:
		span := v.Intervals[row]
		return appendInt(appendInt(dst, int64(span.Months)<<32|int64(uint32(span.Days))), span.Micros)
	default:
		return appendText(dst, v.Text(row))
	}
}

// appendKey encodes a value so that those which SQL calls equal come out the same.
func appendKey(dst []byte, v *train.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, absent)
	}
	switch v.Type.Layout() {
	case types.Floats:
		f := v.Floats[row]
		if f == 0 {
			f = 0
		}
		return appendInt(append(dst, present), int64(train.FloatBits(f)))
	case types.Decimals:
		return appendDecimal(append(dst, present), v.Decimals[row].Normalize())
	case types.Intervals:
		days, micros := v.Intervals[row].Normal()
		return appendInt(appendInt(append(dst, present), days), micros)
	case types.Strings:
		if !keys.IsBytewise(v.Type.Kind) {
			var scratch [128]byte
			return appendText(append(dst, present), keys.AppendIdentity(scratch[:0], v.Type, v.Text(row)))
		}
	}
	return appendValue(dst, v, row)
}

func appendInt(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^signBit)
}

func appendDecimal(dst []byte, d decimal.Decimal) []byte {
	var scratch [32]byte
	return appendText(dst, d.AppendBinary(scratch[:0]))
}

func appendText(dst, text []byte) []byte {
	for zero := bytes.IndexByte(text, 0); zero >= 0; zero = bytes.IndexByte(text, 0) {
		dst, text = append(append(dst, text[:zero+1]...), escapedZero), text[zero+1:]
	}
	return append(append(dst, text...), 0, endOfText)
}

// decodeValue appends the first value of some data to a vector, and returns the rest.
func decodeValue(dst *train.Vector, data string) string {
	if data[0] == absent {
		dst.AppendNull()
		return data[1:]
	}
	data = data[1:]
	switch dst.Type.Layout() {
	case types.Ints:
		dst.Ints = append(dst.Ints, intAt(data))
		return data[8:]
	case types.Floats:
		dst.Floats = append(dst.Floats, math.Float64frombits(uint64(intAt(data))))
		return data[8:]
	case types.Intervals:
		calendar := intAt(data)
		dst.Intervals = append(dst.Intervals, datetime.Interval{Months: int32(calendar >> 32), Days: int32(calendar), Micros: intAt(data[8:])})
		return data[16:]
	case types.Decimals:
		var scratch [32]byte
		encoded, rest := decodeText(scratch[:0], data)
		d, _, _ := decimal.Decode(encoded) // appendDecimal wrote it
		dst.Decimals = append(dst.Decimals, d)
		return rest
	default:
		dst.Bytes, data = decodeText(dst.Bytes, data)
		dst.EndText()
		return data
	}
}

// skipValue returns what follows the first value of some data.
func skipValue(layout types.Layout, data string) string {
	switch {
	case data[0] == absent:
		return data[1:]
	case layout == types.Ints || layout == types.Floats:
		return data[1+8:]
	case layout == types.Intervals:
		return data[1+16:]
	}
	return data[strings.Index(data, string([]byte{0, endOfText}))+2:]
}

func intAt(data string) int64 { return int64(binary.BigEndian.Uint64([]byte(data[:8])) ^ signBit) }

func decodeText(dst []byte, data string) (text []byte, rest string) {
	for {
		zero := strings.IndexByte(data, 0)
		if dst = append(dst, data[:zero]...); data[zero+1] == endOfText {
			return dst, data[zero+2:]
		}
		dst, data = append(dst, 0), data[zero+2:]
	}
}

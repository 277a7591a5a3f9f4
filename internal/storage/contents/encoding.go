package contents

import (
	"encoding/binary"
	"math"
	"strings"

	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Values are encoded so that none is a prefix of another. Integers and strings are as package keys has them, which
// gives a table without a key the order that people expect to see it in. Nothing here is stored.

const (
	present   = keys.Present
	absent    = keys.Absent
	endOfRow  = absent + 1
	endOfText = keys.EndOfText
	signBit   = 1 << 63
)

// appendValue encodes a value so that it can be decoded exactly.
func appendValue(dst []byte, v *train.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, absent)
	}
	dst = append(dst, present)
	switch v.Type.Layout() {
	case types.Ints:
		return keys.AppendInt(dst, v.Ints[row])
	case types.Floats:
		return keys.AppendInt(dst, int64(train.FloatBits(v.Floats[row])))
	case types.Decimals:
		return appendDecimal(dst, v.Decimals[row])
	case types.Intervals:
		span := v.Intervals[row]
		return keys.AppendInt(keys.AppendInt(dst, int64(span.Months)<<32|int64(uint32(span.Days))), span.Micros)
	default:
		return keys.AppendText(dst, v.Text(row))
	}
}

// appendKey encodes a value so that those which SQL calls equal come out the same.
func appendKey(dst []byte, v *train.Vector, row int) []byte {
	return keys.Direction{}.Append(dst, v, row)
}

func appendDecimal(dst []byte, d decimal.Decimal) []byte {
	var scratch [32]byte
	return keys.AppendText(dst, d.AppendBinary(scratch[:0]))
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

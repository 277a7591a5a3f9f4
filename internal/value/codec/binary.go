package codec

import (
	"encoding/binary"
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var (
	errTooShort = sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	errTooLong  = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

func checkSize(data []byte, size int) error {
	switch {
	case len(data) < size:
		return errTooShort
	case len(data) > size:
		return errTooLong
	}
	return nil
}

// BinaryParser reads the binary format.
func BinaryParser(t types.Type) Parser {
	if t.IsArray() {
		return arrayBinaryParser(t)
	}
	if parse := catalogBinaryParser(t.Kind); parse != nil {
		return parse
	}
	switch {
	case t.IsString() || t.Kind == types.Bpchar || t.Kind == types.JSON || t.Kind == types.Enum:
		return TextParser(t, nil)
	case t.Kind == types.Inet || t.Kind == types.CIDR:
		return inetBinaryParser(t.Kind)
	case t.Kind == types.Record:
		return recordBinaryParser(t)
	case t.Kind == types.Bytea:
		return takeBytes
	case t.Kind == types.JSONB || t.Kind == types.JSONPath:
		return versionedParser(t)
	case t.Kind == types.Numeric:
		return numericParser(t, func(data []byte) (decimal.Decimal, error) {
			if err := checkSize(data, decimal.WireSize(data)); err != nil {
				return decimal.Decimal{}, err
			}
			return decimal.ParseWire(data)
		})
	}
	size, parse := int(t.Size()), fixedSizeParser(t)
	return func(dst *train.Vector, data []byte) error {
		if err := checkSize(data, size); err != nil {
			return err
		}
		return parse(dst, data)
	}
}

func fixedSizeParser(t types.Type) Parser {
	switch t.Kind {
	case types.Bool:
		return func(dst *train.Vector, data []byte) error { return store(&dst.Ints, int64(min(data[0], 1)), nil) }
	case types.Float4:
		return func(dst *train.Vector, data []byte) error {
			return store(&dst.Floats, float64(math.Float32frombits(binary.BigEndian.Uint32(data))), nil)
		}
	case types.Float8:
		return func(dst *train.Vector, data []byte) error {
			return store(&dst.Floats, math.Float64frombits(binary.BigEndian.Uint64(data)), nil)
		}
	case types.Date:
		return func(dst *train.Vector, data []byte) error {
			days := readInt(data)
			return store(&dst.Ints, days, datetime.CheckDate(days))
		}
	case types.Timestamp, types.Timestamptz:
		return timestampParser(t, func(data []byte) (int64, error) {
			timestamp := readInt(data)
			return timestamp, datetime.CheckTimestamp(timestamp)
		})
	case types.Time:
		return timestampParser(t, func(data []byte) (int64, error) {
			clock := readInt(data)
			return clock, datetime.CheckTime(clock)
		})
	case types.UUID:
		return takeBytes
	case types.Interval:
		return func(dst *train.Vector, data []byte) error {
			days, months := int32(readInt(data[8:12])), int32(readInt(data[12:]))
			interval, err := datetime.Interval{Micros: readInt(data[:8]), Days: days, Months: months}.WithMod(t.Mod())
			return store(&dst.Intervals, interval, err)
		}
	default:
		return func(dst *train.Vector, data []byte) error { return store(&dst.Ints, readInt(data), nil) }
	}
}

// readInt reads a signed integer of 2, 4 or 8 bytes.
func readInt(data []byte) int64 {
	switch len(data) {
	case 2:
		return int64(int16(binary.BigEndian.Uint16(data)))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(data)))
	}
	return int64(binary.BigEndian.Uint64(data))
}

// BinaryFormatter writes the binary format.
func BinaryFormatter(t types.Type) Formatter {
	if t.IsArray() {
		return arrayBinaryFormatter(t)
	}
	if format := catalogBinaryFormatter(t.Kind); format != nil {
		return format
	}
	switch t.Kind {
	case types.Bool:
		return func(dst []byte, v *train.Vector, row int) []byte { return append(dst, byte(v.Ints[row])) }
	case types.Int2:
		return func(dst []byte, v *train.Vector, row int) []byte {
			return binary.BigEndian.AppendUint16(dst, uint16(v.Ints[row]))
		}
	case types.Int4, types.Date:
		return func(dst []byte, v *train.Vector, row int) []byte {
			return binary.BigEndian.AppendUint32(dst, uint32(v.Ints[row]))
		}
	case types.Int8, types.Time, types.Timestamp, types.Timestamptz:
		return func(dst []byte, v *train.Vector, row int) []byte {
			return binary.BigEndian.AppendUint64(dst, uint64(v.Ints[row]))
		}
	case types.Float4:
		return func(dst []byte, v *train.Vector, row int) []byte {
			return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats[row])))
		}
	case types.Float8:
		return func(dst []byte, v *train.Vector, row int) []byte {
			return binary.BigEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
		}
	case types.Numeric:
		return func(dst []byte, v *train.Vector, row int) []byte { return v.Decimals[row].AppendWire(dst) }
	case types.Interval:
		return appendInterval
	case types.JSONB, types.JSONPath:
		format := TextFormatter(t, nil)
		return func(dst []byte, v *train.Vector, row int) []byte { return format(append(dst, jsonbVersion), v, row) }
	case types.Inet, types.CIDR:
		return inetBinaryFormatter(t.Kind)
	case types.Enum:
		return enumFormatter(t)
	case types.Record:
		return recordBinaryFormatter(t)
	default:
		return appendString
	}
}

func appendInterval(dst []byte, v *train.Vector, row int) []byte {
	interval := v.Intervals[row]
	dst = binary.BigEndian.AppendUint64(dst, uint64(interval.Micros))
	dst = binary.BigEndian.AppendUint32(dst, uint32(interval.Days))
	return binary.BigEndian.AppendUint32(dst, uint32(interval.Months))
}

package parquet

import (
	library "github.com/parquet-go/parquet-go"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// mapping says how the values of a type that is not an array are written.
type mapping struct {
	node library.Node
	// value converts one that is not NULL. It appends to a buffer any bytes that the result points to.
	value func(buffer *[]byte, v *train.Vector, row int) (library.Value, error)
	// isText says that no type of Parquet's holds every value, so they are written in their text format.
	isText bool
}

func mappingOf(t types.Type, zone *datetime.Zone) mapping {
	switch t.Kind {
	case types.Bool:
		return fromInts(library.Leaf(library.BooleanType), func(n int64) library.Value { return library.BooleanValue(n != 0) })
	case types.Int2, types.Int4:
		return fromInts(library.Int(8*int(t.Size())), int32Value)
	case types.Int8:
		return fromInts(library.Int(64), library.Int64Value)
	case types.Float4:
		return fromFloats(library.FloatType, func(f float64) library.Value { return library.FloatValue(float32(f)) })
	case types.Float8:
		return fromFloats(library.DoubleType, library.DoubleValue)
	case types.Date:
		return fromInts(library.Date(), dateValue)
	case types.Time:
		return fromInts(library.TimeAdjusted(library.Microsecond, false), library.Int64Value)
	case types.Timestamp, types.Timestamptz:
		return mapping{node: library.TimestampAdjusted(library.Microsecond, t.Kind == types.Timestamptz), value: timestampValue}
	case types.Bytea:
		return fromBytes(library.Leaf(library.ByteArrayType), codec.BinaryFormatter(t), library.ByteArrayValue)
	case types.UUID:
		return fromBytes(library.UUID(), codec.BinaryFormatter(t), library.FixedLenByteArrayValue)
	case types.JSON, types.JSONB:
		return fromBytes(library.JSON(), codec.TextFormatter(t, zone), library.ByteArrayValue)
	case types.Numeric:
		// Few readers take more than 38 digits.
		if precision, scale, ok := t.Digits(); ok && 0 <= scale && scale <= precision && precision <= 38 {
			return decimalMapping(precision, scale)
		}
	}
	e := fromBytes(library.Encoded(library.String(), &library.RLEDictionary), codec.TextFormatter(t, zone), library.ByteArrayValue)
	e.isText = t.Kind != types.Text
	return e
}

func fromInts(node library.Node, convert func(int64) library.Value) mapping {
	return mapping{node: node, value: func(_ *[]byte, v *train.Vector, row int) (library.Value, error) { return convert(v.Ints[row]), nil }}
}

func fromFloats(t library.Type, convert func(float64) library.Value) mapping {
	return mapping{node: library.Leaf(t), value: func(_ *[]byte, v *train.Vector, row int) (library.Value, error) { return convert(v.Floats[row]), nil }}
}

func fromBytes(node library.Node, show codec.Formatter, convert func([]byte) library.Value) mapping {
	return mapping{node: node, value: func(buffer *[]byte, v *train.Vector, row int) (library.Value, error) {
		start := len(*buffer)
		*buffer = show(*buffer, v, row)
		return convert((*buffer)[start:]), nil
	}}
}

func int32Value(n int64) library.Value { return library.Int32Value(int32(n)) }

func dateValue(date int64) library.Value {
	switch date {
	case datetime.DateInfinity:
		return int32Value(infiniteDate)
	case datetime.DateNegInfinity:
		return int32Value(-infiniteDate)
	}
	return int32Value(date - unixDay)
}

func timestampValue(_ *[]byte, v *train.Vector, row int) (library.Value, error) {
	switch timestamp := v.Ints[row]; {
	case timestamp == datetime.Infinity:
		return library.Int64Value(infiniteTimestamp), nil
	case timestamp == datetime.NegInfinity:
		return library.Int64Value(-infiniteTimestamp), nil
	case timestamp >= infiniteTimestamp+datetime.UnixEpoch:
		return library.Value{}, sqlerr.New(sqlerr.DatetimeFieldOverflow, "Parquet has no timestamp as late as %s", datetime.AppendTimestamp(nil, timestamp))
	default:
		return library.Int64Value(timestamp - datetime.UnixEpoch), nil
	}
}

// decimalMapping uses the smallest of the physical types that the specification advises for a precision.
func decimalMapping(precision, scale int) mapping {
	physical := library.FixedLenByteArrayType(16)
	switch {
	case precision <= 9:
		physical = library.Int32Type
	case precision <= 18:
		physical = library.Int64Type
	}
	return mapping{node: library.Decimal(scale, precision, physical), value: func(buffer *[]byte, v *train.Vector, row int) (library.Value, error) {
		d, err := v.Decimals[row].Fit(precision, scale)
		if err == nil && !d.IsFinite() {
			err = sqlerr.New(sqlerr.NumericValueOutOfRange, "Parquet's decimals have no %s", d)
		}
		switch coefficient, _, _ := d.Small(); {
		case err != nil:
			return library.Value{}, err
		case precision <= 9:
			return int32Value(coefficient), nil
		case precision <= 18:
			return library.Int64Value(coefficient), nil
		}
		*buffer = d.AppendUnscaled(*buffer, 16)
		return library.FixedLenByteArrayValue((*buffer)[len(*buffer)-16:]), nil
	}}
}

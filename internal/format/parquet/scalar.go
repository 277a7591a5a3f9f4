package parquet

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// scalarOf gives the type of a leaf column, and a parser of its values in their plain encoding. As the specification asks, a
// logical type that is unknown or misplaced leaves the physical one.
func scalarOf(e *meta.SchemaElement) (types.Type, codec.Parser) {
	width := widthOf(e)
	isInteger := e.Type.V == meta.Int32 || e.Type.V == meta.Int64
	isBytes := e.Type.V == meta.ByteArray || e.Type.V == meta.FixedLenByteArray
	switch logical := logicalTypeOf(e).(type) {
	case *meta.IntType:
		if isInteger {
			return integerOf(logical, width)
		}
	case *meta.DecimalType:
		if (isInteger || isBytes) && 0 <= logical.Scale && logical.Scale <= maxPrecision {
			return decimalOf(logical, isInteger)
		}
	case *meta.StringType, *meta.EnumType:
		if isBytes {
			return types.Text.Type(), codec.TextParser(types.Text.Type(), nil)
		}
	case *meta.JsonType:
		if isBytes {
			return types.JSON.Type(), codec.TextParser(types.JSON.Type(), nil)
		}
	case *meta.UUIDType:
		if width == 16 {
			return types.UUID.Type(), parseBytes
		}
	case *meta.Float16Type:
		if width == 2 {
			return types.Float4.Type(), floats(half)
		}
	case *meta.NullType:
		return types.Text.Type(), func(dst *train.Vector, _ []byte) error { dst.AppendNull(); return nil }
	}
	if kind, parse := temporalOf(e); parse != nil {
		return kind.Type(), parse
	}
	return physicalOf(e.Type.V)
}

func physicalOf(t meta.Type) (types.Type, codec.Parser) {
	switch t {
	case meta.Boolean:
		return types.Bool.Type(), ints(func(raw []byte) int64 { return int64(raw[0]) })
	case meta.Int32:
		return types.Int4.Type(), ints(signed)
	case meta.Int64:
		return types.Int8.Type(), ints(signed)
	case meta.Float:
		return types.Float4.Type(), floats(func(raw []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(raw))) })
	case meta.Double:
		return types.Float8.Type(), floats(func(raw []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(raw)) })
	}
	return types.Bytea.Type(), parseBytes
}

// widthOf is the length of a column's values, or 0 if that varies. A boolean is widened to a byte.
func widthOf(e *meta.SchemaElement) int {
	switch e.Type.V {
	case meta.Boolean:
		return 1
	case meta.Int32, meta.Float:
		return 4
	case meta.Int64, meta.Double:
		return 8
	case meta.Int96:
		return 12
	case meta.FixedLenByteArray:
		return int(e.TypeLength.V)
	}
	return 0
}

// logicalTypeOf also understands the converted types, which older writers use instead.
func logicalTypeOf(e *meta.SchemaElement) any {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	if e.ConvertedType.V == deprecated.Decimal {
		return &meta.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	}
	return convertedTypes[e.ConvertedType.V]
}

var (
	millis = meta.TimeUnit{Value: &meta.MilliSeconds{}}
	micros = meta.TimeUnit{Value: &meta.MicroSeconds{}}

	convertedTypes = map[deprecated.ConvertedType]any{
		deprecated.UTF8: &meta.StringType{}, deprecated.Enum: &meta.EnumType{}, deprecated.Json: &meta.JsonType{},
		deprecated.Date: &meta.DateType{}, deprecated.Interval: intervalType{},
		deprecated.TimeMillis: &meta.TimeType{Unit: millis}, deprecated.TimeMicros: &meta.TimeType{Unit: micros},
		deprecated.TimestampMillis: &meta.TimestampType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimestampMicros: &meta.TimestampType{IsAdjustedToUTC: true, Unit: micros},
		deprecated.Int8:            &meta.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int16: &meta.IntType{BitWidth: 16, IsSigned: true},
		deprecated.Uint8: &meta.IntType{BitWidth: 8}, deprecated.Uint16: &meta.IntType{BitWidth: 16},
		deprecated.Uint32: &meta.IntType{BitWidth: 32}, deprecated.Uint64: &meta.IntType{BitWidth: 64},
	}
)

func integerOf(t *meta.IntType, width int) (types.Type, codec.Parser) {
	switch {
	case width == 8 && t.IsSigned:
		return types.Int8.Type(), ints(signed)
	case width == 8:
		return types.NumericOf(20, 0), func(dst *train.Vector, raw []byte) error {
			if n := signed(raw); n >= 0 {
				dst.Decimals = append(dst.Decimals, decimal.FromInt(n))
				return nil
			}
			return appendBig(dst, new(big.Int).SetUint64(binary.LittleEndian.Uint64(raw)), 0)
		}
	case t.BitWidth == 8, t.BitWidth == 16 && t.IsSigned:
		return types.Int2.Type(), func(dst *train.Vector, raw []byte) error {
			n := signed(raw)
			if n != int64(int16(n)) {
				return outOfRange(types.Int2)
			}
			dst.Ints = append(dst.Ints, n)
			return nil
		}
	case t.BitWidth == 16, t.IsSigned:
		return types.Int4.Type(), ints(signed)
	}
	return types.Int8.Type(), ints(func(raw []byte) int64 { return int64(binary.LittleEndian.Uint32(raw)) })
}

func outOfRange(kind types.Kind) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", kind)
}

func signed(raw []byte) int64 {
	if len(raw) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(raw)))
	}
	return int64(binary.LittleEndian.Uint64(raw))
}

// half reads IEEE 754's float of 16 bits: a sign, 5 bits of exponent and 10 of fraction.
func half(raw []byte) float64 {
	bits := binary.LittleEndian.Uint16(raw)
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func ints(read func([]byte) int64) codec.Parser {
	return func(dst *train.Vector, raw []byte) error {
		dst.Ints = append(dst.Ints, read(raw))
		return nil
	}
}

func floats(read func([]byte) float64) codec.Parser {
	return func(dst *train.Vector, raw []byte) error {
		dst.Floats = append(dst.Floats, read(raw))
		return nil
	}
}

func parseBytes(dst *train.Vector, raw []byte) error {
	dst.AppendText(raw)
	return nil
}

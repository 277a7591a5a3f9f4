package debezium

import (
	"bytes"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// The ways in which a decimal can be written in a JSON string.
const (
	Base64 = "base64"
	String = "string"
)

// Inference says what values mean that have no schema to say so, by the types of their columns. Where Debezium has several
// spellings that look alike, it needs to be told which is in use.
type Inference struct {
	Unit     format.TimeUnit // of times and timestamps
	IsJSON   bool            // so that a string may be base64
	Decimals string          // Base64, String, or empty if that is not known
}

var (
	errNoUnit = sqlerr.New(sqlerr.InvalidDatetimeFormat, "a number is given for a time, but its unit is not known").
			WithDetail("Debezium counts milliseconds, microseconds or nanoseconds, depending on the precision of the column upstream.").
			WithHint("Have Debezium send its schemas, as JSON or Avro, or set timestamp_unit.")
	errNoEncoding = sqlerr.New(sqlerr.InvalidTextRepresentation, "value may be a decimal in base64, whose scale is not known").
			WithHint("Have Debezium send its schemas, or set decimal_encoding to base64 or string.")
	errNoScale = sqlerr.New(sqlerr.InvalidTextRepresentation, "a decimal in base64 needs a column with a scale").
			WithHint("Declare the column as it is upstream, as in numeric(12,2).")
)

// Apply gives a value, which may be nil, the meaning that it has for a column.
func (i *Inference) Apply(t *datum.Tree, v datum.Value, column types.Type) error {
	switch from, to := v.Kind(), datum.KindOf(column); {
	case from == datum.Array && to == datum.Array:
		for element := range v.Members() {
			if err := i.Apply(t, element, column.Element()); err != nil {
				return err
			}
		}
	case from == datum.Int && to.IsTemporal():
		return i.temporal(t, v, to)
	case from == datum.Record && to.IsNumeric():
		if unscaled := v.Field("value"); unscaled.Kind() == datum.String && i.IsJSON {
			decodeBase64(t, unscaled)
		}
		t.Interpret(v, datum.Meaning{Kind: datum.Number})
	case from != datum.String || !i.IsJSON:
	case to.IsNumeric():
		return i.decimal(t, v, column)
	case to == datum.Bytes && bytes.HasPrefix(v[0].Bytes, []byte(`\x`)): // as the key of one of our own sinks has it
		decoded, err := codec.DecodeHex(t.Spare(), v[0].Bytes[2:])
		if err != nil {
			return err
		}
		t.Set(v, datum.Node{Kind: datum.Bytes, Bytes: t.Keep(decoded)})
	case to == datum.Bytes && !decodeBase64(t, v):
		return errBase64
	}
	return t.Err()
}

func (i *Inference) temporal(t *datum.Tree, v datum.Value, kind datum.Kind) error {
	meaning := datum.Meaning{Kind: kind}
	switch {
	case kind == datum.Date:
	case kind == datum.Duration:
		meaning.Scale = datum.Micros
	case i.Unit == "":
		return errNoUnit
	default:
		for unit := i.Unit.Nanoseconds(); unit < 1e9; unit *= 10 {
			meaning.Scale++
		}
	}
	t.Interpret(v, meaning)
	return nil
}

// decimal has to tell digits from base64, and 1234 is valid as either.
func (i *Inference) decimal(t *datum.Tree, v datum.Value, column types.Type) error {
	if i.Decimals == String || string(v[0].Bytes) == "Infinity" || len(v[0].Bytes) == 0 || !decodeBase64(t, v) {
		return nil
	}
	_, scale, hasScale := column.Digits()
	switch {
	case i.Decimals == "":
		return errNoEncoding
	case column.IsInteger():
		scale = 0
	case !hasScale:
		return errNoScale
	}
	t.Interpret(v, datum.Meaning{Kind: datum.Number, Scale: int64(scale)})
	return t.Err()
}

package codec

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// TextParser reads the text format. A timestamptz that names no zone is in the given one.
func TextParser(t types.Type, zone *datetime.Zone) Parser {
	return checkingEncoding(ValidTextParser(t, zone))
}

// ValidTextParser is TextParser for text that is known to pass CheckEncoding.
func ValidTextParser(t types.Type, zone *datetime.Zone) Parser {
	if t.IsArray() {
		return arrayTextParser(t, zone)
	}
	if parse := catalogTextParser(t.Kind); parse != nil {
		return parse
	}
	switch t.Kind {
	case types.Bool:
		return func(dst *train.Vector, text []byte) error {
			n, err := parseBool(text)
			return store(&dst.Ints, n, err)
		}
	case types.Int2, types.Int4, types.Int8:
		return func(dst *train.Vector, text []byte) error {
			n, err := ParseInt(t.Kind, text)
			return store(&dst.Ints, n, err)
		}
	case types.Float4, types.Float8:
		return func(dst *train.Vector, text []byte) error {
			f, err := parseFloat(t.Kind, text)
			return store(&dst.Floats, f, err)
		}
	case types.Numeric:
		return numericParser(t, decimal.Parse)
	case types.Date:
		return func(dst *train.Vector, text []byte) error {
			days, err := datetime.ParseDate(text)
			return store(&dst.Ints, days, err)
		}
	case types.Timestamp:
		return timestampParser(t, datetime.ParseTimestamp)
	case types.Timestamptz:
		return timestampParser(t, func(text []byte) (int64, error) { return datetime.ParseTimestamptz(text, zone) })
	case types.Interval:
		return func(dst *train.Vector, text []byte) error {
			interval, err := datetime.ParseIntervalMod(text, t.Mod())
			return store(&dst.Intervals, interval, err)
		}
	case types.Time:
		return timestampParser(t, datetime.ParseTime)
	case types.Bytea:
		return stringsParser(parseBytea)
	case types.UUID:
		return stringsParser(parseUUID)
	case types.JSON:
		return jsonParser()
	case types.JSONB:
		return jsonbParser()
	case types.JSONPath:
		return stringsParser(parseJSONPath)
	case types.Inet, types.CIDR:
		return inetParser(t.Kind)
	case types.Enum:
		return enumParser(t)
	case types.Record:
		return recordTextParser(t, zone)
	default:
		return stringParser(t)
	}
}

func numericParser(t types.Type, parse func([]byte) (decimal.Decimal, error)) Parser {
	precision, scale, constrained := t.Digits()
	return func(dst *train.Vector, data []byte) error {
		d, err := parse(data)
		if err == nil && constrained {
			d, err = d.Fit(precision, scale)
		}
		return store(&dst.Decimals, d, err)
	}
}

func timestampParser(t types.Type, parse func([]byte) (int64, error)) Parser {
	precision := t.Mod()
	return func(dst *train.Vector, data []byte) error {
		timestamp, err := parse(data)
		if precision >= 0 {
			timestamp = datetime.RoundTimestamp(timestamp, precision)
		}
		return store(&dst.Ints, timestamp, err)
	}
}

// TextFormatter writes the text format, with a timestamptz shown in the given zone.
func TextFormatter(t types.Type, zone *datetime.Zone) Formatter {
	if t.IsArray() {
		return arrayTextFormatter(t, TextFormatter(t.Element(), zone))
	}
	if format := catalogTextFormatter(t.Kind); format != nil {
		return format
	}
	switch t.Kind {
	case types.Bool:
		return func(dst []byte, v *train.Vector, row int) []byte { return append(dst, "ft"[v.Ints[row]]) }
	case types.Int2, types.Int4, types.Int8:
		return func(dst []byte, v *train.Vector, row int) []byte { return decimal.AppendInt(dst, v.Ints[row]) }
	case types.Float4, types.Float8:
		format := floatFormatOf(t.Kind)
		return func(dst []byte, v *train.Vector, row int) []byte { return format.append(dst, v.Floats[row]) }
	case types.Numeric:
		return func(dst []byte, v *train.Vector, row int) []byte { return v.Decimals[row].AppendText(dst) }
	case types.Date:
		return func(dst []byte, v *train.Vector, row int) []byte { return datetime.AppendDate(dst, v.Ints[row]) }
	case types.Timestamp:
		return timestampFormatter(datetime.AppendTimestamp)
	case types.Timestamptz:
		return timestampFormatter(func(dst []byte, instant int64) []byte { return datetime.AppendTimestamptz(dst, instant, zone) })
	case types.Interval:
		return func(dst []byte, v *train.Vector, row int) []byte {
			return datetime.AppendInterval(dst, v.Intervals[row])
		}
	case types.Time:
		return func(dst []byte, v *train.Vector, row int) []byte { return datetime.AppendTime(dst, v.Ints[row]) }
	case types.Bytea:
		return appendBytea
	case types.UUID:
		return appendUUID
	case types.JSONB:
		return appendJSONB
	case types.JSONPath:
		return appendJSONPath
	case types.Inet, types.CIDR:
		return inetFormatter(t.Kind)
	case types.Enum:
		return enumFormatter(t)
	case types.Record:
		return recordTextFormatter(t, func(field types.Type) Formatter { return TextFormatter(field, zone) })
	default:
		return appendString
	}
}

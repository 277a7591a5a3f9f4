package format

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Settings say how the formats that are text convert their fields.
type Settings struct {
	// Zone is that of a timestamptz that names none.
	Zone *datetime.Zone
	// TimestampUnit is what a number counts, since 1970 began in UTC, when it is given for a timestamp.
	TimestampUnit TimeUnit
	// RefusesUnknown makes an error of a field that matches no column. Such a field is otherwise skipped.
	RefusesUnknown bool
}

// TimeUnit is one of TimeUnits, or empty for none.
type TimeUnit string

// TimeUnits lists the units. Each is a thousandth of the one before.
var TimeUnits = []string{"seconds", "milliseconds", "microseconds", "nanoseconds"}

// Nanoseconds is the length of the unit, or 0 for none.
func (u TimeUnit) Nanoseconds() int64 {
	length := int64(1e9)
	for _, name := range TimeUnits {
		if name == string(u) {
			return length
		}
		length /= 1000
	}
	return 0
}

// Parser is a type's input function, for text that has passed codec.CheckEncoding. If timestamps have a unit, it takes
// numbers for them too.
func (s Settings) Parser(t types.Type) codec.Parser {
	parse, unit := codec.ValidTextParser(t, s.Zone), s.TimestampUnit
	if !t.IsTimestamp() || unit == "" {
		return parse
	}
	microseconds := decimal.New(unit.Nanoseconds(), 3).Normalize()
	return func(dst *train.Vector, text []byte) error {
		if !mayBeNumber(text) {
			return parse(dst, text)
		}
		count, err := decimal.Parse(text)
		if err != nil {
			return parse(dst, text)
		}
		timestamp, ok := sinceEpoch(count, microseconds)
		if !ok {
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: %s %s`, text, unit)
		}
		if t.Mod() >= 0 {
			timestamp = datetime.RoundTimestamp(timestamp, t.Mod())
		}
		dst.Ints = append(dst.Ints, timestamp)
		return nil
	}
}

// mayBeNumber quickly tells a number from a date, which has a sign, a colon or a letter where no number does.
func mayBeNumber(text []byte) bool {
	for i, c := range text {
		isSign := (c == '-' || c == '+') && (i == 0 || text[i-1]|0x20 == 'e')
		if c-'0' > 9 && c != '.' && c|0x20 != 'e' && !isSign {
			return false
		}
	}
	return len(text) > 0
}

// sinceEpoch converts a count of units, each of so many microseconds, to the nearest timestamp.
func sinceEpoch(count, microseconds decimal.Decimal) (timestamp int64, ok bool) {
	count, err := count.Mul(microseconds)
	since, ok := count.Int64()
	if err != nil || !ok {
		return 0, false
	}
	timestamp, err = datetime.Add(datetime.UnixEpoch, datetime.Interval{Micros: since}, nil)
	return timestamp, err == nil
}

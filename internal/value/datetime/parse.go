package datetime

import (
	"encoding/binary"
	"errors"

	"aurora-sql/internal/base/sqlerr"
)

// NoClock stands for the current time where it is not known. Words such as "today" are then refused.
const NoClock = NegInfinity

// ParseDate reads a date.
func ParseDate(text []byte) (int64, error) { return ParseDateAt(text, nil, NoClock) }

// ParseTimestamp reads a timestamp. As in PostgreSQL, a zone in the text is checked and ignored.
func ParseTimestamp(text []byte) (int64, error) { return ParseTimestampAt(text, nil, NoClock) }

// ParseTimestamptz reads an instant, in the given zone unless the text has its own.
func ParseTimestamptz(text []byte, zone *Zone) (int64, error) {
	return ParseTimestamptzAt(text, zone, NoClock)
}

// ParseDateAt is ParseDate with a meaning for now, today, tomorrow and yesterday.
func ParseDateAt(text []byte, zone *Zone, now int64) (int64, error) {
	if len(text) == isoDateLen {
		if date, ok := isoDate(text); ok {
			return date, nil
		}
	}
	m, err := readMoment(string(text), zone, now)
	switch {
	case err != nil:
		return 0, explain(err, "date", text)
	case m.infinite > 0:
		return DateInfinity, nil
	case m.infinite < 0:
		return DateNegInfinity, nil
	case !dateInRange(m.date):
		return 0, outOfRange("date", text)
	}
	return m.date, nil
}

// ParseTimestampAt is ParseTimestamp with a meaning for now, today, tomorrow and yesterday.
func ParseTimestampAt(text []byte, zone *Zone, now int64) (int64, error) {
	if local, _, _, ok := isoTimestamp(text); ok {
		return local, nil
	}
	m, err := readMoment(string(text), zone, now)
	if err != nil {
		return 0, explain(err, "timestamp", text)
	}
	m.zone = nil
	return m.instant(text)
}

// ParseTimestamptzAt is ParseTimestamptz with a meaning for now, today, tomorrow and yesterday.
func ParseTimestamptzAt(text []byte, zone *Zone, now int64) (int64, error) {
	if local, offset, zoned, ok := isoTimestamp(text); ok {
		if !zoned && zone != nil {
			offset = zone.localOffset(local)
		}
		return local - offset, nil
	}
	m, err := readMoment(string(text), zone, now)
	if err != nil {
		return 0, explain(err, "timestamp with time zone", text)
	}
	return m.instant(text)
}

// moment is what a text says, before it is made a value of one type or another.
type moment struct {
	date, clock int64
	zone        *Zone
	infinite    int64 // Infinity, NegInfinity or 0
}

func (m moment) instant(text []byte) (int64, error) {
	if m.infinite != 0 {
		return m.infinite, nil
	}
	if local, ok := join(m.date, m.clock); ok {
		if instant, err := m.zone.FromLocal(local); err == nil {
			return instant, nil
		}
	}
	return 0, outOfRange("timestamp", text)
}

// The errors that the readers return. explain adds the type and the text.
var (
	errSyntax       = errors.New("invalid syntax")
	errField        = errors.New("field out of range")
	errMonthOrDay   = errors.New("month or day out of range")
	errDisplacement = errors.New("displacement out of range")
)

func explain(fault error, typeName string, text []byte) error {
	field := sqlerr.New(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, string(text))
	switch {
	case errors.Is(fault, errSyntax):
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, string(text))
	case errors.Is(fault, errDisplacement):
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, string(text))
	case errors.Is(fault, errMonthOrDay):
		return field.WithHint("Write the year first, as in 2026-03-31, or else the month, as in 3/31/2026.")
	case errors.Is(fault, errField) && typeName == "interval":
		return sqlerr.New(sqlerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, string(text))
	case errors.Is(fault, errField):
		return field
	}
	return fault
}

func outOfRange(typeName string, text []byte) error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, `%s out of range: "%s"`, typeName, string(text))
}

// What follows is the fast path, for the forms that programs write. It leaves everything unusual,
// errors included, to readMoment.

const (
	isoDateLen      = len("2026-03-01")
	isoTimestampLen = len("2026-03-01 10:00:00")
	maxOffsetHours  = 15
)

// threePairs reads eight bytes of the form 12:34:56 at once.
func threePairs(text []byte, separator uint64) (a, b, c int64, ok bool) {
	const separators = 0x0000ff0000ff0000
	word := binary.LittleEndian.Uint64(text) ^ (0x3030003030003030 | separator*0x0000010000010000)
	ok = (word|(word+0x0606000606000606))&(0xf0f0f0f0f0f0f0f0|separators) == 0
	word = word*10 + word>>8
	return int64(word & 0xff), int64(word >> 24 & 0xff), int64(word >> 48 & 0xff), ok
}

func pair(text []byte) (n int64, ok bool) {
	tens, ones := text[0]-'0', text[1]-'0'
	return int64(tens)*10 + int64(ones), tens <= 9 && ones <= 9
}

func isoDate(text []byte) (date int64, ok bool) {
	century, centuryOK := pair(text)
	year, month, day, ok := threePairs(text[2:], '-')
	year += century * 100
	return dateOf(year, month, day), centuryOK && ok && year > 0 && isDay(year, month, day)
}

func isoTimestamp(text []byte) (local, offset int64, zoned, ok bool) {
	if len(text) < isoTimestampLen || text[isoDateLen] != ' ' && text[isoDateLen] != 'T' {
		return 0, 0, false, false
	}
	date, dateOK := isoDate(text)
	hour, minute, second, clockOK := threePairs(text[isoDateLen+1:], ':')
	if !dateOK || !clockOK || hour > 23 || minute > 59 || second > 59 {
		return 0, 0, false, false
	}
	local = date*Day + hour*Hour + minute*Minute + second*Second
	rest := text[isoTimestampLen:]
	if len(rest) > 1 && rest[0] == '.' {
		micros, length := isoFraction(rest[1:])
		if length == 0 {
			return 0, 0, false, false
		}
		local, rest = local+micros, rest[1+length:]
	}
	if len(rest) == 0 {
		return local, 0, false, true
	}
	offset, ok = isoOffset(rest)
	return local, offset, true, ok
}

// isoFraction reads up to nine decimals. It declines an exact half of a microsecond, whose rounding
// depends on floating point.
func isoFraction(text []byte) (micros int64, length int) {
	for ; length < min(len(text), 9) && isDigit(text[length]); length++ {
		micros = micros*10 + int64(text[length]-'0')
	}
	if length <= maxPrecision {
		return micros * powersOfTen[maxPrecision-length], length
	}
	nanos := micros * powersOfTen[9-length]
	if nanos%1000 == 500 {
		return 0, 0
	}
	return (nanos + 500) / 1000, length
}

func isoOffset(text []byte) (offset int64, ok bool) {
	if len(text) < len("+05") || text[0] != '+' && text[0] != '-' {
		return 0, string(text) == "Z" || string(text) == " UTC"
	}
	var minutes int64
	switch {
	case len(text) == len("+05"):
		ok = true
	case len(text) == len("+0530"), len(text) == len("+05:30") && text[3] == ':':
		minutes, ok = pair(text[len(text)-2:])
	}
	hours, hoursOK := pair(text[1:])
	if offset = hours*Hour + minutes*Minute; text[0] == '-' {
		offset = -offset
	}
	return offset, ok && hoursOK && hours <= maxOffsetHours && minutes < 60
}

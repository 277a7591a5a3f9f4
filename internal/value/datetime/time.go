package datetime

import (
	"math"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
)

// A time of day is a number of microseconds, from 0 up to and including Day.

// ParseTime reads a time of day. As in PostgreSQL, a date and a zone are checked and ignored.
func ParseTime(text []byte) (int64, error) { return ParseTimeAt(text, nil, NoClock) }

// ParseTimeAt is ParseTime with a meaning for now.
func ParseTimeAt(text []byte, zone *Zone, now int64) (int64, error) {
	if clock, ok := isoClock(text); ok {
		return clock, nil
	}
	clock, err := readTimeOfDay(string(text), zone, now)
	if err != nil {
		return 0, explain(err, "time", text)
	}
	return clock, nil
}

func isoClock(text []byte) (clock int64, ok bool) {
	const length = len("10:00:00")
	if len(text) < length {
		return 0, false
	}
	hour, minute, second, ok := threePairs(text, ':')
	if rest := text[length:]; len(rest) > 0 {
		var decimals int
		clock, decimals = isoFraction(rest[1:])
		ok = ok && rest[0] == '.' && decimals == len(rest)-1
	}
	return clock + hour*Hour + minute*Minute + second*Second, ok && hour < 24 && minute < 60 && second < 60
}

func readTimeOfDay(text string, zone *Zone, now int64) (int64, error) {
	var buffer [maxTokens]token
	tokens, err := tokenize(buffer[:0], text)
	if err != nil {
		return 0, err
	}
	r, needsDate := momentReader{moment: moment{zone: zone}, now: now}, false
	for i, t := range tokens {
		mayBeDate := i == 0 && len(tokens) > 1 && (tokens[len(tokens)-1].kind == dateToken || t.kind == dateToken && tokens[1].kind == clockToken)
		switch {
		case t.kind == dateToken && mayBeDate, t.kind == numberToken && mayBeDate && strings.Contains(t.text, "."):
			err = r.readDate(t.text)
		case t.kind == dateToken:
			err = r.asIfDated(r.readAfterDate, t.text)
			needsDate = !isDigit(t.text[0]) && r.zone.Offset(minTimestamp) != r.zone.Offset(0)
		default:
			err = r.readOfTime(t)
		}
		if err == nil && r.repeated {
			err = errSyntax
		}
		if err != nil {
			return 0, err
		}
	}
	if !r.has(clockPart) || r.seen&dateParts == 0 && needsDate {
		return 0, errSyntax
	}
	if r.seen&dateParts == 0 {
		r.setDate(0)
	}
	if err := r.finish(); err != nil {
		return 0, err
	}
	if !isClock(r.hour, r.minute, r.micros) {
		return 0, errField
	}
	return r.clock, nil
}

// asIfDated keeps a reader from taking digits for a date.
func (r *momentReader) asIfDated(read func(string) error, s string) error {
	known := r.seen & dateParts
	r.seen |= dateParts
	err := read(s)
	r.seen = r.seen&^dateParts | known
	return err
}

// readOfTime reads a token that cannot be a date.
func (r *momentReader) readOfTime(t token) error {
	switch t.kind {
	case clockToken:
		return r.readTime(t.text)
	case signedToken:
		return r.readOffset(t.text)
	case numberToken:
		return r.asIfDated(r.readPacked, t.text)
	}
	switch t.text {
	case "t":
		return nil
	case "at", "on", "am", "pm", "ad", "bc", "allballs", "now":
		return r.readWord(t.text)
	}
	if isKeyword(t.text) {
		return errSyntax
	}
	return r.readName(t.text)
}

// AppendTime formats a time of day as 10:00:00.5.
func AppendTime(dst []byte, clock int64) []byte { return appendClock(dst, uint64(clock)) }

// CheckTime refuses a number that is no time of day.
func CheckTime(clock int64) error {
	if clock < 0 || clock > Day {
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range")
	}
	return nil
}

// MakeTime builds a time of day.
func MakeTime(hour, minute int64, seconds float64) (int64, error) {
	micros := math.RoundToEven(seconds * 1e6)
	if !(math.Abs(micros) <= float64(Minute)) || !isClock(hour, minute, int64(micros)) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02g", hour, minute, seconds)
	}
	return hour*Hour + minute*Minute + int64(micros), nil
}

// TimeOfDay is what a clock shows so many microseconds after, or before, a midnight.
func TimeOfDay(micros int64) int64 { return floorMod(micros, Day) }

// OnDate is the timestamp of a time of day on a date.
func OnDate(date, clock int64) (int64, error) {
	midnight, err := FromDate(date, nil)
	if err != nil {
		return 0, err
	}
	return Add(midnight, Interval{Micros: clock}, nil)
}

// OfTime is true of the units that can be extracted from a time of day.
func (u Unit) OfTime() bool { return u < Days || u == Epoch }

// ExtractTime is EXTRACT, for a unit of which OfTime is true.
func ExtractTime(unit Unit, clock int64) (decimal.Decimal, error) {
	return Interval{Micros: clock}.Extract(unit)
}

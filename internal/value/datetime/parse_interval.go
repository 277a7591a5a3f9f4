package datetime

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// ParseInterval reads an interval in PostgreSQL's, the SQL standard's or ISO 8601's notation.
func ParseInterval(text []byte) (Interval, error) { return ParseIntervalMod(text, -1) }

// ParseIntervalMod reads an interval for a type with a modifier, which, as in INTERVAL '10' MINUTE,
// also says what a bare number counts.
func ParseIntervalMod(text []byte, typmod int32) (Interval, error) {
	var r intervalReader
	err := r.readWords(string(text), typmod)
	if errors.Is(err, errSyntax) {
		r = intervalReader{}
		err = r.readISO(string(text))
	}
	if err == nil && r.overflowed() {
		err = errField
	}
	if err != nil {
		return Interval{}, explain(err, "interval", text)
	}
	iv, err := makeInterval(r.years.sum*12+r.months.sum, r.days.sum, r.micros)
	if err != nil {
		return Interval{}, err
	}
	return iv.WithMod(typmod)
}

type intervalReader struct {
	years, months, days, micros checkedSum

	seen uint32 // a bit for each Unit, which may be given only once
	unit Unit   // what the next number counts
	ago  bool
}

const (
	secondsUnits = 1<<Microseconds | 1<<Milliseconds | 1<<Seconds
	clockUnits   = secondsUnits | 1<<Minutes | 1<<Hours
	noUnit       = Epoch // any that no number can count
)

func (r *intervalReader) overflowed() bool {
	for _, t := range [...]checkedSum{r.years, r.months, r.days} {
		if t.overflow || !fitsInt32(t.sum) {
			return true
		}
	}
	return r.micros.overflow
}

// add counts a whole number and a fraction of a unit. The fraction spills into smaller fields.
func (r *intervalReader) add(whole int64, part float64, unit Unit) {
	spillDays := func(days float64) {
		wholeDays, rest := math.Modf(days)
		r.days.add(int64(wholeDays), 1)
		r.add(0, rest, Days)
	}
	switch {
	case unit <= Days:
		if unit == Days {
			r.days.add(whole, 1)
		} else {
			r.micros.add(whole, unitMicros[unit])
		}
		micros, rest := math.Modf(part * float64(unitMicros[unit]))
		r.micros.add(int64(micros+math.RoundToEven(rest)), 1)
	case unit == Weeks:
		r.days.add(whole, 7)
		spillDays(part * 7)
	case unit == Months:
		r.months.add(whole, 1)
		spillDays(part * daysPerMonth)
	default:
		years := unitMonths[unit] / 12
		r.years.add(whole, years)
		r.months.add(int64(math.RoundToEven(part*float64(years)*12)), 1)
	}
}

// readWords goes from right to left, so that it meets each unit before its number.
func (r *intervalReader) readWords(text string, typmod int32) error {
	var buffer [maxTokens]token
	tokens, err := tokenize(buffer[:0], text)
	if err != nil {
		return err
	}
	r.unit = lastField(typmod)
	for _, t := range slices.Backward(tokens) {
		var given uint32
		switch {
		case t.kind == wordToken:
			err = r.readUnit(t.text)
		case t.kind == clockToken, t.kind == signedToken && strings.Contains(t.text, ":"):
			given, err = clockUnits, r.readTime(t, typmod>>16 == minuteBit|secondBit)
		default:
			given, err = r.readNumber(t.text)
		}
		switch {
		case err != nil:
			return err
		case r.overflowed():
			return errField
		case r.seen&given != 0:
			return errSyntax
		}
		r.seen |= given
	}
	if r.seen == 0 {
		return errSyntax
	}
	if r.ago {
		for _, t := range [...]*checkedSum{&r.years, &r.months, &r.days, &r.micros} {
			sum := t.sum
			t.sum = 0
			t.add(sum, -1)
		}
	}
	return nil
}

func (r *intervalReader) readUnit(word string) error {
	if word == "ago" {
		r.ago, r.unit = true, noUnit
		return nil
	}
	var ok bool
	if r.unit, ok = ParseUnit(word); !ok || r.unit >= Epoch {
		return errSyntax
	}
	return nil
}

func (r *intervalReader) readTime(t token, minutesFirst bool) error {
	hour, minute, micros, err := readClock(strings.TrimLeft(t.text, "+-"), minutesFirst)
	// As in PostgreSQL, this replaces what a fraction of a day to its right has spilt.
	r.micros, r.unit = checkedSum{sum: minute*Minute + micros}, Days
	r.micros.add(hour, Hour)
	if t.kind == signedToken && (err != nil || r.micros.overflow) {
		return errSyntax
	}
	if t.text[0] == '-' {
		r.micros.sum = -r.micros.sum
	}
	return err
}

func (r *intervalReader) readNumber(s string) (given uint32, err error) {
	whole, rest, err := leadingInt(s)
	if err != nil {
		return 0, err
	}
	sign := int64(1)
	if s[0] == '-' {
		sign = -1
	}
	if peek(rest, 0) == '-' { // years and months, as in 1-2
		months, rest, err := leadingInt(rest[1:])
		if err != nil || months < 0 || months > 11 {
			return 0, errField
		}
		if rest != "" {
			return 0, errSyntax
		}
		r.months.add(whole, 12)
		r.months.add(months, sign)
		r.unit = Months
		return 1 << Months, nil
	}
	part, err := fraction(rest)
	if err != nil || r.unit == Quarters || r.unit > Millennia {
		return 0, errSyntax
	}
	r.add(whole, part*float64(sign), r.unit)
	given = 1 << r.unit
	switch {
	case r.unit == Seconds && part != 0:
		given = secondsUnits
	case r.unit == Hours:
		r.unit = Days
	}
	return given, nil
}

// isoHalf describes one side of the T in P1Y2M3DT4H5M6S, which may also be written P0001-02-03T04:05:06.
type isoHalf struct {
	designators string
	units       []Unit
	separator   string
	packed      int // the length of the form without separators
}

var (
	isoDateHalf = isoHalf{"YMDW", []Unit{Years, Months, Days, Weeks}, "-", len("00010203")}
	isoTimeHalf = isoHalf{"HMS", []Unit{Hours, Minutes, Seconds}, ":", len("040506")}
)

func (r *intervalReader) readISO(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errSyntax
	}
	date, clock, _ := strings.Cut(text[1:], "T")
	if err := r.readISOHalf(date, isoDateHalf); err != nil {
		return err
	}
	return r.readISOHalf(clock, isoTimeHalf)
}

func (r *intervalReader) readISOHalf(s string, half isoHalf) error {
	if s != "" && !strings.ContainsAny(s, half.designators) {
		fields := strings.SplitN(s[1:], half.separator, 3) // the first may have a sign
		fields[0] = s[:1] + fields[0]
		if length := skip(s, 0, digits); len(fields) == 1 && length == len(s) && length == half.packed {
			fields = []string{s[:length-4], s[length-4 : length-2], s[length-2:]}
		} else if len(fields) == 1 && skip(s, 0, digits+"-") >= len("040506") {
			return sqlerr.Unsupported("this ISO 8601 form of an interval")
		}
		for i, field := range fields {
			if err := r.addISO(field, half.units[i]); err != nil {
				return err
			}
		}
		return nil
	}
	for s != "" {
		end := strings.IndexAny(s, half.designators)
		if end < 0 {
			return errSyntax
		}
		if err := r.addISO(s[:end], half.units[strings.IndexByte(half.designators, s[end])]); err != nil {
			return err
		}
		s = s[end+1:]
	}
	return nil
}

func (r *intervalReader) addISO(number string, unit Unit) error {
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || number[0] == '+' || skip(number, 0, digits+".eE+-") < len(number) {
		return errSyntax
	}
	whole, part := math.Modf(n)
	if r.add(int64(whole), part, unit); math.Abs(n) > 1e15 || r.overflowed() {
		return errField
	}
	return nil
}

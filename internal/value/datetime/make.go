package datetime

import (
	"math"

	"aurora-sql/internal/base/sqlerr"
)

// MakeDate builds a date from 32-bit fields. Negative years are BC.
func MakeDate(year, month, day int64) (int64, error) {
	counted := year
	if year < 0 {
		counted++
	}
	if year == 0 || !isDay(counted, month, day) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
	}
	return AddDays(0, dateOf(counted, month, day))
}

// MakeTimestamp puts a time of day on a date.
func MakeTimestamp(date, hour, minute int64, seconds float64, zone *Zone) (int64, error) {
	clock, err := MakeTime(hour, minute, seconds)
	if err != nil {
		return 0, err
	}
	return instantOf(date, clock, zone)
}

// MakeInterval builds an interval from 32-bit fields and seconds.
func MakeInterval(years, months, weeks, days, hours, minutes int64, seconds float64) (Interval, error) {
	rounded := math.RoundToEven(seconds * 1e6)
	micros := checkedSum{sum: int64(rounded), overflow: !(math.Abs(rounded) < 1<<63)}
	micros.add(hours, Hour)
	micros.add(minutes, Minute)
	return makeInterval(years*12+months, weeks*7+days, micros)
}

// FromUnix converts seconds since 1970 to a timestamptz.
func FromUnix(seconds float64) (int64, error) {
	micros := math.RoundToEven((seconds + float64(UnixEpoch/Second)) * 1e6)
	switch {
	case math.IsNaN(seconds):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return Infinity, nil
	case math.IsInf(seconds, -1):
		return NegInfinity, nil
	case micros < float64(minTimestamp) || micros >= float64(endTimestamp):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%.6g"`, seconds)
	}
	return int64(micros), nil
}

// IntervalZone is the zone that AT TIME ZONE means by an interval: so far east of Greenwich.
func IntervalZone(iv Interval) (Zone, error) {
	if iv.Months != 0 || iv.Days != 0 {
		return Zone{}, sqlerr.New(sqlerr.InvalidParameterValue, `interval time zone "%s" must not include months or days`, iv)
	}
	if abs(iv.Micros/Second) > math.MaxInt32 {
		return Zone{}, errTimestampRange
	}
	return Zone{offset: iv.Micros / Second * Second}, nil
}

// OffsetOrZone finds a zone as make_timestamptz does, for which +05 is east of Greenwich.
func OffsetOrZone(name string) (*Zone, error) {
	if c := peek(name, 0); c != '+' && c != '-' && !isDigit(c) {
		return LookupZone(name)
	}
	var r momentReader
	if isDigit(name[0]) || r.readOffset(name) != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid numeric time zone: "%s"`, name).
			WithHint("A numeric time zone begins with a sign, and is less than 16 hours.")
	}
	return r.zone, nil
}

package datetime

import (
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// Unit is a field of a date, a timestamp or an interval.
type Unit uint8

// The units. Those up to Millennia are lengths of time, in ascending order.
const (
	Microseconds Unit = iota
	Milliseconds
	Seconds
	Minutes
	Hours
	Days
	Weeks
	Months
	Quarters
	Years
	Decades
	Centuries
	Millennia
	ZoneOffset
	ZoneHour
	ZoneMinute
	Epoch
	DayOfWeek
	DayOfYear
	ISODayOfWeek
	ISOYear
	JulianDay
)

// unitSpellings has each unit's usual name first. Only the first ten letters of a word count.
var unitSpellings = map[Unit]string{
	Microseconds: "microseconds microsecon us usec usecs usecond useconds",
	Milliseconds: "milliseconds millisecon ms msec msecs msecond mseconds",
	Seconds:      "second seconds s sec secs",
	Minutes:      "minute minutes m min mins",
	Hours:        "hour hours h hr hrs",
	Days:         "day days d",
	Weeks:        "week weeks w",
	Months:       "month months mon mons",
	Quarters:     "quarter qtr",
	Years:        "year years y yr yrs",
	Decades:      "decade decades dec decs",
	Centuries:    "century centuries c cent",
	Millennia:    "millennium millennia mil mils",
	ZoneOffset:   "timezone",
	ZoneHour:     "timezone_hour timezone_h",
	ZoneMinute:   "timezone_minute timezone_m",
	Epoch:        "epoch",
	DayOfWeek:    "dow",
	DayOfYear:    "doy",
	ISODayOfWeek: "isodow",
	ISOYear:      "isoyear",
	JulianDay:    "julian j jd",
}

var units = byWord(unitSpellings)

// The length of each unit that has a fixed one, in microseconds or in months.
var (
	unitMicros = [...]int64{Microseconds: 1, Milliseconds: Millisecond, Seconds: Second, Minutes: Minute, Hours: Hour, Days: Day}
	unitMonths = [...]int64{Months: 1, Quarters: 3, Years: 12, Decades: 120, Centuries: 1200, Millennia: 12000}
)

// ParseUnit finds a unit by any of its names, in any case.
func ParseUnit(name string) (Unit, bool) {
	unit, ok := units[strings.ToLower(name[:min(len(name), 10)])]
	return unit, ok
}

func (u Unit) String() string {
	name, _, _ := strings.Cut(unitSpellings[u], " ")
	return name
}

func (u Unit) unsupported(typeName string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, `unit "%s" not supported for type %s`, u, typeName)
}

// Trunc zeroes the fields below a unit.
func (iv Interval) Trunc(unit Unit) (Interval, error) {
	switch {
	case unit < Days:
		iv.Micros -= iv.Micros % unitMicros[unit]
		return iv, nil
	case unit == Days:
		return Interval{Days: iv.Days, Months: iv.Months}, nil
	case Months <= unit && unit <= Millennia:
		return Interval{Months: iv.Months - iv.Months%int32(unitMonths[unit])}, nil
	}
	return Interval{}, unit.unsupported("interval")
}

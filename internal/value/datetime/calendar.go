package datetime

import "aurora-sql/internal/base/sqlerr"

// Finite values run from 4714-11-24 BC, which is Julian day 0, up to 294277 AD for timestamps and
// 5874898 AD for dates. The ends are excluded.
const (
	julianDay2000 int64 = 2451545
	minDate             = -julianDay2000
	endDate             = 2147483494 - julianDay2000
	minTimestamp        = minDate * Day
	endTimestamp        = 106751983 * Day

	daysPerEra   = 146097 // the calendar repeats every 400 years
	daysPerMonth = 30     // where an interval's months have to be weighed against its days
)

var (
	errTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	errDateRange      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	errIntervalRange  = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
)

// IsFinite is false of the two infinite timestamps.
func IsFinite(timestamp int64) bool { return timestamp != Infinity && timestamp != NegInfinity }

// IsFiniteDate is false of the two infinite dates.
func IsFiniteDate(date int64) bool { return date != DateInfinity && date != DateNegInfinity }

// CheckTimestamp fails unless a number is a timestamp, finite or not.
func CheckTimestamp(timestamp int64) error {
	if inRange(timestamp) || !IsFinite(timestamp) {
		return nil
	}
	return errTimestampRange
}

// CheckDate fails unless a number is a date, finite or not.
func CheckDate(date int64) error {
	if dateInRange(date) || !IsFiniteDate(date) {
		return nil
	}
	return errDateRange
}

func inRange(timestamp int64) bool { return minTimestamp <= timestamp && timestamp < endTimestamp }

func dateInRange(date int64) bool { return minDate <= date && date < endDate }

func checked(timestamp int64) (int64, error) {
	if !inRange(timestamp) {
		return 0, errTimestampRange
	}
	return timestamp, nil
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func floorMod(a, b int64) int64 { return a - floorDiv(a, b)*b }

func abs(n int64) int64 { return max(n, -n) }

// split parts a timestamp into its date and its time of day.
func split(timestamp int64) (date, clock int64) {
	date = floorDiv(timestamp, Day)
	return date, timestamp - date*Day
}

// join undoes split. It allows a day beyond each end of the range, since a zone's offset may bring that back within it.
func join(date, clock int64) (timestamp int64, ok bool) {
	return date*Day + clock, minDate-1 <= date && date <= endTimestamp/Day
}

// MonthStart is the midnight with which a month begins, counting from January 2000. It may be out of
// a timestamp's range, and is infinite if it is out of an int64's.
func MonthStart(month int64) int64 {
	const farthest = 12 * 292277
	switch {
	case month > farthest:
		return Infinity
	case month < -farthest:
		return NegInfinity
	}
	return dateOf(2000+floorDiv(month, 12), floorMod(month, 12)+1, 1) * Day
}

// The two conversions below count years from March, which puts the leap day last.

// dateOf numbers a day of the Gregorian calendar. Year 0 is 1 BC.
func dateOf(year, month, day int64) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	era := floorDiv(year-2000, 400)
	years := uint32(year - 2000 - era*400)
	return era*daysPerEra + int64(years*365+years/4-years/100+(153*uint32(month-3)+2)/5) + day + 59
}

// civil undoes dateOf.
func civil(date int64) (year, month, day int64) {
	era := floorDiv(date-60, daysPerEra)
	days := uint32(date - 60 - era*daysPerEra)
	years := (days - days/1460 + days/36524 - days/(daysPerEra-1)) / 365
	days -= years*365 + years/4 - years/100
	months := (5*days + 2) / 153
	year, month, day = 2000+era*400+int64(years), int64(months)+3, int64(days-(153*months+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

func daysIn(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month/8)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

func isDay(year, month, day int64) bool {
	return 1 <= month && month <= 12 && 1 <= day && day <= daysIn(year, month)
}

// isClock allows a leap second and 24:00:00.
func isClock(hour, minute, micros int64) bool {
	return 0 <= hour && hour <= 24 && 0 <= minute && minute < 60 && 0 <= micros && micros <= Minute+Second &&
		hour*Hour+minute*Minute+micros <= Day
}

// weekday is 0 on Sunday.
func weekday(date int64) int64 { return floorMod(date+6, 7) }

// isoWeekday is 1 on Monday and 7 on Sunday.
func isoWeekday(date int64) int64 { return floorMod(date+5, 7) + 1 }

func monday(date int64) int64 { return date - isoWeekday(date) + 1 }

func yearOf(date int64) int64 {
	year, _, _ := civil(date)
	return year
}

func dayOfYear(date int64) int64 { return date - dateOf(yearOf(date), 1, 0) }

// isoYear is the year that holds the Thursday of a date's week.
func isoYear(date int64) int64 { return yearOf(monday(date) + 3) }

func isoYearStart(year int64) int64 { return monday(dateOf(year, 1, 4)) }

func isoWeek(date int64) int64 { return (date-isoYearStart(isoYear(date)))/7 + 1 }

// signedYear leaves out year 0, so that 1 BC is -1.
func signedYear(year int64) int64 {
	if year <= 0 {
		return year - 1
	}
	return year
}

// ordinal numbers the century or millennium of a year. The first began in 1 AD; none is number 0.
func ordinal(year, length int64) int64 { return signedYear(floorDiv(year-1, length) + 1) }

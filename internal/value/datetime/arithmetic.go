package datetime

import (
	"cmp"

	"aurora-sql/internal/base/sqlerr"
)

// A function that takes a zone serves both kinds of timestamp: give it nil for one without time zone.

// Add moves a timestamp by an interval: by months, then days, both on the zone's calendar, then the rest.
func Add(timestamp int64, iv Interval, zone *Zone) (int64, error) {
	if !IsFinite(timestamp) {
		return timestamp, nil
	}
	var err error
	if iv.Months != 0 {
		if timestamp, err = moveDate(timestamp, int64(iv.Months), 0, zone); err != nil {
			return 0, err
		}
	}
	if iv.Days != 0 {
		if timestamp, err = moveDate(timestamp, 0, int64(iv.Days), zone); err != nil {
			return 0, err
		}
	}
	sum := timestamp + iv.Micros
	if (sum < timestamp) != (iv.Micros < 0) {
		return 0, errTimestampRange
	}
	return checked(sum)
}

// Sub moves a timestamp back by an interval.
func Sub(timestamp int64, iv Interval, zone *Zone) (int64, error) {
	back, err := iv.Neg()
	if err != nil {
		return 0, err
	}
	return Add(timestamp, back, zone)
}

func moveDate(timestamp, months, days int64, zone *Zone) (int64, error) {
	date, clock := split(timestamp + zone.Offset(timestamp))
	if months != 0 {
		date = addMonths(date, months)
	}
	return instantOf(date+days, clock, zone)
}

// addMonths stops at the end of a month that is too short.
func addMonths(date, months int64) int64 {
	year, month, day := civil(date)
	months += month - 1
	year, month = year+floorDiv(months, 12), floorMod(months, 12)+1
	return dateOf(year, month, min(day, daysIn(year, month)))
}

func instantOf(date, clock int64, zone *Zone) (int64, error) {
	local, ok := join(date, clock)
	if !ok {
		return 0, errTimestampRange
	}
	return zone.FromLocal(local)
}

// Diff is a - b, in days of 24 hours and the rest.
func Diff(a, b int64) (Interval, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return Interval{}, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite timestamps")
	}
	micros := a - b
	if (micros < 0) != (a < b) {
		return Interval{}, errIntervalRange
	}
	return Interval{Micros: micros % Day, Days: int32(micros / Day)}, nil
}

// Age is a - b in calendar months, days and the rest.
func Age(a, b int64, zone *Zone) (Interval, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return Interval{}, errTimestampRange
	}
	if a < b {
		age, _ := Age(b, a, zone)
		return age.Neg()
	}
	lateDate, lateClock := split(a + zone.Offset(a))
	earlyDate, earlyClock := split(b + zone.Offset(b))
	lateYear, lateMonth, lateDay := civil(lateDate)
	year, month, day := civil(earlyDate)
	borrow, micros := split(lateClock - earlyClock)
	months, days := (lateYear-year)*12+lateMonth-month, lateDay-day+borrow
	for days < 0 {
		months, days = months-1, days+daysIn(year, month)
	}
	return makeInterval(months, days, checkedSum{sum: micros})
}

// AddDays moves a date.
func AddDays(date, days int64) (int64, error) {
	if !IsFiniteDate(date) {
		return date, nil
	}
	if !dateInRange(date + days) {
		return 0, errDateRange
	}
	return date + days, nil
}

// DiffDates is a - b in days.
func DiffDates(a, b int64) (int64, error) {
	if !IsFiniteDate(a) || !IsFiniteDate(b) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return a - b, nil
}

// ToDate is the day on which a timestamp falls.
func ToDate(timestamp int64, zone *Zone) int64 {
	if !IsFinite(timestamp) {
		return min(max(timestamp, DateNegInfinity), DateInfinity)
	}
	return floorDiv(timestamp+zone.Offset(timestamp), Day)
}

// FromDate is the midnight with which a day begins.
func FromDate(date int64, zone *Zone) (int64, error) {
	midnight := ComparableDate(date, zone)
	if CheckTimestamp(midnight) != nil {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range for timestamp")
	}
	return midnight, nil
}

// ComparableDate is FromDate for comparisons, which never fail: a date that is out of a timestamp's
// range gives a number between that range and infinity.
func ComparableDate(date int64, zone *Zone) int64 {
	switch {
	case date == DateInfinity:
		return Infinity
	case date == DateNegInfinity:
		return NegInfinity
	case date >= endTimestamp/Day:
		return Infinity - 1
	}
	return ComparableLocal(date*Day, zone)
}

// ComparableLocal is Zone.FromLocal for comparisons, and likewise never fails.
func ComparableLocal(local int64, zone *Zone) int64 {
	if !IsFinite(local) {
		return local
	}
	return local - zone.localOffset(local)
}

// Trunc goes back to the start of a unit of the zone's time. Weeks begin on Monday.
func Trunc(unit Unit, timestamp int64, zone *Zone) (int64, error) {
	if !IsFinite(timestamp) {
		return timestamp, nil
	}
	date, clock := split(timestamp + zone.Offset(timestamp))
	switch {
	case unit < Days:
		return timestamp - clock%unitMicros[unit], nil
	case unit == Weeks:
		date = monday(date)
	case unit > Millennia:
		return 0, unit.unsupported("timestamp")
	case unit >= Months:
		year, month, _ := civil(date)
		months := year*12 + month - 1
		if unit >= Centuries { // these begin with a year that ends in 1
			months -= floorMod(months-12, unitMonths[unit])
		} else {
			months -= floorMod(months, unitMonths[unit])
		}
		date = dateOf(floorDiv(months, 12), floorMod(months, 12)+1, 1)
	}
	return instantOf(date, 0, zone)
}

// Bin goes back to the last time that is a whole number of strides from an origin.
func Bin(stride Interval, timestamp, origin int64) (int64, error) {
	step, ok := stride.Duration()
	since := timestamp - origin
	switch {
	case !IsFinite(timestamp):
		return timestamp, nil
	case !IsFinite(origin):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "origin out of range")
	case stride.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case ok && step <= 0:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	case !ok || cmp.Compare(since, 0) != cmp.Compare(timestamp, origin):
		return 0, errIntervalRange
	}
	return Add(timestamp, Interval{Micros: -floorMod(since, step)}, nil)
}

// FirstMonday is 2000-01-03, from which buckets and windows are counted, as in TimescaleDB.
const FirstMonday = 2 * Day

// BucketOrigin is where buckets are counted from by default: a Monday, or for months, a January.
func BucketOrigin(width Interval) int64 {
	if width.Months != 0 {
		return 0
	}
	return FirstMonday
}

// Bucket is Bin that also takes a width of whole months. Those begin on the first, whatever the origin's day.
func Bucket(width Interval, timestamp, origin int64) (int64, error) {
	switch {
	case width.Compare(Interval{}) <= 0:
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "period must be greater than 0")
	case width.Months == 0 || !IsFinite(timestamp) || !IsFinite(origin):
		return Bin(width, timestamp, origin)
	case width.Days != 0 || width.Micros != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "month intervals cannot have day or time component")
	}
	year, month, _ := civil(floorDiv(timestamp, Day))
	originYear, originMonth, _ := civil(floorDiv(origin, Day))
	excess := floorMod((year-originYear)*12+month-originMonth, int64(width.Months))
	return instantOf(addMonths(dateOf(year, month, 1), -excess), 0, nil)
}

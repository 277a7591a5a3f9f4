package datetime

import "aurora-sql/internal/value/decimal"

// Grows is true of the units whose value is infinite for an infinite timestamp. The rest are NULL for it.
func (u Unit) Grows() bool {
	return Years <= u && u <= Millennia || u == Epoch || u == ISOYear || u == JulianDay
}

// OfZone is true of the units that only a timestamptz has.
func (u Unit) OfZone() bool { return ZoneOffset <= u && u <= ZoneMinute }

// OfInterval is true of the units that can be extracted from an interval.
func (u Unit) OfInterval() bool { return u <= Millennia && u != Weeks || u == Epoch }

// field is one unit of a finite timestamp. Seconds and smaller units are all given in microseconds.
func field(unit Unit, timestamp int64, zone *Zone) int64 {
	offset := zone.Offset(timestamp)
	date, clock := split(timestamp + offset)
	switch {
	case unit < Days:
		return clockField(unit, clock)
	case unit == ZoneOffset:
		return offset / Second
	case unit == ZoneHour:
		return offset / Hour
	case unit == ZoneMinute:
		return offset % Hour / Minute
	}
	return dateField(unit, date)
}

func clockField(unit Unit, clock int64) int64 {
	switch unit {
	case Hours:
		return clock / Hour
	case Minutes:
		return clock % Hour / Minute
	}
	return clock % Minute
}

func dateField(unit Unit, date int64) int64 {
	switch unit {
	case DayOfWeek:
		return weekday(date)
	case ISODayOfWeek:
		return isoWeekday(date)
	case DayOfYear:
		return dayOfYear(date)
	case Weeks:
		return isoWeek(date)
	case ISOYear:
		return signedYear(isoYear(date))
	case JulianDay:
		return date + julianDay2000
	case Epoch:
		return (date - UnixEpoch/Day) * (Day / Second)
	}
	year, month, day := civil(date)
	switch unit {
	case Days:
		return day
	case Months:
		return month
	case Quarters:
		return (month + 2) / 3
	case Years:
		return signedYear(year)
	case Decades:
		return floorDiv(year, 10)
	}
	return ordinal(year, unitMonths[unit]/12)
}

func (iv Interval) field(unit Unit) int64 {
	switch months := int64(iv.Months); {
	case unit < Days:
		return clockField(unit, iv.Micros)
	case unit == Days:
		return int64(iv.Days)
	case unit == Months:
		return months % 12
	case unit == Quarters:
		return months%12/3 + 1
	default:
		return months / unitMonths[unit]
	}
}

// asDecimal and asFloat convert a result of field, which gives seconds and milliseconds in microseconds.
func (u Unit) asDecimal(n int64) decimal.Decimal {
	switch u {
	case Seconds:
		return decimal.New(n, 6)
	case Milliseconds:
		return decimal.New(n, 3)
	}
	return decimal.FromInt(n)
}

func (u Unit) asFloat(n int64) float64 {
	if u > Seconds {
		return float64(n)
	}
	return float64(n/Second*(Second/unitMicros[u])) + float64(n%Second)/float64(unitMicros[u])
}

// Extract is EXTRACT for a finite timestamp.
func Extract(unit Unit, timestamp int64, zone *Zone) (decimal.Decimal, error) {
	switch unit {
	case Epoch:
		if timestamp < Infinity+UnixEpoch {
			return decimal.New(timestamp-UnixEpoch, 6), nil
		}
		return decimal.New(timestamp, 6).Sub(decimal.New(UnixEpoch, 6))
	case JulianDay:
		date, clock := split(timestamp + zone.Offset(timestamp))
		part, err := decimal.FromInt(clock).Div(decimal.FromInt(Day))
		if err != nil {
			return part, err
		}
		return part.Add(decimal.FromInt(date + julianDay2000))
	}
	return unit.asDecimal(field(unit, timestamp, zone)), nil
}

// ExtractDate is EXTRACT for a finite date, and a unit that is neither of the clock nor of a zone.
func ExtractDate(unit Unit, date int64) decimal.Decimal {
	return decimal.FromInt(dateField(unit, date))
}

// Part is date_part for a finite timestamp.
func Part(unit Unit, timestamp int64, zone *Zone) float64 {
	switch unit {
	case Epoch:
		if timestamp < Infinity+UnixEpoch {
			return float64(timestamp-UnixEpoch) / 1e6
		}
		return (float64(timestamp) - float64(UnixEpoch)) / 1e6
	case JulianDay:
		date, clock := split(timestamp + zone.Offset(timestamp))
		return float64(date+julianDay2000) + Seconds.asFloat(clock)/float64(Day/Second)
	}
	return unit.asFloat(field(unit, timestamp, zone))
}

// calendarSeconds is the length of all but Micros, with 365.25 days to a year.
func (iv Interval) calendarSeconds() (years, months, days int64) {
	const day = Day / Second
	return int64(iv.Months/12) * (365*day + day/4), int64(iv.Months%12) * daysPerMonth * day, int64(iv.Days) * day
}

// Extract is EXTRACT, for a unit of which OfInterval is true.
func (iv Interval) Extract(unit Unit) (decimal.Decimal, error) {
	if unit != Epoch {
		return unit.asDecimal(iv.field(unit)), nil
	}
	years, months, days := iv.calendarSeconds()
	return decimal.New(iv.Micros, 6).Add(decimal.FromInt(years + months + days))
}

// Part is date_part, for a unit of which OfInterval is true.
func (iv Interval) Part(unit Unit) float64 {
	if unit != Epoch {
		return unit.asFloat(iv.field(unit))
	}
	years, months, days := iv.calendarSeconds()
	return float64(iv.Micros)/1e6 + float64(years) + float64(months) + float64(days)
}

package datetime

import (
	"strconv"

	"aurora-sql/internal/base/sqlerr"
)

// fields is a timestamp or an interval, taken apart for formatting.
type fields struct {
	date, clock      int64
	year, month, day int64
	offset           int64
	abbrev           string
	interval         bool
}

// AppendTimestamp formats a finite timestamp without time zone.
func (p *Pattern) AppendTimestamp(dst []byte, timestamp int64) []byte {
	return p.appendLocal(dst, timestamp, "", 0)
}

// AppendTimestamptz formats a finite instant in a zone.
func (p *Pattern) AppendTimestamptz(dst []byte, instant int64, zone *Zone) []byte {
	abbrev, offset := zone.at(instant)
	return p.appendLocal(dst, instant+offset, abbrev, offset)
}

func (p *Pattern) appendLocal(dst []byte, local int64, abbrev string, offset int64) []byte {
	last := &p.last
	if local < last.start || local >= last.end || offset != last.offset || abbrev != last.abbrev {
		f := fields{abbrev: abbrev, offset: offset}
		f.date, f.clock = split(local)
		f.year, f.month, f.day = civil(f.date)
		last.text, last.offset, last.abbrev = p.append(last.text[:0], &f), offset, abbrev
		last.start = local - f.clock%p.grain
		last.end = last.start + p.grain
	}
	return append(dst, last.text...)
}

// AppendInterval formats an interval, which has no place in the calendar.
func (p *Pattern) AppendInterval(dst []byte, iv Interval) ([]byte, error) {
	for i := range p.steps {
		switch s := &p.steps[i]; s.item {
		case eraItem, monthNameItem, dayNameItem, zoneNameItem, offsetItem, offsetHourItem, offsetMinuteItem, weekdayItem, isoWeekdayItem:
			return nil, sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("An interval has no place in the calendar.")
		case romanMonthItem, quarterItem, julianItem, isoYearItem, isoWeekItem, isoDayOfYearItem:
			return nil, sqlerr.Unsupported(`formatting field "%s" for an interval`, s.name)
		}
	}
	f := fields{clock: iv.Micros, year: iv.field(Years), month: iv.field(Months), day: int64(iv.Days), interval: true}
	return p.append(dst, &f), nil
}

func (p *Pattern) append(dst []byte, f *fields) []byte {
	for i := range p.steps {
		switch s := &p.steps[i]; {
		case s.item <= separatorItem && len(s.name) == 1:
			dst = append(dst, s.name[0])
		case s.item >= offsetMinuteItem:
			dst = s.appendNumber(dst, f)
		default:
			dst = s.appendText(dst, f)
		}
	}
	return dst
}

func (s *step) appendText(dst []byte, f *fields) []byte {
	var word int64
	switch s.item {
	case literalItem:
		return append(dst, s.name...)
	case exactItem:
		return dst
	case zoneNameItem:
		for _, c := range []byte(f.abbrev) {
			if s.name == "tz" && isLetter(c) {
				c |= 0x20
			}
			dst = append(dst, c)
		}
		return dst
	case offsetHourItem, offsetItem:
		return s.appendOffset(dst, f.offset)
	case meridiemItem:
		word = max(f.clock%Day/(12*Hour), 0)
	case eraItem:
		if f.year <= 0 {
			word = 1
		}
	case dayNameItem:
		word = weekday(f.date)
	default:
		word = f.month - 1
	}
	dst = append(dst, s.words[word]...)
	for n := len(s.words[word]); n < s.width && !s.unpadded; n++ {
		dst = append(dst, ' ')
	}
	return dst
}

func (s *step) appendOffset(dst []byte, offset int64) []byte {
	width := 2
	if s.unpadded && s.item == offsetItem {
		width = 0
	}
	dst = appendPadded(append(dst, signOf(offset)), abs(offset)/Hour, width)
	if s.item == offsetItem && offset%Hour != 0 {
		dst = appendPadded(append(dst, ':'), abs(offset)%Hour/Minute, 2)
	}
	return dst
}

func (s *step) appendNumber(dst []byte, f *fields) []byte {
	n, width := s.number(f), s.width
	switch {
	case s.item == commaYearItem:
		dst = append(strconv.AppendInt(dst, n/1000, 10), ',')
		n, width = n%1000, 3
	case s.item == fractionItem || s.item == offsetMinuteItem:
	case s.unpadded:
		width = 0
	case s.signIsExtra(f, n):
		width++
	}
	dst = appendPadded(dst, n, width)
	if s.ordinal == "" || s.item == offsetMinuteItem {
		return dst
	}
	suffixes, last := "thstndrd", abs(n)%10
	if s.ordinal == "TH" {
		suffixes = "THSTNDRD"
	}
	if last > 3 || abs(n)%100/10 == 1 {
		last = 0
	}
	return append(dst, suffixes[2*last:2*last+2]...)
}

// signIsExtra reports whether a field is negative, and makes room for the sign. Only some do.
func (s *step) signIsExtra(f *fields, n int64) bool {
	switch s.item {
	case hour12Item:
		return f.clock <= -Hour
	case yearItem:
		return f.interval && f.year < 0 && s.width > 1
	case hour24Item, minuteItem, secondItem, monthItem, centuryItem:
		return n < 0
	}
	return false
}

// appendPadded counts the sign in the width.
func appendPadded(dst []byte, n int64, width int) []byte {
	switch {
	case width == 2 && 0 <= n && n < 100:
		return appendPair(dst, uint64(n))
	case width == 4 && 0 <= n && n < 10000:
		return appendPair(appendPair(dst, uint64(n)/100), uint64(n)%100)
	case n < 0:
		dst, n, width = append(dst, '-'), -n, width-1
	}
	for ; width > 1 && n < powersOfTen[width-1]; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}

func (s *step) number(f *fields) int64 {
	switch s.item {
	case yearItem, commaYearItem:
		return s.shownYear(f, f.year)
	case monthItem:
		return f.month
	case dayItem:
		return f.day
	case hour24Item:
		return f.clock / Hour
	case hour12Item:
		if hour := f.clock / Hour % 12; hour != 0 {
			return hour
		}
		return 12
	case minuteItem:
		return f.clock % Hour / Minute
	case secondItem:
		return f.clock % Minute / Second
	case fractionItem:
		return f.clock % Second / powersOfTen[maxPrecision-s.width]
	case secondOfDayItem:
		return f.clock / Second
	case offsetMinuteItem:
		return abs(f.offset) % Hour / Minute
	}
	return s.calendarNumber(f)
}

func (s *step) calendarNumber(f *fields) int64 {
	switch s.item {
	case centuryItem:
		if f.interval {
			return f.year / 100
		}
		return ordinal(f.year, 100)
	case dayOfYearItem:
		return f.dayOfYear()
	case weekItem:
		return (f.dayOfYear()-1)/7 + 1
	case weekOfMonthItem:
		return (f.day-1)/7 + 1
	case weekdayItem:
		return weekday(f.date) + 1
	case quarterItem:
		return (f.month + 2) / 3
	case isoYearItem:
		return s.shownYear(f, isoYear(f.date))
	case isoWeekItem:
		return isoWeek(f.date)
	case isoDayOfYearItem:
		return f.date - isoYearStart(isoYear(f.date)) + 1
	case isoWeekdayItem:
		return isoWeekday(f.date)
	}
	return f.date + julianDay2000
}

func (f *fields) dayOfYear() int64 {
	if f.interval {
		return (f.year*12+f.month)*daysPerMonth + f.day
	}
	return dayOfYear(f.date)
}

// shownYear leaves the era to its own keyword, and keeps only the last digits for YYY, YY and Y.
func (s *step) shownYear(f *fields, year int64) int64 {
	if !f.interval {
		year = abs(signedYear(year))
	}
	if 1 <= s.width && s.width <= 3 {
		return year % powersOfTen[s.width]
	}
	return year
}

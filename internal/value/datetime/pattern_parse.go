package datetime

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

// ParseDate is to_date.
func (p *Pattern) ParseDate(text []byte) (int64, error) {
	m, _, err := p.read(text, nil)
	if err == nil && !dateInRange(m.date) {
		err = outOfRange("date", text)
	}
	return m.date, err
}

// ParseTimestamptz is to_timestamp.
func (p *Pattern) ParseTimestamptz(text []byte, zone *Zone) (int64, error) {
	m, precision, err := p.read(text, zone)
	if err != nil {
		return 0, err
	}
	instant, err := instantOf(m.date, m.clock, m.zone)
	return RoundTimestamp(instant, precision), err
}

// patternReader collects the values of a template's items. As in PostgreSQL, 0 means that none was given.
type patternReader struct {
	text   string
	pos    int
	exact  bool
	slack  int // how many more spaces were skipped than the template has
	values [isoWeekdayItem + 1]int64

	precision           int32
	offsetSign          int64
	twelveHour          bool
	gregorian, isoWeeks bool
}

func (p *Pattern) read(text []byte, zone *Zone) (m moment, precision int32, err error) {
	r := patternReader{text: string(text), precision: -1}
	for i := 0; i < len(p.steps) && r.pos < len(text); i++ {
		s := &p.steps[i]
		if s.item > exactItem || i == 0 && s.item != exactItem {
			r.skipSpaces()
		}
		if s.item <= separatorItem {
			r.skipLiteral(s)
			continue
		}
		if err := r.readItem(s, p.endsNumber(i)); err != nil {
			return m, 0, err
		}
		r.slack = 0
		r.skipSpaces()
	}
	if m, err = r.moment(zone); err != nil {
		return m, 0, explain(err, "timestamp", text)
	}
	return m, r.precision, nil
}

// endsNumber reports whether what follows a step shows where its digits end. If not, their count is fixed.
func (p *Pattern) endsNumber(i int) bool {
	if p.steps[i].unpadded || p.steps[i].ordinal != "" || i+1 == len(p.steps) {
		return true
	}
	next := &p.steps[i+1]
	return next.item < offsetMinuteItem && !isDigit(next.name[0])
}

func (r *patternReader) skipSpaces() {
	if !r.exact {
		end := skip(r.text, r.pos, spaces)
		r.pos, r.slack = end, r.slack+end-r.pos
	}
}

func (r *patternReader) skipCharacter() {
	_, size := utf8.DecodeRuneInString(r.text[r.pos:])
	r.pos += size
}

func (r *patternReader) skipLiteral(s *step) {
	switch {
	case r.exact:
		r.skipCharacter()
	case s.item == separatorItem && isSeparator(peek(r.text, r.pos)):
		r.pos++
	case s.item == separatorItem, r.slack > 0:
		r.slack--
	default:
		r.skipCharacter()
	}
}

func badFormat(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, format, args...)
}

func (r *patternReader) readItem(s *step, openEnded bool) error {
	switch s.item {
	case exactItem:
		r.exact = true
		return nil
	case zoneNameItem, offsetItem:
		return sqlerr.New(sqlerr.FeatureNotSupported, `formatting field "%s" is only supported in to_char`, s.name)
	case centuryItem, commaYearItem:
		return sqlerr.Unsupported(`formatting field "%s" outside to_char`, s.name)
	case offsetHourItem:
		r.readOffsetSign()
	case offsetMinuteItem:
		r.offsetSign = cmp.Or(r.offsetSign, 1)
	case meridiemItem, hour12Item:
		r.twelveHour = true
	case yearItem, monthItem, monthNameItem, romanMonthItem, dayItem, dayOfYearItem, weekdayItem, weekItem, weekOfMonthItem:
		r.gregorian = true
	case isoYearItem, isoWeekItem, isoDayOfYearItem, isoWeekdayItem:
		r.isoWeeks = true
	}
	if r.gregorian && r.isoWeeks {
		return badFormat("invalid combination of date conventions")
	}
	if s.words != nil {
		return r.readWord(s)
	}
	return r.readNumber(s, openEnded)
}

func (r *patternReader) readOffsetSign() {
	c := peek(r.text, r.pos)
	if c == '+' || c == '-' || c == ' ' {
		r.pos++
	} else if r.slack > 0 && r.pos > 0 { // the sign may have been taken for a separator
		c = r.text[r.pos-1]
	}
	if r.offsetSign = 1; c == '-' {
		r.offsetSign = -1
	}
}

func (r *patternReader) readWord(s *step) error {
	rest, found, length := r.text[r.pos:], 0, 0
	for i, word := range s.words {
		if length < len(word) && len(word) <= len(rest) && strings.EqualFold(rest[:len(word)], word) {
			found, length = i, len(word)
		}
	}
	if length == 0 {
		word, _, _ := strings.Cut(rest, " ")
		return badFormat(`invalid value "%s" for "%s"`, strings.Clone(word), s.name)
	}
	r.pos += length
	switch s.item {
	case monthNameItem, romanMonthItem:
		return r.set(s, monthItem, int64(found)+1)
	case dayNameItem:
		return r.set(s, isoWeekdayItem, int64(found+6)%7+1)
	}
	return r.set(s, s.item, int64(found))
}

func (r *patternReader) readNumber(s *step, openEnded bool) error {
	start, width := r.pos, cmp.Or(s.width, len(s.name))
	r.pos = skip(r.text, r.pos, spaces)
	source := r.text[r.pos:]
	if !openEnded {
		if len(source) < width {
			return badFormat(`source string too short for "%s" formatting field`, s.name)
		}
		source = source[:width]
	}
	n, rest, err := leadingInt32(source)
	if err != nil {
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, s.name)
	}
	if rest == source || !openEnded && rest != "" {
		return badFormat(`invalid value "%s" for "%s"`, strings.ToValidUTF8(strings.Clone(source[:min(width, len(source))]), ""), s.name)
	}
	r.pos += len(source) - len(rest)
	length := r.pos - start
	if s.ordinal != "" {
		r.skipCharacter()
		r.skipCharacter()
	}
	return r.setNumber(s, n, length)
}

func (r *patternReader) setNumber(s *step, n int64, length int) error {
	switch s.item {
	case yearItem, isoYearItem:
		switch {
		case s.width == 4 || length >= 4:
		case n < 0:
			n += 2000
		case n < 100:
			n = nearestYear(n, 100)
		default:
			n = nearestYear(n, 1000)
		}
		return r.set(s, yearItem, n)
	case fractionItem:
		switch s.name[0] | 0x20 {
		case 'f':
			r.precision = int32(s.width)
		case 'm':
			length = min(length, s.width)
		}
		n *= powersOfTen[max(maxPrecision-length, 0)]
	case hour12Item:
		return r.set(s, hour24Item, n)
	case isoDayOfYearItem:
		return r.set(s, dayOfYearItem, n)
	case quarterItem:
		return nil
	}
	return r.set(s, s.item, n)
}

func (r *patternReader) set(s *step, target item, n int64) error {
	if old := r.values[target]; old != 0 && old != n {
		return badFormat(`conflicting values for "%s" field in formatting string`, s.name)
	}
	r.values[target] = n
	return nil
}

func (r *patternReader) moment(zone *Zone) (m moment, err error) {
	if m.clock, err = r.clock(); err != nil {
		return m, err
	}
	if m.date, err = r.date(); err != nil {
		return m, err
	}
	if m.zone = zone; r.offsetSign != 0 {
		hours, minutes := r.values[offsetHourItem], r.values[offsetMinuteItem]
		if min(hours, minutes) < 0 || hours > maxOffsetHours || minutes > 59 {
			return m, errDisplacement
		}
		m.zone = &Zone{offset: r.offsetSign * (hours*Hour + minutes*Minute)}
	}
	return m, nil
}

func (r *patternReader) clock() (int64, error) {
	v := &r.values
	seconds := v[secondOfDayItem]
	hour, minute, second := cmp.Or(v[hour24Item], seconds/3600), cmp.Or(v[minuteItem], seconds/60%60), cmp.Or(v[secondItem], seconds%60)
	if r.twelveHour {
		if hour < 1 || hour > 12 {
			return 0, badFormat(`hour "%d" is invalid for the 12-hour clock`, hour)
		}
		hour = hour%12 + 12*v[meridiemItem]
	}
	if min(hour, minute, second, v[fractionItem]) < 0 || hour > 23 || minute > 59 || second > 59 || v[fractionItem] >= Second {
		return 0, errField
	}
	return hour*Hour + minute*Minute + second*Second + v[fractionItem], nil
}

func (r *patternReader) date() (int64, error) {
	v := &r.values
	year, month, day, ordinalDay := v[yearItem], int64(1), int64(1), v[dayOfYearItem]
	if v[eraItem] != 0 {
		year = -year
	}
	if year < 0 {
		year++
	}
	if v[julianItem] != 0 {
		year, month, day = civil(v[julianItem] - julianDay2000)
	}
	if v[isoWeekItem] != 0 {
		if v[isoWeekdayItem] < 0 || v[isoWeekdayItem] > 7 {
			return 0, errField
		}
		year, month, day = civil(isoYearStart(year) + (v[isoWeekItem]-1)*7 + cmp.Or(v[isoWeekdayItem], 1) - 1)
	}
	if v[weekItem] != 0 {
		ordinalDay = v[weekItem]*7 - 6
	}
	month, day = cmp.Or(v[monthItem], month), cmp.Or(v[dayItem], day)
	if v[weekOfMonthItem] != 0 {
		day = v[weekOfMonthItem]*7 - 6
	}
	switch {
	case ordinalDay == 0 || month > 1 && day > 1:
	case year == 0 && v[eraItem] == 0:
		return 0, badFormat("cannot calculate day of year without year information")
	case r.isoWeeks:
		year, month, day = civil(isoYearStart(year) + ordinalDay - 1)
	default:
		ordinalYear, ordinalMonth, ordinalDay := civil(dateOf(year, 1, ordinalDay))
		if ordinalYear != year {
			return 0, errField
		}
		if month <= 1 {
			month = ordinalMonth
		}
		if day <= 1 {
			day = ordinalDay
		}
	}
	if !isDay(year, month, day) {
		return 0, errField
	}
	return dateOf(year, month, day), nil
}

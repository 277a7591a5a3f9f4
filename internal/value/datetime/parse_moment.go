package datetime

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

var (
	monthNames = []string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
	dayNames   = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}

	monthWords = byWord(map[int64]string{
		1: "jan january", 2: "feb february", 3: "mar march", 4: "apr april", 5: "may", 6: "jun june", 7: "jul july",
		8: "aug august", 9: "sep sept september", 10: "oct october", 11: "nov november", 12: "dec december",
	})
	dayWords = strings.Fields(`sun sunday mon monday tue tues tuesday wed weds wednesday thu thur thurs thursday
		fri friday sat saturday`)
	otherWords = strings.Fields(`ad allballs am at bc d dow doy dst epoch h infinity isodow isoyear j jd julian m mm now
		on pm s t today tomorrow y yesterday`)
	relativeDays = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}
)

// isKeyword is true of the words that a digit may follow directly, as in 1mar2026 or 1h30m.
func isKeyword(word string) bool {
	return monthWords[word] != 0 || slices.Contains(otherWords, word) || slices.Contains(dayWords, word)
}

// parts is a set of the things that a text can give, each only once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	dayOfYearPart
	clockPart
	zonePart
	weekdayPart
	meridiemPart
	eraPart
	specialPart

	dateParts = yearPart | monthPart | dayPart
)

// momentReader gives meaning to tokens from left to right. What a bare number means depends on its
// length and on the parts that have come before it.
type momentReader struct {
	moment
	now      int64
	seen     parts
	repeated bool

	year, month, day, dayOfYear int64
	hour, minute, micros        int64

	namedMonth, shortYear, exactYear bool
	bc, pm, epoch                    bool
	label                            byte // 't' or 'j' if the last token announced a time or a Julian day
}

func readMoment(text string, zone *Zone, now int64) (moment, error) {
	var buffer [maxTokens]token
	tokens, err := tokenize(buffer[:0], text)
	if err != nil {
		return moment{}, err
	}
	r := momentReader{moment: moment{zone: zone}, now: now}
	for _, t := range tokens {
		if err := r.read(t); err != nil {
			return moment{}, err
		}
		if r.repeated {
			return moment{}, errSyntax
		}
	}
	err = r.finish()
	return r.moment, err
}

func (r *momentReader) mark(p parts) {
	r.repeated = r.repeated || r.seen&p != 0
	r.seen |= p
}

func (r *momentReader) has(p parts) bool { return r.seen&p == p }

func (r *momentReader) read(t token) error {
	label := r.label
	r.label = 0
	switch {
	case label == 'j' && t.kind == numberToken:
		return r.readJulianDay(t.text)
	case label == 'j' && t.kind == dateToken && strings.Contains(t.text, "-"):
		minus := strings.IndexByte(t.text, '-')
		return cmp.Or(r.readJulianDay(t.text[:minus]), r.readOffset(t.text[minus:]))
	case label == 'j', label == 't' && (t.kind == wordToken || t.kind == signedToken):
		return errSyntax
	case label == 't' && t.kind == numberToken:
		return r.readPacked(t.text)
	}
	switch t.kind {
	case clockToken:
		return r.readTime(t.text)
	case signedToken:
		return r.readOffset(t.text)
	case wordToken:
		return r.readWord(t.text)
	case dateToken:
		if r.has(monthPart | dayPart) {
			return r.readAfterDate(t.text)
		}
		return r.readDate(t.text)
	}
	point := strings.IndexByte(t.text, '.')
	switch {
	case point >= 0 && r.seen&dateParts == 0:
		return r.readDate(t.text)
	case point > 2, len(t.text) >= 6 && (r.seen&dateParts == 0 || !r.has(clockPart)):
		return r.readPacked(t.text)
	}
	return r.readNumber(t.text, r.namedMonth)
}

func (r *momentReader) readTime(s string) (err error) {
	if r.hour, r.minute, r.micros, err = readClock(s, false); err != nil {
		return err
	}
	if !isClock(r.hour, r.minute, r.micros) {
		return errField
	}
	r.mark(clockPart)
	return nil
}

func (r *momentReader) readOffset(s string) error {
	var fields [3]int64
	count, rest := 0, s
	for ; count == 0 || count < len(fields) && peek(rest, 0) == ':'; count++ {
		var err error
		if fields[count], rest, err = leadingInt32(rest[1:]); err != nil {
			return errDisplacement
		}
	}
	if count == 1 && rest == "" && len(s) > len("+05") {
		fields[0], fields[1] = fields[0]/100, fields[0]%100
	}
	if slices.Min(fields[:]) < 0 || fields[0] > maxOffsetHours || fields[1] > 59 || fields[2] > 59 {
		return errDisplacement
	}
	if rest != "" {
		return errSyntax
	}
	offset := fields[0]*Hour + fields[1]*Minute + fields[2]*Second
	if s[0] == '-' {
		offset = -offset
	}
	r.zone = &Zone{offset: offset}
	r.mark(zonePart)
	return nil
}

// readAfterDate reads a token that looks like a date where one has been given: a zone's name, or a
// packed time with an offset, such as 103000-05.
func (r *momentReader) readAfterDate(s string) error {
	if !isDigit(s[0]) {
		zone, ok := namedZone(s)
		if !ok {
			return unknownZone(s)
		}
		r.zone = zone
		r.mark(zonePart)
		return nil
	}
	minus := strings.IndexByte(s, '-')
	if minus < 0 || r.has(clockPart) {
		return errSyntax
	}
	if err := r.readOffset(s[minus:]); err != nil {
		return err
	}
	return r.readPacked(s[:minus])
}

// readDate reads a whole date with separators. A month's name is taken first, as it settles the order of the rest.
func (r *momentReader) readDate(s string) error {
	var buffer [4]string
	numbers, namedMonth := buffer[:0], false
	for s != "" {
		start := strings.IndexAny(s, digits+letters)
		if start < 0 {
			return errSyntax
		}
		end := max(skip(s, start, digits), skip(s, start, letters))
		switch field := s[start:end]; {
		case isDigit(field[0]):
			numbers = append(numbers, field)
		case monthWords[field] != 0:
			r.month, namedMonth = monthWords[field], true
			r.mark(monthPart)
		default:
			return errSyntax
		}
		s = s[min(end+1, len(s)):]
	}
	for _, number := range numbers {
		if err := r.readNumber(number, namedMonth); err != nil {
			return err
		}
	}
	if r.seen&^(dayOfYearPart|zonePart) != dateParts {
		return errSyntax
	}
	return nil
}

// readPacked reads digits that are run together: 20260301, 260301, 103000.5 or 1030.
func (r *momentReader) readPacked(s string) (err error) {
	number := func(s string) int64 {
		n, _, _ := leadingInt(s)
		return n
	}
	point := strings.IndexByte(s, '.')
	if point < 0 && len(s) >= 6 && !r.has(dateParts) {
		years := len(s) - len("0301")
		r.year, _, err = leadingInt32(s[:years])
		r.month, r.day, r.shortYear = number(s[years:years+2]), number(s[years+2:]), years == 2
		r.mark(dateParts)
		return err
	}
	if point >= 0 {
		if r.micros, err = fractionMicros(s[point:]); err != nil {
			return err
		}
		s = s[:point]
	}
	if r.has(clockPart) || len(s) != 4 && len(s) != 6 {
		return errSyntax
	}
	r.hour, r.minute = number(s[:2]), number(s[2:4])
	r.micros += number(s[4:]) * Second
	r.mark(clockPart)
	return nil
}

func (r *momentReader) readNumber(s string, namedMonth bool) error {
	n, rest, err := leadingInt32(s)
	if err != nil {
		return err
	}
	known := r.seen & dateParts
	switch long := len(s) >= 3; {
	case known == dateParts:
		return r.readPacked(s)
	case rest != "":
		return errSyntax
	case known == yearPart && len(s) == 3 && 1 <= n && n <= 366:
		r.dayOfYear = n
		r.mark(dayOfYearPart | monthPart | dayPart)
	case known == 0 && long, known == monthPart && namedMonth && long, known == monthPart|dayPart:
		r.year, r.shortYear = n, !long
		r.mark(yearPart)
	case known&monthPart == 0:
		r.month = n
		r.mark(monthPart)
	default:
		r.day = n
		r.mark(dayPart)
	}
	return nil
}

func (r *momentReader) readJulianDay(s string) error {
	day, rest, err := leadingInt32(s)
	if err != nil {
		return err
	}
	r.setDate(day - julianDay2000)
	if rest != "" {
		var part float64
		part, err = fraction(rest)
		r.setClock(int64(part * float64(Day)))
	}
	return err
}

func (r *momentReader) setDate(date int64) {
	r.year, r.month, r.day = civil(date)
	r.exactYear = true
	r.mark(dateParts)
}

func (r *momentReader) setClock(clock int64) {
	r.hour, r.minute, r.micros = clock/Hour, clock%Hour/Minute, clock%Minute
	r.mark(clockPart)
}

func (r *momentReader) readWord(word string) error {
	switch word {
	case "at", "on":
	case "am", "pm":
		r.pm = word == "pm"
		r.mark(meridiemPart)
	case "ad", "bc":
		r.bc = word == "bc"
		r.mark(eraPart)
	case "t":
		r.label, r.repeated = 't', !r.has(dateParts)
	case "j", "jd", "julian":
		r.label = 'j'
	case "y":
		return sqlerr.Unsupported("a date with labelled fields, such as Y2026M03D01")
	case "epoch":
		r.epoch = true
		r.mark(specialPart)
	case "infinity":
		r.infinite = Infinity
		r.mark(specialPart)
	case "-infinity":
		r.infinite = NegInfinity
		r.mark(specialPart)
	case "allballs":
		r.zone = nil
		r.mark(clockPart | zonePart)
		r.repeated = r.repeated || r.has(specialPart)
	case "now", "today", "tomorrow", "yesterday":
		return r.readRelative(word)
	default:
		return r.readName(word)
	}
	return nil
}

func (r *momentReader) readRelative(word string) error {
	if r.now == NoClock {
		return sqlerr.Unsupported(`the date/time value "%s" in this place`, word).WithHint("Use now() or current_date.")
	}
	offset := r.zone.Offset(r.now)
	date, clock := split(r.now + offset)
	r.setDate(date + relativeDays[word])
	if word == "now" {
		r.setClock(clock)
		r.zone = &Zone{offset: offset}
		r.mark(zonePart)
	}
	return nil
}

// readName reads the name of a month, a weekday or a zone.
func (r *momentReader) readName(word string) error {
	if month := monthWords[word]; month != 0 {
		// In "1 March", the number was taken for the month.
		if r.seen&(monthPart|dayPart) == monthPart && !r.namedMonth && 1 <= r.month && r.month <= 31 {
			r.day = r.month
			r.mark(dayPart)
		} else {
			r.mark(monthPart)
		}
		r.month, r.namedMonth = month, true
		return nil
	}
	if slices.Contains(dayWords, word) {
		r.mark(weekdayPart)
		return nil
	}
	zone, err := LookupZone(word)
	if err != nil {
		return errSyntax
	}
	r.zone = zone
	r.mark(zonePart)
	return nil
}

func (r *momentReader) finish() error {
	if err := r.settleDate(); err != nil {
		return err
	}
	if r.has(meridiemPart) {
		if r.hour > 12 {
			return errField
		}
		if r.hour %= 12; r.pm {
			r.hour += 12
		}
	}
	switch {
	case r.label != 0, r.has(specialPart) && r.exactYear, !r.has(specialPart) && !r.has(dateParts):
		return errSyntax
	case r.epoch:
		r.date, r.zone = UnixEpoch/Day, nil
	default:
		r.date, r.clock = dateOf(r.year, r.month, r.day), r.hour*Hour+r.minute*Minute+r.micros
	}
	return nil
}

func (r *momentReader) settleDate() error {
	switch {
	case !r.has(yearPart) || r.exactYear:
	case r.shortYear && !r.bc:
		r.year = nearestYear(r.year, 100)
	case r.year <= 0:
		return errField
	case r.bc:
		r.year = 1 - r.year
	}
	if r.has(dayOfYearPart) {
		r.year, r.month, r.day = civil(dateOf(r.year, 1, r.dayOfYear))
	}
	switch {
	case r.has(monthPart) && (r.month < 1 || r.month > 12), r.has(dayPart) && (r.day < 1 || r.day > 31):
		return errMonthOrDay
	case r.has(dateParts) && !isDay(r.year, r.month, r.day):
		return errField
	}
	return nil
}

// nearestYear completes the last two or three digits of a year to the one nearest to 2020.
func nearestYear(ending, period int64) int64 {
	first := 2020 - period/2
	return first + floorMod(ending-first, period)
}

package load

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"aurora-sql/internal/value/datetime"
)

// The orders of a date whose year is unclear. The first two are also indexes, and the rest are never guessed.
const (
	dayFirst   = iota
	monthFirst // unless the date has dots, which hardly anybody writes so
	yearFirst
	monthAlwaysFirst
)

var dateOrders = map[string]int{"dmy": dayFirst, "mdy": monthAlwaysFirst, "ymd": yearFirst}

var (
	yearLeads   = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b\.?|^(\d{4})-(\d\d)-(\d\d)T`)
	yearUnclear = regexp.MustCompile(`^(?:(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)|(\d\d?)\. ?(\d\d?)\. ?(\d{4})|(\d\d)\.(\d\d)\.(\d\d))(?:$|,? +|T)`)
	monthNamed  = regexp.MustCompile(`(?i)^([a-z]{3,9},? )?(\d\d?[-/ .]+[a-z]{3,9}[-/ .,]+\d\d|[a-z]{3,9}\.? +\d\d?(st|nd|rd|th)?\b.*\d{4})`)
	namedInside = regexp.MustCompile(`^\d\d[-/ .][A-Za-z]{3,9}[-/ .]\d\d\b`)
	compact     = regexp.MustCompile(`^\d{8}T\d{4}`)
	ordinal     = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	logClock    = regexp.MustCompile(`^(\d\d/\w{3}/\d{4}):`)
	commaInTime = regexp.MustCompile(`(:\d\d:\d\d),(\d)`)
	fromUTC     = regexp.MustCompile(`(?i)([\d ])(?:GMT|UTC) ?([+-]\d)`)
	zoneRemark  = regexp.MustCompile(`(:\d\d(?:\.\d+)? *(?:[+-]\d\d:?\d\d|Z)) *(?:\(.*\)|\[.*\]|[A-Z]{3,5})$`)
)

// plainOffset writes GMT+2 as +2, since to PostgreSQL it is two hours west. It drops a zone's name after its offset.
func plainOffset(text string) string {
	if strings.ContainsAny(text, "GUgu") {
		text = fromUTC.ReplaceAllString(text, "$1 $2")
	}
	if !strings.HasSuffix(text, "Z") && strings.TrimRight(text, "0123456789") == text {
		text = zoneRemark.ReplaceAllString(text, "$1")
	}
	return text
}

// normalizeDate rewrites a date, with any time after it, in a form that PostgreSQL can read in only one way. It accepts
// less than PostgreSQL does, to which 1.2.3 and "epoch" are dates.
func normalizeDate(text string, order int) (string, bool) {
	if text = plainOffset(text); len(text) >= 10 && text[4] == '-' && text[7] == '-' && isDigits(text[:4]) && !strings.Contains(text, ",") {
		return text, true
	}
	text = commaInTime.ReplaceAllString(plainForm(text), "$1.$2")
	parts := func(match []string) []string {
		return slices.DeleteFunc(match[1:], func(part string) bool { return part == "" })
	}
	iso := func(year, month, day, rest string) string {
		return strings.TrimSpace(fmt.Sprintf("%s-%02s-%02s %s", withCentury(year), month, day, strings.TrimPrefix(rest, ",")))
	}
	if match := yearLeads.FindStringSubmatch(text); match != nil {
		rest, p := text[len(match[0]):], parts(match)
		return iso(p[0], p[1], p[2], rest), true
	}
	if match := yearUnclear.FindStringSubmatch(text); match != nil {
		dotted := match[1] == ""
		switch rest, p := text[len(match[0]):], parts(match); {
		case order == yearFirst:
			return iso(p[0], p[1], p[2], rest), len(p[0]) == 2 && len(p[2]) == 2
		case order == dayFirst, order == monthFirst && dotted:
			return iso(p[2], p[1], p[0], rest), true
		default:
			return iso(p[2], p[0], p[1], rest), true
		}
	}
	if order == yearFirst && namedInside.MatchString(text) {
		return withCentury(text[:2]) + text[2:], true
	}
	return logClock.ReplaceAllString(ordinal.ReplaceAllString(text, "$1"), "$1 "), monthNamed.MatchString(text) || compact.MatchString(text)
}

func withCentury(year string) string {
	switch {
	case len(year) != 2:
		return year
	case year < "70":
		return "20" + year
	}
	return "19" + year
}

// readTime gives the instant that some text stands for.
func readTime(text string, order int, zone *datetime.Zone) (normalized string, instant int64, ok bool) {
	if normalized, ok = normalizeDate(text, order); !ok {
		return "", 0, false
	}
	normalized, _ = withOffset(normalized, zone) // it is a time even if its zone is unclear, which is reported when it is converted
	instant, err := datetime.ParseTimestamptz([]byte(normalized), zone)
	return normalized, instant, err == nil
}

func hasClock(normalized string) bool {
	return strings.Contains(normalized, ":") || compact.MatchString(normalized)
}

// epoch is a way to count time in a number.
type epoch struct {
	name      string
	micros    *big.Rat // in one unit
	origin    int64
	low, high float64 // the numbers by which it is recognized: the years 1973 to 2200
}

const (
	earliestSecond = 1e8
	latestSecond   = 7.3e9
)

var epochs = []epoch{
	// Dates written as digits, to the day, hour, minute or second. Some are as large as a count of seconds, so their
	// digits must also fit the calendar.
	{"digits", nil, 0, 19000101, 22000101},
	{"digits", nil, 0, 19000101e2, 22000101e2},
	{"digits", nil, 0, 19000101e4, 22000101e4},
	{"digits", nil, 0, 19000101e6, 22000101e6},
	{"seconds", big.NewRat(1e6, 1), datetime.UnixEpoch, earliestSecond, latestSecond},
	{"milliseconds", big.NewRat(1e3, 1), datetime.UnixEpoch, earliestSecond * 1e3, latestSecond * 1e3},
	{"microseconds", big.NewRat(1, 1), datetime.UnixEpoch, earliestSecond * 1e6, latestSecond * 1e6},
	{"nanoseconds", big.NewRat(1, 1e3), datetime.UnixEpoch, earliestSecond * 1e9, latestSecond * 1e9},
	// Days since the end of 1899, on the local clock. They are too much like other numbers to be guessed.
	{"spreadsheet", big.NewRat(datetime.Day, 1), datetime.UnixEpoch - 25569*datetime.Day, 1, 0},
}

func findEpoch(matches func(epoch) bool) *epoch {
	if i := slices.IndexFunc(epochs, matches); i >= 0 {
		return &epochs[i]
	}
	return nil
}

// format writes a number as the time that it counts.
func (e *epoch) format(number string) (string, bool) {
	if e.micros == nil {
		return normalizeStamp(number)
	}
	count, ok := new(big.Rat).SetString(number)
	if !ok {
		return "", false
	}
	micros, ok := new(big.Int).SetString(count.Mul(count, e.micros).FloatString(0), 10)
	if !ok || micros.BitLen() > 60 {
		return "", false
	}
	instant := e.origin + micros.Int64()
	if e.name == "spreadsheet" { // whose days have too few digits for microseconds
		return string(datetime.AppendTimestamp(nil, datetime.RoundTimestamp(instant, 3))), true
	}
	return string(datetime.AppendTimestamptz(nil, instant, utc)), true
}

// normalizeStamp takes a number such as 20240131, with any of the hour, minute and second after it.
func normalizeStamp(number string) (string, bool) {
	const day, full = len("20240131"), len("20240131235959")
	digits := wholeNumber(number)
	if len(digits) < day || len(digits) > full || len(digits)%2 != 0 || !isDigits(digits) {
		return "", false
	}
	return digits[:day] + "T" + digits[day:] + strings.Repeat("0", full-len(digits)), true
}

var utc = datetime.FixedZone(0)

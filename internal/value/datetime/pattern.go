package datetime

import (
	"strings"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

// Pattern is a compiled template of to_char, to_timestamp or to_date, such as YYYY-MM-DD. It
// is not safe for concurrent use.
type Pattern struct {
	steps []step
	grain int64 // the smallest length of time that it shows

	// last is the latest text, and the local times that give it. Rows come nearly in order of
	// time, so most repeat the one before.
	last struct {
		text       []byte
		start, end int64
		offset     int64
		abbrev     string
	}
}

// item is what a keyword of a template stands for.
type item uint8

const (
	literalItem   item = iota // one character
	separatorItem             // one space or punctuation mark outside quotes
	exactItem                 // FX
	meridiemItem
	eraItem
	monthNameItem
	dayNameItem
	romanMonthItem
	zoneNameItem
	offsetItem
	offsetHourItem

	// The rest are numbers.
	offsetMinuteItem
	hour12Item
	hour24Item
	minuteItem
	secondItem
	fractionItem
	secondOfDayItem
	centuryItem
	yearItem
	commaYearItem
	quarterItem
	monthItem
	dayItem
	dayOfYearItem
	weekdayItem
	weekItem
	weekOfMonthItem
	julianItem
	isoYearItem
	isoWeekItem
	isoDayOfYearItem
	isoWeekdayItem
)

type keyword struct {
	name  string
	item  item
	width int      // to which it is padded
	words []string // its values, if it is not a number
}

type step struct {
	keyword
	unpadded bool   // by the prefix FM
	ordinal  string // the suffix TH or th, if any
}

var romanMonths = strings.Fields("I II III IV V VI VII VIII IX X XI XII")

// keywords lists each keyword in every letter case that matters. A keyword comes after any longer one that it is a
// prefix of.
var keywords = inEachCase([]keyword{
	{"A.D.", eraItem, 0, []string{"A.D.", "B.C."}}, {"B.C.", eraItem, 0, []string{"A.D.", "B.C."}},
	{"AD", eraItem, 0, []string{"AD", "BC"}}, {"BC", eraItem, 0, []string{"AD", "BC"}},
	{"A.M.", meridiemItem, 0, []string{"A.M.", "P.M."}}, {"P.M.", meridiemItem, 0, []string{"A.M.", "P.M."}},
	{"AM", meridiemItem, 0, []string{"AM", "PM"}}, {"PM", meridiemItem, 0, []string{"AM", "PM"}},
	{"Month", monthNameItem, 9, monthNames}, {"Mon", monthNameItem, 0, mapWords(monthNames, firstThree)},
	{"Day", dayNameItem, 9, dayNames}, {"Dy", dayNameItem, 0, mapWords(dayNames, firstThree)},
	{"RM", romanMonthItem, 4, romanMonths},
	{"TZH", offsetHourItem, 2, nil}, {"TZM", offsetMinuteItem, 2, nil}, {"TZ", zoneNameItem, 0, nil}, {"OF", offsetItem, 2, nil},
	{"HH24", hour24Item, 2, nil}, {"HH12", hour12Item, 2, nil}, {"HH", hour12Item, 2, nil}, {"MI", minuteItem, 2, nil},
	{"SSSSS", secondOfDayItem, 0, nil}, {"SSSS", secondOfDayItem, 0, nil}, {"SS", secondItem, 2, nil},
	{"MS", fractionItem, 3, nil}, {"US", fractionItem, 6, nil},
	{"FF1", fractionItem, 1, nil}, {"FF2", fractionItem, 2, nil}, {"FF3", fractionItem, 3, nil},
	{"FF4", fractionItem, 4, nil}, {"FF5", fractionItem, 5, nil}, {"FF6", fractionItem, 6, nil},
	{"CC", centuryItem, 2, nil}, {"Y,YYY", commaYearItem, 0, nil},
	{"YYYY", yearItem, 4, nil}, {"YYY", yearItem, 3, nil}, {"YY", yearItem, 2, nil}, {"Y", yearItem, 1, nil},
	{"Q", quarterItem, 1, nil}, {"MM", monthItem, 2, nil}, {"WW", weekItem, 2, nil}, {"W", weekOfMonthItem, 1, nil},
	{"DDD", dayOfYearItem, 3, nil}, {"DD", dayItem, 2, nil}, {"D", weekdayItem, 1, nil}, {"J", julianItem, 1, nil},
	{"IDDD", isoDayOfYearItem, 3, nil}, {"ID", isoWeekdayItem, 1, nil}, {"IW", isoWeekItem, 2, nil},
	{"IYYY", isoYearItem, 4, nil}, {"IYY", isoYearItem, 3, nil}, {"IY", isoYearItem, 2, nil}, {"I", isoYearItem, 1, nil},
	{"FX", exactItem, 0, nil},
})

func firstThree(word string) string { return word[:3] }

func mapWords(words []string, change func(string) string) (changed []string) {
	for _, word := range words {
		changed = append(changed, change(word))
	}
	return changed
}

func inEachCase(list []keyword) (all []keyword) {
	for _, k := range list {
		for _, change := range []func(string) string{strings.Clone, strings.ToUpper, strings.ToLower} {
			if name := change(k.name); len(all) == 0 || all[len(all)-1].name != name {
				all = append(all, keyword{name, k.item, k.width, mapWords(k.words, change)})
			}
		}
	}
	return all
}

const maxTemplateBytes = 1 << 16

// CompilePattern reads a template. Whatever in it is not a keyword stands for itself.
func CompilePattern(template string) (*Pattern, error) {
	if len(template) > maxTemplateBytes {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "date/time template is longer than %d bytes", maxTemplateBytes)
	}
	p := &Pattern{grain: Day}
	for template != "" {
		var s step
		var prefix string
		prefix, template = cutAny(template, "FM", "fm", "TM", "tm")
		for _, k := range keywords {
			if rest, ok := strings.CutPrefix(template, k.name); ok {
				s.keyword, template = k, rest
				break
			}
		}
		if s.name == "" {
			template = p.addLiterals(template)
			continue
		}
		// TM asks for the locale's names, which are the English ones, unpadded.
		s.unpadded = strings.EqualFold(prefix, "FM") || prefix != "" && (s.item == monthNameItem || s.item == dayNameItem)
		if s.ordinal, template = cutAny(template, "TH", "th", "SP"); s.ordinal == "SP" {
			s.ordinal = ""
		}
		p.steps, p.grain = append(p.steps, s), min(p.grain, s.item.grain())
	}
	return p, nil
}

func (i item) grain() int64 {
	switch i {
	case fractionItem:
		return 1
	case secondItem, secondOfDayItem:
		return Second
	case minuteItem:
		return Minute
	case hour12Item, hour24Item, meridiemItem:
		return Hour
	}
	return Day
}

func cutAny(s string, prefixes ...string) (found, rest string) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			return prefix, rest
		}
	}
	return "", s
}

// addLiterals takes one character, or a quoted run of them, from the start of a template.
func (p *Pattern) addLiterals(template string) (rest string) {
	add := func(kind item) {
		_, size := utf8.DecodeRuneInString(template)
		p.steps = append(p.steps, step{keyword: keyword{name: template[:size], item: kind}})
		template = template[size:]
	}
	switch {
	case template == "":
	case template[0] == '"':
		for template = template[1:]; template != "" && template[0] != '"'; add(literalItem) {
			if len(template) > 1 && template[0] == '\\' {
				template = template[1:]
			}
		}
		return strings.TrimPrefix(template, `"`)
	case strings.HasPrefix(template, `\"`):
		template = template[1:]
		add(separatorItem)
	case isSeparator(template[0]):
		add(separatorItem)
	default:
		add(literalItem)
	}
	return template
}

func isSeparator(c byte) bool {
	return ' ' <= c && c <= '~' && !isLetter(c) && !isDigit(c) || strings.IndexByte(spaces, c) >= 0
}

// Grain is the smallest length of time that the pattern shows, or a day.
func (p *Pattern) Grain() int64 { return p.grain }

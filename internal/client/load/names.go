package load

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"aurora-sql/sqlfront"
)

// maxNameLength leaves room, within PostgreSQL's 63 bytes, for a number that tells two names apart.
const maxNameLength = 58

var spelledOut = strings.NewReplacer("%", " pct ", "#", " no ", "ß", "ss", "ø", "o", "æ", "ae", "ł", "l", "µ", "u")

// words gives the letters and digits of a name in lower case, without the accents of Latin letters.
func words(name string) []string {
	var plain []rune
	for _, r := range norm.NFD.String(spelledOut.Replace(strings.ToLower(name))) {
		if !unicode.Is(unicode.Mn, r) || len(plain) == 0 || plain[len(plain)-1] > unicode.MaxASCII {
			plain = append(plain, r)
		}
	}
	return strings.FieldsFunc(norm.NFKC.String(string(plain)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd, unicode.M) })
}

// nameKey is the same for names that differ only in case, spacing or punctuation.
func nameKey(name string) string { return strings.Join(words(name), "") }

// foldName makes a name that needs no quotes, and is not among those taken.
func foldName(name string, place int, taken []string) string {
	folded := strings.Join(words(name), "_")
	switch folded = strings.ToValidUTF8(folded[:min(len(folded), maxNameLength)], ""); {
	case folded == "":
		folded = fmt.Sprint("column_", place+1)
	case folded[0] >= '0' && folded[0] <= '9':
		folded = "_" + folded
	case sqlfront.IsReserved(folded):
		folded += "_"
	}
	unique := folded
	for n := 2; slices.Contains(taken, unique); n++ {
		unique = fmt.Sprint(folded, "_", n)
	}
	return unique
}

// timeNames are patterns for the name of an event time, the likeliest first.
var timeNames = []*regexp.Regexp{
	regexp.MustCompile(`^(event_?time|ts|time|timestamp|date_?time|t)$`),
	regexp.MustCompile(`^(date|day)$|timestamp|epoch|unix|(^|_)(time|ts|date)(_|$)|time$`),
	regexp.MustCompile(`^created$|(^|_)at$|_on$`),
	regexp.MustCompile(`(updated|modified)$`),
}

// timeRank is len(timeNames) for a name that says nothing of time.
func timeRank(name string) int {
	if rank := slices.IndexFunc(timeNames, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }); rank >= 0 {
		return rank
	}
	return len(timeNames)
}

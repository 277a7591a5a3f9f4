package datetime

import (
	"fmt"
	"math"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that named zones work on a host without a zone database

	"aurora-sql/internal/base/sqlerr"
)

// Zone is a time zone. The nil Zone is UTC. A Zone never changes, and may be shared.
type Zone struct {
	name  string
	rules *time.Location // nil if the offset is fixed

	offset int64  // microseconds east of Greenwich
	abbrev string // with rules, the one of their abbreviations that the zone stands for, if any
}

// maxZoneOffset bounds a made-up zone, which keeps local times well inside an int64.
const maxZoneOffset = 168 * Hour

// LoadZone finds a zone as SET TimeZone does: by its IANA name in any case, as a number of hours or an
// INTERVAL '…' east of Greenwich, or in POSIX's notation, where offsets count westwards.
func LoadZone(name string) (*Zone, error) {
	if hours, err := strconv.ParseFloat(strings.TrimLeft(name, " "), 64); err == nil && math.Abs(hours) < float64(maxZoneOffset/Hour) {
		return FixedZone(int64(hours*3600) * Second), nil
	}
	if parts := intervalName.FindStringSubmatch(name); parts != nil {
		offset, err := ParseInterval([]byte(parts[1]))
		if err == nil && offset.Months == 0 && offset.Days == 0 && -maxZoneOffset < offset.Micros && offset.Micros < maxZoneOffset {
			return FixedZone(offset.Micros / Second * Second), nil
		}
	}
	if zone, ok := namedZone(name); ok {
		return zone, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, name)
}

// LookupZone finds a zone as AT TIME ZONE does: by its abbreviation, or else by its IANA or POSIX name.
func LookupZone(name string) (*Zone, error) {
	if zone, ok := abbreviatedZone(strings.ToLower(name)); ok {
		return zone, nil
	}
	if zone, ok := namedZone(name); ok {
		return zone, nil
	}
	return nil, unknownZone(name)
}

func unknownZone(name string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// FixedZone is the zone that is always so many microseconds east of Greenwich.
func FixedZone(offset int64) *Zone {
	east := string(appendOffset(nil, offset))
	west := "-"
	if offset < 0 {
		west = "+"
	}
	return &Zone{name: "<" + east + ">" + west + east[1:], offset: offset, abbrev: east}
}

// Name is what SHOW TimeZone gives. LoadZone accepts it.
func (z *Zone) Name() string {
	if z == nil {
		return "UTC"
	}
	return z.name
}

// Offset is how far the zone's clocks are ahead of UTC at a finite instant, in microseconds.
func (z *Zone) Offset(instant int64) int64 {
	if z == nil {
		return 0
	}
	_, offset := z.at(instant)
	return offset
}

func (z *Zone) at(instant int64) (abbrev string, offset int64) {
	switch {
	case z == nil:
		return "UTC", 0
	case z.rules == nil:
		return z.abbrev, z.offset
	}
	t := ToTime(instant).In(z.rules)
	if z.abbrev != "" {
		t = z.inUse(t)
	}
	abbrev, seconds := t.Zone()
	return abbrev, int64(seconds) * Second
}

// localOffset is the offset in which to read a local time. One that the clocks skipped is read in
// the offset before the change, and one that they repeated in the offset after it.
func (z *Zone) localOffset(local int64) int64 {
	if z == nil || z.rules == nil {
		return z.Offset(local)
	}
	if z.abbrev != "" {
		whole := Zone{rules: z.rules}
		return z.Offset(local - whole.localOffset(local))
	}
	before, after := z.Offset(local-Day), z.Offset(local+Day)
	if before == after || z.Offset(local-after) == after {
		return after
	}
	return before
}

// Reaches is the first instant at which the zone's clocks show a time or a later one. Unlike FromLocal
// it never goes back as that time goes on, and it takes any number.
func (z *Zone) Reaches(local int64) int64 {
	const margin = 2 * maxZoneOffset
	if local < math.MinInt64+margin || local > math.MaxInt64-margin {
		return local
	}
	before, after := z.Offset(local-Day), z.Offset(local+Day)
	switch {
	case before == after || z.Offset(local-before) == before:
		return local - before
	case z.Offset(local-after) == after:
		return local - after
	}
	// The clocks skipped this time, so find the instant at which they jumped.
	return local - after + int64(sort.Search(int(after-before), func(i int) bool { return z.Offset(local-after+int64(i)) == after }))
}

// ToLocal converts a timestamptz to the timestamp that the zone's clocks show.
func (z *Zone) ToLocal(instant int64) (int64, error) {
	if z == nil || !IsFinite(instant) {
		return instant, nil
	}
	return checked(instant + z.Offset(instant))
}

// FromLocal converts a timestamp that the zone's clocks show to a timestamptz.
func (z *Zone) FromLocal(local int64) (int64, error) {
	if !IsFinite(local) {
		return local, nil
	}
	return checked(local - z.localOffset(local))
}

// ianaZones keeps the zones read so far, by lower-case name. The database bounds its size.
var ianaZones sync.Map

var (
	intervalName = regexp.MustCompile(`^(?i:interval)\s*'([^']*)'$`)
	ianaName     = regexp.MustCompile(`^[a-z][a-z0-9_+-]*(/[a-z][a-z0-9_+-]*){0,2}$`)
	ianaWord     = regexp.MustCompile(`[a-z]+`)
	posixName    = regexp.MustCompile(`^([A-Z/_]*|<[^<>]*>)([+-]?)(\d{1,3})(?::([0-5]?\d))?(?::([0-5]?\d))?` +
		`((?:[A-Z]{3,}|<[^<>]+>)(?:[+-]?1?\d(?::[0-5]\d)?)?(?:(?:,` + posixDay + `(?:/` + posixTime + `)?){2})?)?$`)
)

// A POSIX rule names a day by its month, week and weekday, or by its number with or without leap days.
const (
	posixDay  = `(?:M(?:[1-9]|1[0-2])\.[1-5]\.[0-6]|J?\d{1,3})`
	posixTime = `[+-]?\d{1,3}(?::[0-5]\d){0,2}`
)

// irregularWords are those in IANA names that are not simply capitalized.
var irregularWords = strings.Fields(`ACT BajaNorte BajaSur CDT CET CHAT ComodRivadavia CST DeNoronha DumontDUrville
	EasterIsland EDT EET EST GB GMT HST IN LHI McMurdo MDT MET MST NSW NZ PDT PRC PST ROC ROK SU UCT US UTC WET au es of`)

func namedZone(name string) (*Zone, bool) {
	lower := strings.ToLower(name)
	if lower == "utc" {
		return nil, true
	}
	if zone, ok := ianaZones.Load(lower); ok {
		return zone.(*Zone), true
	}
	if ianaName.MatchString(lower) && lower != "local" {
		proper := ianaWord.ReplaceAllStringFunc(lower, properCase)
		if rules, err := time.LoadLocation(proper); err == nil {
			zone := &Zone{name: proper, rules: rules}
			ianaZones.Store(lower, zone)
			return zone, true
		}
	}
	return posixZone(strings.ToUpper(name))
}

func properCase(word string) string {
	for _, odd := range irregularWords {
		if strings.EqualFold(word, odd) {
			return odd
		}
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// posixZone reads names such as UTC+3 and CET-1CEST,M3.5.0,M10.5.0/3.
func posixZone(name string) (*Zone, bool) {
	parts := posixName.FindStringSubmatch(name)
	if parts == nil {
		return nil, false
	}
	zone := &Zone{name: name, abbrev: strings.Trim(parts[1], "<>")}
	for i, unit := range []int64{Hour, Minute, Second} {
		n, _, _ := leadingInt(parts[3+i])
		zone.offset += n * unit
	}
	if zone.offset >= maxZoneOffset {
		return nil, false
	}
	if parts[2] != "-" {
		zone.offset = -zone.offset
	}
	if parts[6] == "" {
		return zone, true
	}
	// Package time takes such rules only as the footer of a zone file, so give it one with no history.
	emptyZone := "TZif2" + strings.Repeat("\x00", 31) + "\x00\x00\x00\x01\x00\x00\x00\x01" + strings.Repeat("\x00", 7)
	rules, err := time.LoadLocationFromTZData(name, fmt.Appendf(nil, "%[1]s%[1]s\n%s\n", emptyZone, name))
	zone = &Zone{name: name, rules: rules}
	abbrev, _ := zone.at(0)
	return zone, err == nil && abbrev != ""
}

// byWord inverts a table whose values are lists of words.
func byWord[T comparable](table map[T]string) map[string]T {
	meanings := map[string]T{}
	for meaning, words := range table {
		for word := range strings.FieldsSeq(words) {
			meanings[word] = meaning
		}
	}
	return meanings
}

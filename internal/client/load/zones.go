package load

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/datetime"
)

// abbreviation finds the letters that follow a time of day.
var abbreviation = regexp.MustCompile(`:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])? ?([A-Za-z]{3,5})(?: |$)`)

// ambiguousAbbreviations has the abbreviations that are in wide use for several zones, with those zones.
var ambiguousAbbreviations = map[string]string{
	"CST": "America/Chicago or Asia/Shanghai",
	"IST": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
}

// withOffset replaces an abbreviation that the zone uses by the offset that it has there. Any other keeps
// its meaning in PostgreSQL, and is an error as well if that would be a guess.
func withOffset(normalized string, zone *datetime.Zone) (string, error) {
	if !hasWord(normalized) {
		return normalized, nil
	}
	match := abbreviation.FindStringSubmatchIndex(normalized)
	if match == nil {
		return normalized, nil
	}
	before, name, after := normalized[:match[2]], strings.ToUpper(normalized[match[2]:match[3]]), normalized[match[3]:]
	if near, err := datetime.ParseTimestamptz([]byte(before+after), zone); err == nil {
		if offset, used := zone.AbbreviationOffset(name, near); used {
			return before + time.Time{}.In(time.FixedZone("", int(offset/datetime.Second))).Format(" -07:00") + after, nil
		}
	}
	if zones, is := ambiguousAbbreviations[name]; is {
		return normalized, fmt.Errorf("is in %s, which stands for several zones: pass --time-zone, such as %s", name, zones)
	}
	return normalized, nil
}

// hasWord reports whether a time has two letters in a row. It is a quick test that spares most times the regular
// expression.
func hasWord(normalized string) bool {
	for i := 1; i < len(normalized); i++ {
		if normalized[i-1] >= 'A' && normalized[i] >= 'A' {
			return true
		}
	}
	return false
}

// jitter is how far a row may be behind the one before it without showing that the clocks have gone back.
const jitter = datetime.Minute

// repeatedHour places the local times that happen twice when the clocks go back, by the order of a
// column's rows. They belong to the first pass through that hour until the times step back, and to the
// second from there. Rows that run from new to old are treated likewise.
type repeatedHour struct {
	zone   *datetime.Zone
	forced string // first or second, if the user has said

	moments [2]moment // the latest two
	seen    bool

	direction int64    // 1 or -1 while the rows are within the hour, and otherwise 0
	entry     *example // the first of those rows
	stepped   bool     // they have stepped back
	// unconfirmed is the first value whose pass was a guess that the rows after it did not confirm.
	unconfirmed *example
}

// moment is some rows that follow each other and have about the same time.
type moment struct {
	instant int64
	rows    int
}

// place resolves a time to the first or the second pass through a repeated hour. instant is PostgreSQL's reading, which
// is the second pass. It reports false if neither pass fits the order of the rows.
func (h *repeatedHour) place(normalized string, instant int64, e example) (int64, bool) {
	shift := h.shiftAt(normalized, instant)
	switch {
	case shift == 0:
		h.leave()
		h.record(instant)
		return instant, true
	case h.forced == "first":
		return instant - shift, true
	case h.forced == "second":
		return instant, true
	}
	latest := h.moments[1].instant
	if max(instant-latest, latest-instant) > datetime.Day { // it is another year's
		h.leave()
	}
	if h.direction == 0 {
		if h.direction, h.entry = 1, new(e); h.seen && latest > instant {
			h.direction = -1
		}
	}
	passes := []int64{instant - shift, instant}
	if h.direction < 0 {
		slices.Reverse(passes)
	}
	h.stepped = h.stepped || h.isBehind(passes[0]) || h.repeatsHourly(passes[0], shift)
	if instant = passes[0]; h.stepped {
		instant = passes[1]
	}
	if h.isBehind(instant) {
		return instant, false
	}
	h.record(instant)
	return instant, true
}

// shiftAt is how far apart the two readings of a time are, or 0 if it has one.
func (h *repeatedHour) shiftAt(normalized string, instant int64) int64 {
	if !datetime.IsFinite(instant) {
		return 0
	}
	before := h.zone.Offset(instant - datetime.Day)
	shift := before - h.zone.Offset(instant)
	if shift <= 0 || h.zone.Offset(instant-shift) != before || !hasClock(normalized) {
		return 0
	}
	if inUTC, _ := datetime.ParseTimestamptz([]byte(normalized), utc); hasOffset(normalized, inUTC) {
		return 0
	}
	return shift
}

func (h *repeatedHour) isBehind(instant int64) bool {
	return h.seen && (h.moments[1].instant-instant)*h.direction > jitter
}

// repeatsHourly finds the second pass of rows that come on the hour, whose times repeat and never step
// back. It starts once the hour has had as many rows as the one before.
func (h *repeatedHour) repeatsHourly(instant, shift int64) bool {
	before, latest := h.moments[0], h.moments[1]
	return before.rows > 0 && latest.rows >= before.rows && isNear(instant, latest.instant) && isNear(before.instant+shift*h.direction, latest.instant)
}

func isNear(a, b int64) bool { return max(a-b, b-a) <= jitter }

func (h *repeatedHour) record(instant int64) {
	if !h.seen || !isNear(instant, h.moments[1].instant) {
		h.seen, h.moments = true, [2]moment{h.moments[1], {instant: instant}}
	}
	h.moments[1].rows++
}

// leave ends a run of rows within the hour. If they never stepped back, they could be of either pass.
func (h *repeatedHour) leave() {
	if h.direction != 0 && !h.stepped && h.unconfirmed == nil {
		h.unconfirmed = h.entry
	}
	h.direction, h.stepped = 0, false
}

func (h *repeatedHour) ambiguity() error {
	return fmt.Errorf("is ambiguous: it happened twice in %s when the clocks went back, and the order of the rows does not say which is meant; "+
		"pass --repeated-hour first or --repeated-hour second", h.zone.Name())
}

// finish is called at the end of the column, and reports a value whose place was a guess.
func (h *repeatedHour) finish(c *column) error {
	if h.leave(); h.unconfirmed == nil {
		return nil
	}
	return tabular.Faultf("%s, column %q: %q %w", h.unconfirmed.place, c.name, h.unconfirmed.text, h.ambiguity())
}

package load

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"aurora-sql/internal/client/tabular"
)

var (
	timeOfDay    = regexp.MustCompile(`(?i)^([01]?\d|2[0-4])(:[0-5]\d(:[0-6]\d([.,]\d+)?)?|\.[0-5]\d\.[0-5]\d)( ?[ap]m)?( ?(z|[a-z]{3,5}|[+-]\d\d(:?\d\d)?))?$`)
	sixDigitTime = regexp.MustCompile(`^([01]\d|2[0-3])([0-5]\d)([0-5]\d)$`)
	midnight     = regexp.MustCompile(`[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? AM)$`) // which spreadsheets write after a date
	durationName = regexp.MustCompile(`(^|_)(duration|elapsed|length|pace|lap|delay|wait|spent|taken|total|runtime|hours)(_|$)`)
)

// timeParts counts the values of a column that could be the date or the time of day of a split time.
type timeParts struct{ clocks, sixDigitClocks, midnights int }

func (p *timeParts) addTimePart(text string) {
	switch {
	case len(text) == len("093000") && isDigits(text) && sixDigitTime.MatchString(text):
		p.sixDigitClocks++
	case len(text) >= len("9:30") && strings.ContainsAny(text[1:3], ":.") && timeOfDay.MatchString(text):
		p.clocks++
	case strings.Contains(text, ":00") && midnight.MatchString(text):
		p.midnights++
	}
}

// splitTime is an event time that the input gives as a date in one column and a time of day in another.
// It is read as one more column, which follows those that the survey found.
type splitTime struct {
	date, clock int
	names       []string // with that of the new column last
}

// findSplitTime gives nil if there is none to load.
func (j *job) findSplitTime(ctx context.Context) (*splitTime, error) {
	date, clock, err := j.pairDateAndClock()
	if date < 0 || err != nil {
		return nil, err
	}
	var names, folded []string
	for i, c := range j.survey.columns {
		names, folded = append(names, c.name), append(folded, cmp.Or(j.renamed(c.name), foldName(c.name, i, folded)))
	}
	name := foldName("ts", 0, folded)
	if j.existing != nil {
		if name, err = j.columnForSplitTime(ctx, date, clock); name == "" {
			return nil, err
		}
	} else if j.EventTime != "" {
		j.EventTime = name
	}
	j.note("Columns %q and %q are joined into the time %s.", names[date], names[clock], name)
	return &splitTime{date, clock, append(names, name)}, nil
}

// pairDateAndClock gives the places of the two columns, or -1.
func (j *job) pairDateAndClock() (date, clock int, err error) {
	columns := j.survey.columns
	if dateName, clockName, isPair := strings.Cut(j.EventTime, ","); isPair && j.existing == nil {
		find := func(name string) int {
			return slices.IndexFunc(columns, func(c *column) bool { return nameKey(c.name) == nameKey(name) })
		}
		if date, clock = find(dateName), find(clockName); date < 0 || clock < 0 || !j.hasDates(columns[date]) || !j.hasClocks(columns[clock]) {
			return -1, -1, tabular.Faultf("--event-time %s does not name a column of dates and then one of times of day", j.EventTime)
		}
		return date, clock, nil
	}
	date, clock = -1, -1
	if j.existing == nil && (j.EventTime != "" || slices.ContainsFunc(columns, j.isPlainlyEventTime)) {
		return date, clock, nil
	}
	best := 0
	for d := range columns {
		for c := range columns {
			if !j.hasDates(columns[d]) || !j.hasClocks(columns[c]) {
				continue
			}
			if score := pairScore(foldName(columns[d].name, d, nil), foldName(columns[c].name, c, nil), c-d); score > best {
				date, clock, best = d, c, score
			}
		}
	}
	return date, clock, nil
}

func (j *job) isPlainlyEventTime(c *column) bool {
	return c.times.fitsAll() && !j.hasDates(c) && c.values == j.survey.records && timeRank(foldName(c.name, 0, nil)) == 0 && !j.ignores(c.name)
}

// pairScore rates how likely two columns are to be the date and the time of day of one time. It is 0 if they are not.
func pairScore(date, clock string, distance int) int {
	switch {
	case date == "date" && clock == "time":
		return 4
	case strings.Replace(date, "date", "time", 1) == clock:
		return 3
	case clock == "time":
		return 2
	case (distance == 1 || distance == -1) && !durationName.MatchString(clock):
		return 1
	}
	return 0
}

func (j *job) hasDates(c *column) bool {
	const lastDay = 99991231
	return (!c.hasClock || c.midnights == c.values) && j.describes(c, c.times.readings[c.times.best()].fits) || j.describes(c, c.stamps) && c.greatest[decimalPoint] <= lastDay
}

// hasClocks takes six digits for a time only if the column's name says so.
func (j *job) hasClocks(c *column) bool {
	return j.describes(c, c.clocks) && !c.times.fitsAll() || j.describes(c, c.sixDigitClocks) && strings.HasSuffix(nameKey(c.name), "time")
}

// describes reports whether the given number of values is enough to decide what a column is. It takes all of them, or a
// majority if the relation exists, in which case the others are bad rows.
func (j *job) describes(c *column, values int) bool {
	return !j.ignores(c.name) && values > 0 && (values == c.values || j.existing != nil && 2*values > c.values)
}

// columnForSplitTime finds the relation's column for the joined time, if it has one: a timestamp that is
// named like either half, or else one that the input does not fill.
func (j *job) columnForSplitTime(ctx context.Context, date, clock int) (string, error) {
	placeOf := func(source int) int {
		if j.NoHeader && source < len(j.existing) {
			return source
		}
		return j.columnFor(j.survey.columns[source].name)
	}
	filled := map[int]bool{}
	for source := range j.survey.columns {
		filled[placeOf(source)] = true
	}
	for _, half := range []int{placeOf(clock), placeOf(date)} {
		if half >= 0 && !j.NoHeader && j.kindOf(j.existing[half].Name).IsTimestamp() && (half == placeOf(clock) || placeOf(clock) < 0) {
			return j.existing[half].Name, nil
		}
	}
	eventTime, err := j.eventTime(ctx)
	var unfilled []string
	for i, field := range j.existing {
		if !filled[i] && j.kindOf(field.Name).IsTimestamp() {
			unfilled = append(unfilled, field.Name)
		}
	}
	switch {
	case slices.Contains(unfilled, eventTime):
		return eventTime, err
	case len(unfilled) == 1 && placeOf(clock) < 0:
		return unfilled[0], err
	}
	return "", err
}

// onlyInSplitTime reports whether a column is loaded only as half of the joined time, since the relation has no other
// column for it.
func (j *job) onlyInSplitTime(source int) bool {
	split := j.splitTime
	if split == nil || j.NoHeader || source != split.date && source != split.clock {
		return false
	}
	own := j.columnFor(split.names[source])
	return own < 0 || j.existing[own].Name == split.names[len(split.names)-1]
}

// splitTimeReader adds the joined time to each record.
type splitTimeReader struct {
	tabular.Reader
	*splitTime
	options *Options
	cells   []tabular.Cell
}

func (r *splitTimeReader) Names() []string {
	later := r.Reader.Names() // keys that a pipe's sample did not have
	return append(slices.Clip(r.names), later[min(len(later), len(r.names)-1):]...)
}

func (r *splitTimeReader) Next() (tabular.Record, error) {
	record, err := r.Reader.Next()
	if err != nil {
		return record, err
	}
	place := len(r.names) - 1
	for r.cells = append(r.cells[:0], record.Cells...); len(r.cells) < place; {
		r.cells = append(r.cells, tabular.Cell{})
	}
	r.cells = slices.Insert(r.cells, place, r.join(r.cells[r.date], r.cells[r.clock]))
	return tabular.Record{Place: record.Place, Cells: r.cells}, nil
}

func (r *splitTimeReader) join(dateCell, clockCell tabular.Cell) tabular.Cell {
	date, clock := strings.TrimSpace(dateCell.Text), strings.TrimSpace(clockCell.Text)
	if r.options.isNull(dateCell) || r.options.isNull(clockCell) || isBlank(date) || isBlank(clock) {
		return tabular.Cell{}
	}
	if len(date) == len("20260131") && isDigits(date) {
		date = date[:4] + "-" + date[4:6] + "-" + date[6:]
	}
	if !strings.Contains(clock, ":") {
		clock = strings.Replace(sixDigitTime.ReplaceAllString(clock, "$1:$2:$3"), ".", ":", 2)
	}
	return tabular.Cell{Kind: tabular.String, Text: midnight.ReplaceAllString(date, "") + " " + clock}
}

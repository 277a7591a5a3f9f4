package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/sqlfront"
)

// inferred is a column of a new stream or table.
type inferred struct {
	*column
	sqlName, sqlType string
}

// infer writes the statement that makes a stream or a table for the input, and names the column for each of the input's.
func (j *job) infer() (ddl string, err error) {
	if !slices.ContainsFunc(j.survey.columns, func(c *column) bool { return !j.leavesOut(c) }) {
		return "", errNoColumns
	}
	if err := j.checkForUnits(); err != nil {
		return "", err
	}
	var columns []*inferred
	var taken []string
	types := maps.Clone(j.Types)
	for i, c := range j.survey.columns {
		if j.leavesOut(c) {
			continue
		}
		name := cmp.Or(j.renamed(c.name), foldName(c.name, i, taken))
		sqlType := cmp.Or(take(types, name), take(types, c.name))
		if sqlType == "" {
			if sqlType, err = j.typeOf(c, name); err != nil {
				return "", err
			}
		}
		taken, columns, j.targets[c] = append(taken, name), append(columns, &inferred{c, name, sqlType}), name
	}
	for name := range types {
		return "", tabular.Faultf("--type names %q, which is not a column of the input", name)
	}
	var key, options string
	if len(j.Key) > 0 {
		key, err = j.primaryKey(columns)
	} else {
		options, err = j.timeOptions(columns)
	}
	definitions := make([]string, len(columns))
	for i, c := range columns {
		definitions[i] = "  " + sqlfront.QuoteColumn(c.sqlName) + " " + c.sqlType
	}
	return fmt.Sprintf("CREATE %s %s (\n%s%s\n)%s", j.kindToCreate(), j.relation, strings.Join(definitions, ",\n"), key, options), err
}

func (j *job) kindToCreate() string {
	if len(j.Key) > 0 {
		return "TABLE"
	}
	return "STREAM"
}

// primaryKey writes the constraint that follows the columns of a table.
func (j *job) primaryKey(columns []*inferred) (string, error) {
	var names []string
	for _, name := range j.Key {
		i := slices.IndexFunc(columns, func(c *inferred) bool { return nameKey(name) == nameKey(c.sqlName) || nameKey(name) == nameKey(c.name) })
		if i < 0 {
			return "", tabular.Faultf("--key names %q, which is not a column of the input", name)
		}
		names = append(names, sqlfront.QuoteColumn(columns[i].sqlName))
	}
	return ",\n  PRIMARY KEY (" + strings.Join(names, ", ") + ")", nil
}

// take removes and returns the entry for a name, ignoring case and punctuation.
func take(entries map[string]string, name string) string {
	for key, value := range entries {
		if nameKey(key) == nameKey(name) {
			delete(entries, key)
			return value
		}
	}
	return ""
}

// checkForUnits fails if the first row alone keeps a column from being numbers or times, since that row may hold units.
func (j *job) checkForUnits() error {
	s := j.survey
	if j.layout.IsJSON || s.stated != nil || s.records < 3 || len(j.Types) > 0 || slices.ContainsFunc(s.first.Cells, func(cell tabular.Cell) bool { return isData(cell.Text) }) {
		return nil
	}
	for _, c := range s.columns {
		for _, r := range []reading{c.numbers.readings[c.numbers.best()], c.times.readings[c.times.best()]} {
			if r.mismatch != nil && r.mismatch.place == s.first.Place && r.fits == c.values-1 && r.fits > 1 {
				return tabular.Faultf("%s, column %q: %q is unlike the values below it: if that line has units, pass --skip-lines %d; if it is data, pass --type %s=text",
					r.mismatch.place, c.name, r.mismatch.text, r.mismatch.place.Number, foldName(c.name, 0, nil))
			}
		}
	}
	return nil
}

func (j *job) typeOf(c *column, name string) (string, error) {
	switch {
	case c.stated != nil:
		return typeName(*c.stated), nil
	case c.values == 0:
		return "text", nil
	case c.nested > 0:
		return "jsonb", nil
	case c.booleans == c.values:
		return "boolean", nil
	case c.times.fitsAll() && !c.hasClock && strings.HasSuffix(name, "version"): // such as 2026.1.10
		return "text", nil
	case c.times.fitsAll():
		_, err := j.survey.dateOrder(c)
		if c.hasClock {
			return "timestamptz", err
		}
		return "date", err
	case c.numbers.fitsAll() && c.hasCodes():
		j.note("Column %s is text, because its values look like codes with an E in them. Pass --type %s=float8 if they are numbers.", name, name)
		return "text", nil
	case c.numbers.fitsAll() && c.codes == 0 && c.addresses < c.values && c.debits < c.values:
		return j.typeOfNumbers(c, name)
	}
	for _, r := range []reading{c.numbers.readings[c.numbers.best()], c.times.readings[c.times.best()]} {
		if r.mismatch != nil && r.fits*2 > c.values {
			j.note("Column %s is text, because %s has %q. If that means no value, pass it as --null.", name, r.mismatch.place, r.mismatch.text)
		}
	}
	return "text", nil
}

func (j *job) typeOfNumbers(c *column, name string) (string, error) {
	if j.holdsVersions(c, name) {
		return "text", nil
	}
	if c.mayHaveLists() {
		if lists, err := j.holdsLists(c, name); lists || err != nil {
			return "text", err
		}
	}
	convention, err := j.survey.convention(c, false)
	if err != nil {
		return "", err
	}
	namesTime := j.isEventTime(c, name) || timeRank(name) < len(timeNames)
	if e := j.survey.epoch(c, convention); namesTime && e != nil {
		j.note("Column %s is read as times, in %s. Pass --type %s=bigint if it is not.", name, e.name, name)
		return "timestamptz", nil
	}
	// These are the days of the years 2000 to 2050. A column called time may well have such numbers for other reasons.
	if namesTime && c.least[convention] >= 36526 && c.greatest[convention] < 54789 && (strings.Contains(name, "date") || name == "day" || c.numberTypes[convention].fractions) {
		return "", tabular.Faultf("column %q could have a spreadsheet's dates: pass --epoch spreadsheet if so, and --type %s=numeric if not", c.name, name)
	}
	sqlType := c.numberTypes[convention].name()
	if !j.input.complete && !j.isEventTime(c, name) {
		return "numeric", nil // those still to come may have more digits
	}
	return sqlType, nil
}

func (j *job) isEventTime(c *column, name string) bool {
	return j.EventTime != "" && (nameKey(j.EventTime) == nameKey(name) || nameKey(j.EventTime) == nameKey(c.name))
}

// timeOptions chooses the event time, and a slack under which no row is late.
func (j *job) timeOptions(columns []*inferred) (string, error) {
	candidates := slices.DeleteFunc(slices.Clone(columns), func(c *inferred) bool {
		if j.EventTime != "" {
			return !j.isEventTime(c.column, c.sqlName)
		}
		return c.sqlType != "date" && !strings.HasPrefix(c.sqlType, "timestamp") || c.values < j.survey.records
	})
	switch {
	case j.EventTime == "_time", len(candidates) == 0 && j.EventTime == "":
		j.note("The stream has no event time, so it is ordered by arrival.")
		return " WITH (event_time = '_time')", nil
	case len(candidates) == 0:
		return "", tabular.Faultf("--event-time names %q, which is not a column of the input", j.EventTime)
	}
	time := slices.MinFunc(candidates, func(a, b *inferred) int {
		return cmp.Or(compareBool(a.sqlType == "date", b.sqlType == "date"), cmp.Compare(timeRank(a.sqlName), timeRank(b.sqlName)),
			cmp.Compare(j.disorder(a).furthest, j.disorder(b).furthest))
	})
	if joined := columns[len(columns)-1]; j.splitTime != nil {
		if !slices.Contains(candidates, joined) {
			names := j.splitTime.names
			return "", tabular.Faultf("some rows have no time in columns %q and %q together: mend them, or pass --event-time %s to go by that column",
				names[j.splitTime.date], names[j.splitTime.clock], time.sqlName)
		}
		time = joined
	}
	if len(candidates) > 1 {
		j.note("Column %s is the event time. Pass --event-time for another.", time.sqlName)
	}
	if time.sqlType == "date" {
		time.sqlType = "timestamptz"
	}
	options, slack := " WITH (event_time = "+sqlfront.QuoteLiteral(time.sqlName), j.Slack
	if d := j.disorder(time); slack == "" && d.furthest > 0 {
		slack = roundSlack(d.furthest, strings.HasPrefix(time.sqlType, "timestamp"))
		j.note("Rows are out of order, most of all %s after %s, so the stream has a slack of %s: no row is late, and windows wait that long. Pass --slack for another.",
			d.behind, d.ahead, slack)
	}
	if slack != "" {
		options += ", slack = " + sqlfront.QuoteLiteral(slack)
	}
	return options + ")", nil
}

func compareBool(a, b bool) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }

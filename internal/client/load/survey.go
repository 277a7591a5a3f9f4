package load

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// example is a value that a message can point to.
type example struct {
	place tabular.Place
	text  string
}

// reading counts how a column's values fit one interpretation, such as day first or decimal comma.
type reading struct {
	fits     int
	mismatch *example // the first value that does not fit
}

func (r *reading) add(fits bool, e example) {
	if fits {
		r.fits++
	} else if r.mismatch == nil {
		r.mismatch = &e
	}
}

// choice is two alternative readings of a column. Its values may fit both.
type choice struct {
	readings [2]reading
	differs  *example // the first value that both can read, with different results
}

// only gives the one reading that fits every value, or -1.
func (c *choice) only() int {
	switch first, second := c.readings[0].mismatch == nil, c.readings[1].mismatch == nil; {
	case first && !second:
		return 0
	case second && !first:
		return 1
	}
	return -1
}

// best is the reading that fits the most.
func (c *choice) best() int {
	if c.readings[1].fits > c.readings[0].fits {
		return 1
	}
	return 0
}

func (c *choice) fitsAll() bool { return c.readings[c.best()].mismatch == nil }

// isOpen is true while no value has told the readings apart.
func (c *choice) isOpen() bool { return c.differs == nil && c.readings[0].fits == c.readings[1].fits }

// column is what the survey has found of one column of the input.
type column struct {
	name                     string // as written
	values, blanks, booleans int
	nested, codes            int // JSON objects and arrays; digits with a leading zero
	numbers, times           choice
	numberTypes              [2]numberType
	numberOrder, timeOrder   [2]disorder
	addresses                int // of IPv4, which may look like thousands
	stamps                   int // numbers whose digits are a date
	stampOrder, epochOrder   disorder
	digits                   int // values that have only digits
	versions                 versions
	hours                    [2]repeatedHour // for timeOrder
	sent                     *repeatedHour   // resolves the times as they are sent; nil until then
	lookalikes
	timeParts
	stated                *types.Type // by the input, if it is Parquet
	declared              *types.Kind // in the relation, once that is known
	least, greatest, sums [2]float64
	hasClock              bool
}

// survey is one pass over the input, or over as much of it as there is.
type survey struct {
	options      *Options
	zone         *datetime.Zone
	delimiter    rune
	stated       []types.Type
	horizon      float64 // the last instant that can move a watermark
	columns      []*column
	records, bad int
	totals       tabular.Place // of a last line that is left out, if any
	first        tabular.Record
}

func (s *survey) read(in tabular.Reader) error {
	var held *tabular.Record // a line that starts with Total, held until it is known whether it is the last
	for {
		record, err := in.Next()
		if s.extend(in.Names()); held != nil {
			if errors.Is(err, io.EOF) {
				return s.classifyLastLine(*held)
			}
			s.addRecord(*held)
			held = nil
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case s.options.canReject(err):
			s.bad++
		case err != nil:
			return err
		case s.labelOfTotals(record) >= 0:
			held = &tabular.Record{Place: record.Place, Cells: slices.Clone(record.Cells)}
		default:
			s.addRecord(record)
		}
	}
}

func (s *survey) addRecord(record tabular.Record) {
	if s.records++; s.records == 1 {
		s.first = tabular.Record{Place: record.Place, Cells: slices.Clone(record.Cells)}
	}
	for i, cell := range record.Cells {
		if !s.options.isNull(cell) {
			s.add(s.columns[i], cell, record.Place)
		}
	}
}

// extend adds the columns that it has not met before.
func (s *survey) extend(names []string) {
	for _, name := range names[len(s.columns):] {
		hour := s.newRepeatedHour()
		c := &column{name: name, least: [2]float64{math.Inf(1), math.Inf(1)}, hours: [2]repeatedHour{hour, hour}}
		if i := len(s.columns); i < len(s.stated) {
			c.stated = &s.stated[i]
		}
		s.columns = append(s.columns, c)
	}
}

func (s *survey) newRepeatedHour() repeatedHour {
	return repeatedHour{zone: s.zone, forced: s.options.RepeatedHour}
}

// maxMismatches is how many values must fail to parse before a column is taken for text, and is not parsed again.
const maxMismatches = 1000

func (s *survey) add(c *column, cell tabular.Cell, place tabular.Place) {
	e := example{place, strings.TrimSpace(cell.Text)}
	if isBlank(e.text) {
		c.blanks++
		return
	}
	c.values++
	switch {
	case cell.Kind == tabular.Nested:
		c.nested++
	case cell.Kind != tabular.String && len(e.text) <= len("false") && booleans[strings.ToLower(e.text)] != "":
		c.booleans++
	case isCode(e.text):
		c.codes++
	case isAddress(e.text):
		c.addresses++
	}
	if c.values-c.clocks-c.sixDigitClocks-c.midnights < maxMismatches {
		c.addTimePart(e.text)
	}
	if c.values-c.numbers.readings[c.numbers.best()].fits < maxMismatches {
		c.addNumber(e, cell.Kind)
	}
	if c.values-c.times.readings[c.times.best()].fits < maxMismatches {
		s.addTime(c, e)
	}
	if c.numbers.fitsAll() {
		s.addCount(c, e)
	}
}

// addCount records a number as a count since an epoch, in case the column turns out to hold times.
func (s *survey) addCount(c *column, e example) {
	number, ok := readNumber(e.text, c.numbers.best())
	value, _ := strconv.ParseFloat(number, 64)
	if unit := s.epochOf(value, value, false); ok && unit != nil && unit.micros != nil {
		micros, _ := unit.micros.Float64()
		c.epochOrder.add(float64(unit.origin)+value*micros, s.horizon, e.place)
	}
	if ok && c.values-c.stamps < maxMismatches {
		normalized, _ := normalizeStamp(number)
		if instant, err := datetime.ParseTimestamptz([]byte(normalized), s.zone); err == nil {
			c.stamps++
			c.stampOrder.add(float64(instant), s.horizon, e.place)
		}
	}
}

func (c *column) addNumber(e example, kind tabular.Kind) {
	if kind != tabular.Number {
		c.versions.add(e.text)
	}
	if isDigits(e.text) {
		c.digits++
	} else if kind != tabular.Number {
		c.addLookalike(e)
	}
	var read [2]string
	for convention := range read {
		number, ok := e.text, true
		if kind != tabular.Number {
			number, ok = readNumber(e.text, convention)
		}
		if c.numbers.readings[convention].add(ok, e); ok {
			value, _ := strconv.ParseFloat(number, 64)
			c.numberTypes[convention].add(number)
			c.numberOrder[convention].add(value, math.Inf(1), e.place)
			c.least[convention], c.greatest[convention] = min(c.least[convention], value), max(c.greatest[convention], value)
			read[convention], c.sums[convention] = number, c.sums[convention]+value
		}
	}
	if read[0] != read[1] && read[0] != "" && read[1] != "" && c.numbers.differs == nil {
		c.numbers.differs = &e
	}
}

func (s *survey) addTime(c *column, e example) {
	var instants [2]int64
	var fits [2]bool
	for order := range instants {
		effective := order
		if s.options.DateOrder != "" {
			effective = dateOrders[s.options.DateOrder]
		}
		var normalized string
		normalized, instants[order], fits[order] = readTime(e.text, effective, s.zone)
		if c.times.readings[order].add(fits[order], e); fits[order] {
			placed, _ := c.hours[order].place(normalized, instants[order], e)
			c.timeOrder[order].add(float64(placed), s.horizon, e.place)
			c.hasClock = c.hasClock || hasClock(normalized)
		}
	}
	if fits[0] && fits[1] && instants[0] != instants[1] && c.times.differs == nil {
		c.times.differs = &e
	}
}

func isData(text string) bool {
	_, point := readNumber(text, decimalPoint)
	_, comma := readNumber(text, decimalComma)
	_, _, dmy := readTime(text, dayFirst, utc)
	_, _, mdy := readTime(text, monthFirst, utc)
	_, isDebit := cutDebit(text)
	return (point || comma) && !isDebit && notFinite[strings.ToLower(text)] == "" || dmy || mdy
}

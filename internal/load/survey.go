package load

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/datetime"
	"aurora-sql/internal/tabular"
)

// example is a value that a message can point to.
type example struct {
	place tabular.Place
	text  string
}

// reading is what becomes of a column's values if they are taken in one way.
type reading struct {
	fits   int
	misfit *example // the first that does not
}

func (r *reading) add(fits bool, e example) {
	if fits {
		r.fits++
	} else if r.misfit == nil {
		r.misfit = &e
	}
}

// choice is two readings, of which a column may allow both.
type choice struct {
	readings [2]reading
	differs  *example // the first value that both can read, with different results
}

// only gives the one reading that fits every value, or -1.
func (c *choice) only() int {
	switch first, second := c.readings[0].misfit == nil, c.readings[1].misfit == nil; {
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

func (c *choice) fitsAll() bool { return c.readings[c.best()].misfit == nil }

// isOpen is true while no value has told the readings apart.
func (c *choice) isOpen() bool { return c.differs == nil && c.readings[0].fits == c.readings[1].fits }

// disorder is how far a value has fallen behind the greatest before it.
type disorder struct {
	greatest, furthest float64
	started            bool
}

func (d *disorder) add(value float64) {
	if !d.started || value > d.greatest {
		d.greatest, d.started = value, true
	}
	d.furthest = max(d.furthest, d.greatest-value)
}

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
	stampOrder               disorder
	least, greatest          [2]float64
	hasClock                 bool
}

// survey is one pass over the input, or over as much of it as there is.
type survey struct {
	options *Options
	zone    *datetime.Zone
	columns []*column
	records int
	first   tabular.Record
}

func (s *survey) read(in tabular.Reader) error {
	for {
		record, err := in.Next()
		s.extend(in.Names())
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if s.records++; s.records == 1 {
			s.first = tabular.Record{Place: record.Place, Cells: slices.Clone(record.Cells)}
		}
		for i, cell := range record.Cells {
			if !s.options.isNull(cell) {
				s.add(s.columns[i], cell, record.Place)
			}
		}
	}
}

// extend adds the columns that it has not met before.
func (s *survey) extend(names []string) {
	for _, name := range names[len(s.columns):] {
		s.columns = append(s.columns, &column{name: name, least: [2]float64{math.Inf(1), math.Inf(1)}})
	}
}

// enoughMisfits is where a column has shown itself to be text, after which it is not parsed again.
const enoughMisfits = 1000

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
	case len(e.text) <= len("false") && booleans[strings.ToLower(e.text)] != "":
		c.booleans++
	case isCode(e.text):
		c.codes++
	case isAddress(e.text):
		c.addresses++
	}
	if c.values-c.numbers.readings[c.numbers.best()].fits < enoughMisfits {
		c.addNumber(e, cell.Kind)
	}
	if c.values-c.times.readings[c.times.best()].fits < enoughMisfits {
		s.addTime(c, e)
	}
	if c.values-c.stamps < enoughMisfits && c.numbers.fitsAll() {
		s.addStamp(c, e.text)
	}
}

func (s *survey) addStamp(c *column, text string) {
	if number, ok := readNumber(text, c.numbers.best()); ok {
		spelled, _ := spellStamp(number)
		if instant, err := datetime.ParseTimestamptz([]byte(spelled), s.zone); err == nil {
			c.stamps++
			c.stampOrder.add(float64(instant))
		}
	}
}

func (c *column) addNumber(e example, kind tabular.Kind) {
	var read [2]string
	for convention := range read {
		number, ok := e.text, true
		if kind != tabular.Number {
			number, ok = readNumber(e.text, convention)
		}
		if c.numbers.readings[convention].add(ok, e); ok {
			value, _ := strconv.ParseFloat(number, 64)
			c.numberTypes[convention].add(number)
			c.numberOrder[convention].add(value)
			c.least[convention], c.greatest[convention] = min(c.least[convention], value), max(c.greatest[convention], value)
			read[convention] = number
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
		var spelled string
		spelled, instants[order], fits[order] = readTime(e.text, effective, s.zone)
		if c.times.readings[order].add(fits[order], e); fits[order] {
			c.timeOrder[order].add(float64(instants[order]))
			c.hasClock = c.hasClock || strings.Contains(spelled, ":") || compact.MatchString(spelled)
		}
	}
	if fits[0] && fits[1] && instants[0] != instants[1] && c.times.differs == nil {
		c.times.differs = &e
	}
}

// settle picks a reading for a column. If its own values allow both, the other columns may show the
// file's habit. It gives -1 if they do not.
func (s *survey) settle(c *column, of func(*column) *choice) int {
	if own := of(c); own.differs == nil || own.readings[0].fits != own.readings[1].fits {
		return own.best()
	}
	var shown [2]bool
	for _, other := range s.columns {
		if only := of(other).only(); only >= 0 && other.addresses < other.values {
			shown[only] = true
		}
	}
	if shown[0] == shown[1] {
		return -1
	}
	return slices.Index(shown[:], true)
}

func (s *survey) convention(c *column, delimiter rune, whole bool) (int, error) {
	if s.options.Decimal != "" {
		return slices.Index([]string{"point", "comma"}, s.options.Decimal), nil
	}
	convention := s.settle(c, func(c *column) *choice { return &c.numbers })
	switch hasComma := convention < 0 && strings.Contains(c.numbers.differs.text, ","); {
	case convention >= 0:
		return convention, nil
	case hasComma && whole, !hasComma && (delimiter == ',' || delimiter == 0):
		return decimalPoint, nil
	}
	return 0, tabular.Faultf("%s, column %q: %q could have decimals or thousands, and nothing in the input says which: pass --decimal point or --decimal comma",
		c.numbers.differs.place, c.name, c.numbers.differs.text)
}

func (s *survey) dateOrder(c *column) (int, error) {
	if s.options.DateOrder != "" {
		return dateOrders[s.options.DateOrder], nil
	}
	if order := s.settle(c, func(c *column) *choice { return &c.times }); order >= 0 {
		return order, nil
	}
	return 0, tabular.Faultf("%s, column %q: %q could have the day or the month first, and no date in the input says which: pass --date-order dmy or --date-order mdy",
		c.times.differs.place, c.name, c.times.differs.text)
}

// epoch recognizes how a column of numbers counts time, or gives nil.
func (s *survey) epoch(c *column, convention int) *epoch {
	if s.options.Epoch != "" {
		return findEpoch(func(e epoch) bool { return e.name == s.options.Epoch })
	}
	return findEpoch(func(e epoch) bool {
		return e.low <= c.least[convention] && c.greatest[convention] <= e.high && (e.micros != nil || 2*c.stamps > c.values)
	})
}

func isData(text string) bool {
	_, point := readNumber(text, decimalPoint)
	_, comma := readNumber(text, decimalComma)
	_, _, dmy := readTime(text, dayFirst, utc)
	_, _, mdy := readTime(text, monthFirst, utc)
	return (point || comma) && notFinite[strings.ToLower(text)] == "" || dmy || mdy
}

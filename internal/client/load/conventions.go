package load

import (
	"slices"
	"strings"

	"aurora-sql/internal/client/tabular"
)

// chooseReading picks one of two readings for a column. If its own values allow both, the other columns decide. It
// returns -1 if they do not.
func (s *survey) chooseReading(own *choice, shows func(*column) int) int {
	if own.differs == nil || own.readings[0].fits != own.readings[1].fits {
		return own.best()
	}
	return s.fileReading(shows)
}

// fileReading is the reading that some columns show and none contradicts, or -1.
func (s *survey) fileReading(shows func(*column) int) int {
	var shown [2]bool
	for _, other := range s.columns {
		if only := shows(other); only >= 0 {
			shown[only] = true
		}
	}
	if shown[0] == shown[1] {
		return -1
	}
	return slices.Index(shown[:], true)
}

func (s *survey) numbersShown(c *column) int {
	if !s.showsConvention(c) {
		return -1
	}
	return c.numbers.only()
}

func (s *survey) convention(c *column, whole bool) (int, error) {
	if s.options.Decimal != "" {
		return slices.Index([]string{"point", "comma"}, s.options.Decimal), nil
	}
	convention := s.chooseReading(&c.numbers, s.numbersShown)
	switch hasComma := convention < 0 && strings.Contains(c.numbers.differs.text, ","); {
	case convention >= 0:
		return convention, nil
	case hasComma && whole, !hasComma && (s.delimiter == ',' || s.delimiter == 0):
		return decimalPoint, nil
	}
	return 0, tabular.Faultf("%s, column %q: %q could have decimals or thousands, and nothing in the input says which: pass --decimal point or --decimal comma",
		c.numbers.differs.place, c.name, c.numbers.differs.text)
}

func (s *survey) dateOrder(c *column) (int, error) {
	if s.options.DateOrder != "" {
		return dateOrders[s.options.DateOrder], nil
	}
	if order := s.chooseReading(&c.times, func(other *column) int { return other.times.only() }); order >= 0 {
		return order, nil
	}
	return 0, tabular.Faultf("%s, column %q: %q could have the day or the month first, and no date in the input says which: pass --date-order dmy or --date-order mdy",
		c.times.differs.place, c.name, c.times.differs.text)
}

// epoch recognizes how a column of numbers counts time, or gives nil.
func (s *survey) epoch(c *column, convention int) *epoch {
	return s.epochOf(c.least[convention], c.greatest[convention], 2*c.stamps > c.values)
}

func (s *survey) epochOf(least, greatest float64, areStamps bool) *epoch {
	if s.options.Epoch != "" {
		return findEpoch(func(e epoch) bool { return e.name == s.options.Epoch })
	}
	return findEpoch(func(e epoch) bool {
		return e.low <= least && greatest <= e.high && (e.micros != nil || areStamps)
	})
}

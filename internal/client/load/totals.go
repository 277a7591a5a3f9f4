package load

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"aurora-sql/internal/client/tabular"
)

var totalsLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|gesamt):?$`)

// labelOfTotals finds the cell of a line that starts with a word such as Total, or gives -1.
func (s *survey) labelOfTotals(record tabular.Record) int {
	first := slices.IndexFunc(record.Cells, func(cell tabular.Cell) bool { return cell.Text != "" })
	if s.options.KeepTotals || first < 0 || len(record.Cells) < 2 {
		return -1
	}
	if cell := record.Cells[first]; cell.Kind != tabular.Plain || len(cell.Text) > len("grand totals:") || !totalsLabel.MatchString(cell.Text) {
		return -1
	}
	return first
}

// classifyLastLine decides whether a last line that starts with Total is data. The word alone proves nothing, since it
// is also a name. The line is left out only if it cannot be a row and has the sum of a column.
func (s *survey) classifyLastLine(record tabular.Record) error {
	label := s.labelOfTotals(record)
	var hasSum, hasOwnValues, isMismatch bool
	for i, c := range s.columns {
		var text string
		if i < len(record.Cells) {
			text = record.Cells[i].Text
		}
		isTimes, isNumbers := c.values > 0 && c.times.fitsAll(), c.values > 0 && c.numbers.fitsAll()
		switch {
		case i == label:
			isMismatch = isMismatch || isTimes || isNumbers
		case isBlank(text):
			isMismatch = isMismatch || c.values > 0 && c.values == s.records && (isTimes || isNumbers && timeRank(foldName(c.name, i, nil)) < len(timeNames))
		case isNumbers:
			hasSum = hasSum || c.addsUpTo(text)
		default:
			hasOwnValues = true
		}
	}
	switch {
	case isMismatch && hasSum:
		s.totals = record.Place
	case isMismatch, hasSum && !hasOwnValues && s.records > 1:
		return tabular.Faultf("%s starts with %q, and could be totals or data: leave it out with --skip-lines %d, or load it with --keep-totals",
			record.Place, record.Cells[label].Text, record.Place.Number)
	default:
		s.addRecord(record)
	}
	return nil
}

// addsUpTo reports whether text is the sum of the column, allowing for rounding to cents.
func (c *column) addsUpTo(text string) bool {
	for convention, sum := range c.sums {
		number, ok := readNumber(text, convention)
		total, _ := strconv.ParseFloat(number, 64)
		if ok && c.numbers.readings[convention].mismatch == nil && total != 0 && math.Abs(total-sum) <= 0.005+1e-9*math.Abs(total) {
			return true
		}
	}
	return false
}

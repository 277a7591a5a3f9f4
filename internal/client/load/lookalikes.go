package load

import (
	"cmp"
	"regexp"
	"strings"

	"aurora-sql/internal/client/tabular"
)

// lookalikes counts the values of a column that read as numbers and may well be something else.
type lookalikes struct {
	exponents, oddExponents int      // 1E3; 12E3, which no program writes for a number
	commas, pairs           int      // all that have a comma; those like 1,2
	debits                  int      // (5) and 5-
	pair, debit             *example // the first example of each
}

var (
	bareExponent = regexp.MustCompile(`^(\d+)[eE]\d+$`)
	pairOfCounts = regexp.MustCompile(`^(\d+),(0|[1-9]\d*)$`)
)

// longFraction is how many more digits it takes after a comma than before it to rule out a list.
const longFraction = 4

func (l *lookalikes) addLookalike(e example) {
	if _, ok := cutDebit(e.text); ok {
		l.debits, l.debit = l.debits+1, cmp.Or(l.debit, &e)
	}
	if !strings.ContainsAny(e.text, "eE,") {
		return
	}
	if match := bareExponent.FindStringSubmatch(e.text); match != nil {
		if l.exponents++; len(match[1]) > 1 {
			l.oddExponents++
		}
	}
	if strings.Contains(e.text, ",") {
		l.commas++
	}
	if match := pairOfCounts.FindStringSubmatch(e.text); match != nil && len(match[2])-len(match[1]) < longFraction {
		l.pairs, l.pair = l.pairs+1, cmp.Or(l.pair, &e)
	}
}

// hasCodes is true of a column in which E is likelier a letter than an exponent.
func (c *column) hasCodes() bool {
	return c.exponents == c.values || c.oddExponents > 0 && c.exponents+c.digits == c.values
}

// mayHaveLists reports whether a column's values, such as 1,2, could be either lists or numbers with decimal commas.
func (c *column) mayHaveLists() bool {
	return c.numbers.only() == decimalComma && c.pairs > 0 && c.pairs == c.commas
}

// showsConvention says whether the way a column's numbers are written may be taken for the file's.
func (s *survey) showsConvention(c *column) bool {
	switch {
	case c.addresses == c.values:
		return false
	case !c.mayHaveLists():
		return true
	case c.declared != nil:
		return isNumber(*c.declared)
	}
	return s.delimiter == ';' // a file uses semicolons because its commas are decimal
}

// holdsLists decides between lists and decimals for a column that may have either.
func (j *job) holdsLists(c *column, name string) (bool, error) {
	switch usual := j.survey.fileReading(j.survey.numbersShown); {
	case j.Decimal != "":
		return j.Decimal == "point", nil
	case usual == decimalComma:
		return false, nil
	case usual == decimalPoint:
		j.note("Column %s is text, because %q is not written like the other numbers. Pass --type %s=numeric if it is one.", name, c.pair.text, name)
		return true, nil
	case j.survey.delimiter != ',' && !j.layout.IsJSON:
		j.note("Column %s is read as numbers with decimal commas. Pass --type %s=text if %q is a list.", name, name, c.pair.text)
		return false, nil
	}
	return false, tabular.Faultf("%s, column %q: %q could be a number or a list, and nothing in the input says which: pass --decimal comma or --type %s=text",
		c.pair.place, c.name, c.pair.text, name)
}

package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// sampledRows is how many rows are examined to find the separator and the header.
const sampledRows = 100

// delimiters come in the order that settles a tie: a comma is the likeliest to be part of a value.
var delimiters = []rune{'\t', ';', '|', ','}

// excelHint is the line by which Excel is told the separator.
var excelHint = regexp.MustCompile(`^"?sep=(.)"?[\r\n]`)

// distinct counts the different values, which for a header is all of them.
func (r row) distinct() int {
	return len(slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(r.fields), isEmpty)))))
}

func (r row) count(which func(string) bool) (n int) {
	for _, field := range r.fields {
		if field != "" && which(field) {
			n++
		}
	}
	return n
}

func (r row) filled() int { return r.count(func(string) bool { return true }) }

// spans is true of a row that names every column, except perhaps a first one of labels.
func (r row) spans(width int) bool {
	return r.filled() == width || width > 2 && r.filled() == width-1 && r.fields[0] == ""
}

func isEmpty(field string) bool { return field == "" }

// sampled is a row of the sample, with its text.
type sampled struct {
	row
	raw []byte
}

// sample gives the first rows that are not blank. It passes over bad ones, which are met again when the
// rows are read, and gives the first such fault.
func (l *Layout) sample(text []byte, delimiter rune) (rows []sampled, fault error) {
	in := newCSVReader(bytes.NewReader(text), delimiter)
	for bad := 0; len(rows)+bad < sampledRows; {
		switch r, err := in.next(); {
		case err != nil:
			if _, isBad := errors.AsType[BadRecord](err); !isBad {
				return rows, cmp.Or(fault, err)
			}
			if r.line >= l.HeaderLine && !slices.Contains(l.SkipLines, r.line) {
				if bad, fault = bad+1, cmp.Or(fault, err); len(rows) == 0 { // it may be the header
					return nil, fault
				}
			}
		case r.filled() > 0 && r.line >= l.HeaderLine && !slices.Contains(l.SkipLines, r.line):
			rows = append(rows, sampled{r.clone(), bytes.Clone(in.source.raw)})
		}
	}
	return rows, fault
}

func (l *Layout) findTable(text []byte, complete bool, hints Hints) error {
	if end := bytes.LastIndexAny(text, "\r\n"); !complete && end >= 0 {
		text = text[:end+1]
	}
	if hint := excelHint.FindSubmatch(text); hint != nil {
		l.Delimiter, l.SkipLines = []rune(string(hint[1]))[0], append(slices.Clone(l.SkipLines), 1)
	}
	if l.Delimiter == 0 {
		l.Delimiter = l.likeliestDelimiter(text, hints)
	}
	rows, err := l.sample(text, l.Delimiter)
	if len(rows) == 0 {
		return fmt.Errorf("no header was found: %w", Fault{err})
	}
	header := 0
	if l.HeaderLine == 0 && !l.NoHeader {
		var rival int
		if header, rival = findHeader(rows, hints); rival >= 0 {
			return Faultf("the header could be line %d, or line %d with names of groups above it: pass --header-line", rows[rival].line, rows[header].line)
		} else if header < 0 {
			return Faultf("line %d looks like data, so there seems to be no header: pass --no-header, or say where it is with --header-line", rows[0].line)
		}
	}
	if l.NoHeader {
		l.HeaderLine, l.names = 0, make([]string, len(rows[0].fields))
		for i := range l.names {
			l.names[i] = fmt.Sprint("column_", i+1)
		}
		return nil
	}
	if l.HeaderLine, l.names, l.header = rows[header].line, rows[header].fields, rows[header].raw; header > 0 {
		l.Notes = append(l.Notes, fmt.Sprintf("Line %d is the header, and those above it are left out.", l.HeaderLine))
	}
	return l.encoding.check(l.header, Place{l.HeaderLine, true})
}

// likeliestDelimiter is the one that cuts the most rows into the same number of fields.
func (l *Layout) likeliestDelimiter(text []byte, hints Hints) rune {
	best, bestScore := ',', 0
	for _, delimiter := range delimiters {
		rows, _ := l.sample(text, delimiter)
		widths := map[int]int{}
		for _, r := range rows {
			widths[len(r.fields)]++
		}
		header := 0
		if l.HeaderLine == 0 && !l.NoHeader {
			header, _ = findHeader(rows, hints)
		}
		if len(rows) == 0 {
			continue
		}
		// With one column, a comma can only be a decimal one.
		if width := len(rows[max(header, 0)].fields); width == 1 && delimiter == ',' && bestScore == 0 && widths[1] < len(rows) {
			return ';'
		} else if width > 1 && widths[width] > bestScore {
			best, bestScore = delimiter, widths[width]
		}
	}
	return best
}

// findHeader picks the row that names the most known columns. Failing that, it is the one with the most
// different words above the first full row of data, and there is none if no row is above that. A rival,
// if it is not -1, is a row above the header that is as likely to be it.
func findHeader(rows []sampled, hints Hints) (header, rival int) {
	width, known := 0, 0
	for i, r := range rows {
		if width = max(width, r.filled()); r.count(hints.IsColumn) > known {
			header, known = i, r.count(hints.IsColumn)
		}
	}
	if known > 0 {
		return header, -1
	}
	header, rival = -1, -1
	for i, r := range rows {
		switch hasData := r.count(hints.IsData) > 0; {
		case hasData && (r.filled() == width || header >= 0 && rows[header].filled() >= width-1 && rows[header].filled() > 1):
			return plausible(rows, header, width), rival
		case hasData, strings.HasPrefix(r.fields[0], "#") && r.filled() < width:
		case header < 0:
			header = i
		case r.distinct() > rows[header].distinct():
			above, overData := rows[header], startsData(rows, i+1, hints)
			switch isNext := r.line == above.line+1; {
			case above.isTitle(width), !above.spans(width) && (overData || !isNext):
				header, rival = i, -1
			case !above.spans(width), i == header+1 && overData && above.mayNameGroups():
				header, rival = i, header
			}
		}
	}
	return header, rival
}

// isTitle is true of a row that leaves half the columns unnamed, or has one text in all of them.
func (r row) isTitle(width int) bool { return 2*r.filled() <= width || width > 2 && r.distinct() == 1 }

// mayNameGroups reports whether a row could label groups of columns: any name that repeats does so only consecutively.
func (r row) mayNameGroups() bool {
	return len(slices.Compact(slices.DeleteFunc(slices.Clone(r.fields), isEmpty))) == r.distinct()
}

func startsData(rows []sampled, i int, hints Hints) bool {
	return i < len(rows) && rows[i].count(hints.IsData) > 0
}

// plausible returns header, or -1 if that row is only a title right above the data.
func plausible(rows []sampled, header, width int) int {
	if header >= 0 && width > 2 && rows[header].filled() == 1 {
		return -1
	}
	return header
}

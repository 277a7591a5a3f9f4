package tabular

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// tableReader reads delimited text, such as CSV or TSV.
type tableReader struct {
	*Layout
	in    *csvReader
	cells []Cell
}

func (t *tableReader) Names() []string { return t.names }

func (t *tableReader) Raw() []byte { return t.in.source.raw }

func (t *tableReader) Next() (Record, error) {
	r, err := t.nextRow()
	if err != nil {
		return Record{}, err
	}
	place := Place{r.line, true}
	if err := t.encoding.check(t.Raw(), place); err != nil {
		return Record{}, BadRecord{err}
	}
	if err := t.checkWidth(r); err != nil {
		return Record{}, err
	}
	// As for COPY, "" is an empty string and not NULL, unless the writer puts every field in quotes.
	quotesMatter := slices.Contains(r.quoted, false)
	t.cells = t.cells[:0]
	for i, field := range r.fields[:min(len(r.fields), len(t.names))] {
		if field == "" && (!quotesMatter || !r.isQuoted(i)) || field == `\N` && !r.isQuoted(i) {
			t.cells = append(t.cells, Cell{})
		} else {
			t.cells = append(t.cells, Cell{Plain, field})
		}
	}
	return Record{place, t.cells}, nil
}

// nextRow passes over what is above the header, blank rows, comments, and the header again.
func (t *tableReader) nextRow() (row, error) {
	for {
		r, err := t.in.next()
		if _, isBad := errors.AsType[BadRecord](err); err != nil && !isBad {
			return r, err
		}
		switch hasColumns := len(t.names) > 1; {
		case r.line <= t.HeaderLine, slices.Contains(t.SkipLines, r.line):
		case err != nil:
			return r, err
		case r.filled() == 0:
		case len(r.fields) < len(t.names) && (strings.HasPrefix(r.fields[0], "#") || r.fields[0] == "```" || r.fields[0] == "\x1a"):
			t.note(fmt.Sprintf("Short lines that start with %.1q are left out.", r.fields[0]))
		case hasColumns && r.line == t.HeaderLine+1 && !t.NoHeader && r.count(isDashes) == r.filled():
			t.note(fmt.Sprintf("Line %d has only dashes, and is left out.", r.line))
		case hasColumns && slices.Equal(r.fields, t.names):
			t.note("Lines that repeat the header are left out.")
		default:
			return r, nil
		}
	}
}

func isDashes(field string) bool { return strings.Trim(field, "-–—") == "" }

func (t *tableReader) checkWidth(r row) error {
	named := len(t.names)
	for named > 0 && t.names[named-1] == "" {
		named-- // a separator at the end of the header
	}
	if extra := (row{fields: r.fields[min(len(r.fields), len(t.names)):]}); extra.filled() > 0 {
		return badRecordf("line %d has %d fields, and the header %d: quote any value that has a %q in it, or leave the line out with --skip-lines %[1]d",
			r.line, len(r.fields), len(t.names), t.Delimiter)
	}
	if len(r.fields) < named && !t.PadRows {
		return badRecordf("line %d has only %d of the header's %d fields: pass --pad-rows if the rest are empty, or leave it out with --skip-lines %[1]d",
			r.line, len(r.fields), named)
	}
	return nil
}

package tabular

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

var totalsLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|gesamt):?$`)

// tableReader reads CSV and its kin.
type tableReader struct {
	*Layout
	splitter splitter
	cells    []Cell
	pending  *row // read ahead, to see whether a row of totals is the last
	// labelled says that an earlier row had the label of totals, which is then just a value.
	labelled bool
}

func (t *tableReader) Names() []string { return t.names }

func (t *tableReader) Next() (Record, error) {
	r, err := t.nextRow()
	if err == nil && t.looksLikeTotals(r) {
		r.fields = slices.Clone(r.fields)
		following, err := t.nextRow()
		if errors.Is(err, io.EOF) {
			t.note(fmt.Sprintf("Line %d has totals, and is left out. Pass --keep-totals if it is data.", r.line))
		}
		if err != nil {
			return Record{}, err
		}
		t.pending, t.labelled = &following, true
	}
	if err != nil {
		return Record{}, err
	}
	return t.record(r)
}

func (l *Layout) note(text string) {
	if !slices.Contains(l.Notes, text) {
		l.Notes = append(l.Notes, text)
	}
}

func (t *tableReader) looksLikeTotals(r row) bool {
	first := slices.IndexFunc(r.fields, func(field string) bool { return field != "" })
	return !t.KeepTotals && !t.labelled && len(t.names) > 1 && len(r.fields[first]) <= len("grand totals:") && totalsLabel.MatchString(r.fields[first])
}

// nextRow passes over what is above the header, blank rows, comments, and the header again.
func (t *tableReader) nextRow() (row, error) {
	if r := t.pending; r != nil {
		t.pending = nil
		return *r, nil
	}
	for {
		fields, line, err := t.splitter.next()
		r := row{line, fields}
		if err != nil {
			return r, err
		}
		isComment := len(fields) < len(t.names) && (strings.HasPrefix(fields[0], "#") || fields[0] == "```" || fields[0] == "\x1a")
		switch {
		case line <= t.HeaderLine, r.filled() == 0, slices.Contains(t.SkipLines, line):
		case isComment:
			t.note(fmt.Sprintf("Short lines that start with %.1q are left out.", fields[0]))
		case line == t.HeaderLine+1 && !t.NoHeader && len(t.names) > 1 && r.count(isDashes) == r.filled():
			t.note(fmt.Sprintf("Line %d has only dashes, and is left out.", line))
		case slices.Equal(fields, t.names):
			t.note("Lines that repeat the header are left out.")
		default:
			return r, nil
		}
	}
}

func isDashes(field string) bool { return strings.Trim(field, "-–—") == "" }

func (t *tableReader) record(r row) (Record, error) {
	place, named := Place{r.line, true}, len(t.names)
	for named > 0 && t.names[named-1] == "" {
		named-- // a separator at the end of the header
	}
	if extra := (row{fields: r.fields[min(len(r.fields), len(t.names)):]}); extra.filled() > 0 {
		return Record{}, Faultf("%s has %d fields, and the header %d: quote any value that has a %q in it, or leave the line out with --skip-lines %d",
			place, len(r.fields), len(t.names), t.Delimiter, r.line)
	}
	if len(r.fields) < named && !t.PadRows {
		return Record{}, Faultf("%s has only %d of the header's %d fields: pass --pad-rows if the rest are empty, or leave it out with --skip-lines %d",
			place, len(r.fields), named, r.line)
	}
	t.cells = t.cells[:0]
	for _, field := range r.fields[:min(len(r.fields), len(t.names))] {
		if field == "" || field == `\N` {
			t.cells = append(t.cells, Cell{})
		} else {
			t.cells = append(t.cells, Cell{Plain, field})
		}
	}
	return Record{place, t.cells}, nil
}

// Package csv converts rows to and from CSV, by the rules of PostgreSQL's COPY.
//
// It is kinder than COPY to files as people save them: lines may end in any way, blank ones are passed over unless there
// is only one column, and \. is just data. A header sends fields to columns by name.
package csv

import (
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/rowformat"
)

// Dialect is a way of writing CSV.
type Dialect struct {
	options   rowformat.Options
	hasHeader bool
}

// Punctuation names the options of COPY that a dialect may have.
var Punctuation = []string{"delimiter", "quote", "escape", "null"}

// NewDialect checks those of Punctuation that are given, and fills in COPY's defaults for the rest.
func NewDialect(given map[string]string, hasHeader bool) (Dialect, error) {
	var list []rowformat.Option
	add := func(name, value string) {
		list = append(list, rowformat.Option{Name: name, Value: value, HasValue: true, Location: -1})
	}
	add("format", "csv")
	add("header", strconv.FormatBool(hasHeader))
	for _, name := range Punctuation {
		if value, isGiven := given[name]; isGiven {
			add(name, value)
		}
	}
	options, err := rowformat.ParseOptions(list, rowformat.From, nil)
	if err != nil {
		err = sqlerr.New(sqlerr.InvalidParameterValue, "%s", strings.Replace(err.Error(), "COPY ", "CSV ", 1))
	}
	return Dialect{options, hasHeader}, err
}

// IsQuoted reports whether a record begins with a quote.
func (d *Dialect) IsQuoted(record []byte) bool {
	return len(record) > 0 && record[0] == d.options.Quote()
}

// cut splits off the first record of a text, and its line ending.
func (d *Dialect) cut(text []byte) (record, rest []byte) {
	length := d.options.RecordLength(text)
	record, rest = text[:length], text[length:]
	if len(rest) > 1 && rest[0] == '\r' && rest[1] == '\n' {
		return record, rest[2:]
	}
	return record, rest[min(1, len(rest)):]
}

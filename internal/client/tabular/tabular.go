// Package tabular reads rows from Parquet, and from CSV, TSV and JSON as people and their spreadsheets save them. It
// finds the separator and the header. What the values mean is package load's concern.
package tabular

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"

	"aurora-sql/internal/format/parquet"
	"aurora-sql/internal/value/types"
)

// Options overrule what would be guessed. The zero value guesses everything.
type Options struct {
	Format     string // csv, tsv, json or parquet
	Delimiter  rune
	HeaderLine int // from 1
	NoHeader   bool
	SkipLines  []int
	PadRows    bool
	KeepTotals bool
	// ContinueOnError says that the caller reads on after a BadRecord. JSON lines are then read one by one.
	ContinueOnError bool
}

// Kind says how a value was written.
type Kind uint8

// The kinds. Only JSON and Parquet have those after Plain.
const (
	Missing Kind = iota
	Plain        // a field of CSV
	String
	Number
	Boolean
	Nested // an object or an array
)

// Cell is one value.
type Cell struct {
	Kind Kind
	Text string
}

// Record is one row. Its cells are in the order of Names, and may stop short of their end.
type Record struct {
	Place Place
	Cells []Cell
}

// Place is where a record is: a line of CSV, or the count of a JSON object or a row of Parquet.
type Place struct {
	Number int
	IsLine bool
}

func (p Place) String() string {
	if p.IsLine {
		return fmt.Sprint("line ", p.Number)
	}
	return fmt.Sprint("record ", p.Number)
}

// Reader gives records one at a time.
type Reader interface {
	// Next returns a record that is valid until the next call, or io.EOF.
	Next() (Record, error)
	// Names are those of the columns so far, as written. JSON may add to them at any record.
	Names() []string
	// Raw returns the record that Next has just returned or refused, as it was written. It is valid until the next call
	// to Next.
	Raw() []byte
}

// Layout is what a sample has shown of a file, and so how to read it.
type Layout struct {
	Options
	IsJSON bool
	// Types has those of the columns, if the input states them.
	Types []types.Type
	// Notes say what will be left out, or read with some liberty.
	Notes []string

	encoding Encoding
	names    []string
	header   []byte
	wrapper  string // the member of a JSON document that holds the records
	byLine   bool   // each line is one JSON object
	parquet  *parquet.File
}

// Header is the line that names the columns, as it was written, or nil if there is none.
func (l *Layout) Header() []byte { return l.header }

func (l *Layout) note(text string) {
	if !slices.Contains(l.Notes, text) {
		l.Notes = append(l.Notes, text)
	}
}

// Hints are what the caller knows that helps to find the header.
type Hints struct {
	IsData   func(text string) bool // a number or a date, say
	IsColumn func(name string) bool // of the relation that is being loaded, if there is one
}

// Fault is something wrong with the input, or unclear in it.
type Fault struct{ error }

// Faultf makes a Fault.
func Faultf(format string, args ...any) error { return Fault{fmt.Errorf(format, args...)} }

// BadRecord is a Fault of one record, after which a Reader can go on.
type BadRecord struct{ Fault error }

func (b BadRecord) Error() string { return b.Fault.Error() }

func (b BadRecord) Unwrap() error { return b.Fault }

func badRecordf(format string, args ...any) error { return BadRecord{Faultf(format, args...)} }

var startOfMarkup = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table)`)

// startOfJSON also takes a comment or a code fence, so that the error is about those.
var startOfJSON = regexp.MustCompile(`^\s*(\{\s*["}/]|\[\s*[{\]/]|//|/\*|\x60+\w*\s*[{[])`)

// Detect looks at the start of some text. If that is not all of it, its last record may be cut short.
func Detect(sample []byte, complete bool, encoding Encoding, options Options, hints Hints) (*Layout, error) {
	switch {
	case len(bytes.TrimSpace(sample)) == 0:
		return nil, Faultf("the input is empty")
	case options.Format == "parquet":
		return nil, Faultf("the input is not a Parquet file")
	case slices.Contains(sample[:min(len(sample), 2)], 0), bytes.Count(sample, []byte{0}) > len(sample)/4:
		return nil, Faultf("the input has NUL bytes, so it is binary or in UTF-16: for that, pass --encoding utf-16le or --encoding utf-16be")
	case options.Format == "" && startOfMarkup.Match(sample):
		return nil, Faultf("the input is XML or HTML: %s", export)
	}
	l := &Layout{Options: options, encoding: encoding, IsJSON: options.Format == "json" || options.Format == "" && startOfJSON.Match(sample)}
	if l.IsJSON {
		l.findWrapper(sample, complete, hints)
		l.byLine = l.ContinueOnError && l.wrapper == "" && isJSONLines(sample)
		return l, nil
	}
	if l.Format == "tsv" && l.Delimiter == 0 {
		l.Delimiter = '\t'
	}
	return l, l.findTable(sample, complete, hints)
}

// Read reads the whole text from its start.
func (l *Layout) Read(text io.Reader) Reader {
	switch {
	case l.parquet != nil:
		return newParquetReader(l)
	case l.IsJSON:
		return newJSONReader(text, l)
	}
	return &tableReader{Layout: l, in: newCSVReader(text, l.Delimiter)}
}

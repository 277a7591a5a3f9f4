// Package tabular reads rows from CSV, TSV and JSON, as people and their spreadsheets save them. It
// finds the encoding, the separator and the header. What the values mean is package load's concern.
package tabular

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
)

// Options overrule what would be guessed. The zero value guesses everything.
type Options struct {
	Format     string // csv, tsv or json
	Delimiter  rune
	HeaderLine int // from 1
	NoHeader   bool
	SkipLines  []int
	PadRows    bool
	KeepTotals bool
}

// Kind says how a value was written.
type Kind uint8

// The kinds. Only JSON has those after Plain.
const (
	Missing Kind = iota
	Plain        // a field of CSV
	String
	Number
	Boolean
	Nested // an object or an array, as JSON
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

// Place is where a record is: a line of CSV, or the count of a JSON object.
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
	// Next lends a record, or gives io.EOF.
	Next() (Record, error)
	// Names are those of the columns so far, as written. JSON may add to them at any record.
	Names() []string
}

// Layout is what a sample has shown of a file, and so how to read it.
type Layout struct {
	Options
	IsJSON bool
	// Notes say what will be left out, or read with some liberty.
	Notes []string

	names   []string
	wrapper string // the member of a JSON document that holds the records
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

var startOfJSON = regexp.MustCompile(`^\s*(\{\s*["}/]|\[\s*[{\]/]|//|/\*|\x60+\w*\s*[{[])`)

// Detect looks at the start of some text. If that is not all of it, its last record may be cut short.
func Detect(sample []byte, complete bool, options Options, hints Hints) (*Layout, error) {
	if len(bytes.TrimSpace(sample)) == 0 {
		return nil, Faultf("the input is empty")
	}
	l := &Layout{Options: options, IsJSON: options.Format == "json" || options.Format == "" && startOfJSON.Match(sample)}
	if l.IsJSON {
		l.findWrapper(sample, complete, hints)
		return l, nil
	}
	if l.Format == "tsv" && l.Delimiter == 0 {
		l.Delimiter = '\t'
	}
	return l, l.findTable(sample, complete, hints)
}

// Read reads the whole text from its start.
func (l *Layout) Read(text io.Reader) Reader {
	if l.IsJSON {
		return newJSONReader(l.asJSON(text), l.wrapper)
	}
	return &tableReader{Layout: l, splitter: splitter{in: bufio.NewReaderSize(text, 64<<10), delimiter: l.Delimiter}}
}

package rowformat

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Decoder reads the data of a COPY FROM. Set its exported fields, if at all, before the first Next.
type Decoder struct {
	// Ready reports whether the source can be read without waiting. If it cannot, Next first
	// returns the rows that it has, then an empty train, and only then waits.
	Ready func() bool
	// OnBadRow is told of each row that is skipped, rather than failing the COPY, for its values or
	// its number of fields. Raw is the line, made valid UTF-8, and nil in the binary format. It is
	// valid during the call only.
	OnBadRow func(line int64, raw []byte, err error)

	source      io.Reader
	relation    string
	columns     []Column
	options     Options
	zone        *datetime.Zone
	parsers     []codec.Parser
	fastParsers []fastParser
	stopSet     *stopSet // nil in the binary format

	*workspace
	line       int64 // how many lines have been taken
	ending     lineEnding
	search     lineSearch
	runLimit   int
	wantHeader bool
	ended      bool // the end marker or trailer has been read
	paused     bool // an empty train has announced that the next read may wait
	err        error
}

// workspace is the memory that one Decoder passes on to the next.
type workspace struct {
	in        input
	out       *train.Train
	memory    train.Reusable // of out
	stops     []uint32       // the positions of the stops ahead, preceded by that of the last one consumed
	bounds    []uint32       // two for each field of a run that has quotes
	run       run
	column    columnFields // one column of the run
	fields    []field      // the fields of one line
	unescaped []byte
}

var workspaces = sync.Pool{New: func() any {
	w := new(workspace)
	w.in.resize(bufferSize)
	return w
}}

// prepare empties the workspace, and gives its train the types of the columns.
func (w *workspace) prepare(columns []Column) {
	w.in = input{buffer: w.in.buffer, stops: w.in.stops}
	w.out = w.memory.Retype(lists.Map(columns, func(column Column) types.Type { return column.Type }))
}

// errNeedInput means that the buffer does not hold the whole of the next row.
var errNeedInput = errors.New("more input is needed")

// NewDecoder reads rows for the named relation. A timestamptz that names no zone is in the given one.
func NewDecoder(source io.Reader, columns []Column, options Options, zone *datetime.Zone, relation string) *Decoder {
	d := &Decoder{
		source: source, relation: relation, columns: columns, options: options, zone: zone,
		workspace:  workspaces.Get().(*workspace),
		runLimit:   1,
		wantHeader: options.header || options.Format == Binary,
	}
	for _, column := range columns {
		if options.Format == Binary {
			d.parsers = append(d.parsers, codec.BinaryParserFrom(options.Charset, column.Type))
		} else {
			d.parsers = append(d.parsers, codec.ValidTextParser(column.Type, zone))
			d.fastParsers = append(d.fastParsers, fastParserFor(column.Type, options.null))
		}
	}
	if options.Format != Binary {
		d.source, d.stopSet = options.Charset.NewReader(source), new(options.stopSet())
	}
	d.prepare(columns)
	return d
}

// Close gives the decoder's memory, with the last train, to a later one. It leaves the source alone.
func (d *Decoder) Close() {
	if d.workspace != nil && d.in.room() == bufferSize {
		workspaces.Put(d.workspace)
	}
	d.workspace, d.err = nil, io.ErrClosedPipe
}

// Next returns the next train, valid until the next call, or io.EOF once the source has ended. The rows before an error
// come first; from then on every call returns the error.
func (d *Decoder) Next() (*train.Train, error) {
	if d.err != nil {
		return nil, d.err
	}
	d.out.Reset()
	for d.err == nil && !d.out.Full() {
		if d.err = d.decode(); !errors.Is(d.err, errNeedInput) {
			continue
		}
		if d.Ready != nil && !d.paused && !d.Ready() {
			d.err, d.paused = nil, d.out.Len == 0
			return d.out, nil
		}
		d.paused = false
		if d.err = d.in.fill(d.source, d.stopSet); errors.Is(d.err, errLineTooLong) {
			d.err = d.atLine(d.err, d.line+1)
		}
	}
	if d.out.Len == 0 {
		return nil, d.err
	}
	return d.out, nil
}

// decode takes some rows from the buffer, no more than the train has room for.
func (d *Decoder) decode() error {
	switch {
	case d.options.Format == Binary:
		return d.decodeBinary()
	case d.ended:
		// Data after the end marker is skipped, but must be read, since the client may still abort the COPY.
		d.in.start = d.in.end
		return d.outOfInput()
	case d.in.start == d.in.end && (!d.wantHeader || !d.in.atEOF): // empty data has an empty header
		return d.outOfInput()
	case d.decodeRun():
		return nil
	}
	return d.decodeLine()
}

// outOfInput is the outcome when the buffer ends between rows.
func (d *Decoder) outOfInput() error {
	if d.in.atEOF {
		return io.EOF
	}
	return errNeedInput
}

// endRow keeps the row whose values were just appended, or removes them if the row has an error.
func (d *Decoder) endRow(raw []byte, fault error) error {
	if fault == nil {
		fault = d.checkNotNull(raw)
	}
	if fault == nil {
		d.out.Len++
		return nil
	}
	for _, column := range d.out.Columns {
		column.Truncate(d.out.Len)
	}
	if d.OnBadRow == nil {
		return fault
	}
	if codec.CheckEncoding(raw) != nil {
		replacement := []byte(string(utf8.RuneError))
		raw = bytes.ReplaceAll(bytes.ToValidUTF8(raw, replacement), []byte{0}, replacement)
	}
	d.OnBadRow(d.line, raw, fault)
	return nil
}

func (d *Decoder) checkNotNull(raw []byte) error {
	for i := range d.columns {
		if column := &d.columns[i]; column.NotNull && d.out.Columns[i].IsNull(d.out.Len) {
			err := sqlerr.New(sqlerr.NotNullViolation,
				`null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, d.relation)
			err.Table, err.Column = d.relation, column.Name
			return d.inLine(err.WithDetail("Failing row contains (%s).", DescribeRow(d.out, d.out.Len, d.zone)), raw)
		}
	}
	return nil
}

// PostgreSQL shows at most this many bytes of a value in a detail, and of data in a context.
const (
	detailWidth  = 64
	contextWidth = 100
)

// DescribeRow lists a row's values as PostgreSQL does in the detail of an error.
func DescribeRow(t *train.Train, row int, zone *datetime.Zone) string {
	values := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		values[i] = abridge([]byte(codec.Format(column.Value(row), zone)), detailWidth)
	}
	return strings.Join(values, ", ")
}

func abridge(text []byte, width int) string {
	if len(text) <= width {
		return string(text)
	}
	for !utf8.RuneStart(text[width]) {
		width--
	}
	return string(text[:width]) + "..."
}

func formatError(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, format, args...)
}

func (d *Decoder) atLine(err error, line int64) error {
	return sqlerr.From(err).WithWhere("COPY %s, line %d", d.relation, line)
}

// inLine places an error in the line just taken, and shows the line unless the format is binary.
func (d *Decoder) inLine(err error, raw []byte) error {
	if d.options.Format == Binary {
		return d.atLine(err, d.line)
	}
	return sqlerr.From(err).WithWhere(`COPY %s, line %d: "%s"`, d.relation, d.line, abridge(raw, contextWidth))
}

// inColumn places an error in a column of the line just taken, and shows the value likewise.
func (d *Decoder) inColumn(err error, column int, value []byte) error {
	placed := sqlerr.From(err).WithWhere("COPY %s, line %d, column %s", d.relation, d.line, d.columns[column].Name)
	if d.options.Format != Binary {
		placed.Where += `: "` + abridge(value, contextWidth) + `"`
	}
	return placed
}

package rowformat

import (
	"encoding/binary"
	"slices"
	"strings"

	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The types of the messages.
const (
	dataRow  = 'D'
	copyData = 'd'
)

// Encoder turns the rows of one result into protocol messages, one for each row.
type Encoder struct {
	message   byte
	columns   []columnEncoder
	delimited *fieldWriter // nil if each field has its length before it
	header    []string
	// preamble is the binary COPY header until it is sent. Clients expect it in the same message as
	// whatever follows it.
	preamble string
}

// NewDataRowEncoder makes DataRow messages, with each column in the format that it asks for.
func NewDataRowEncoder(columns []Column, zone *datetime.Zone) *Encoder {
	e := &Encoder{message: dataRow}
	for _, column := range columns {
		e.columns = append(e.columns, newColumnEncoder(column, column.Binary, zone))
	}
	return e
}

// NewCopyEncoder makes the CopyData messages of a COPY TO.
func NewCopyEncoder(columns []Column, options Options, zone *datetime.Zone) *Encoder {
	e := &Encoder{message: copyData}
	for _, column := range columns {
		e.columns = append(e.columns, newColumnEncoder(column, options.Format == Binary, zone))
		if options.header {
			e.header = append(e.header, column.Name)
		}
	}
	if options.Format == Binary {
		e.preamble = binarySignature + strings.Repeat("\x00", 8) // no flags and no extension
	} else {
		e.delimited = newFieldWriter(options, len(columns))
	}
	return e
}

func newColumnEncoder(column Column, isBinary bool, zone *datetime.Zone) columnEncoder {
	switch t := column.Type; {
	case t.IsString():
		return columnEncoder{format: codec.TextFormatter(t, zone), encoding: asString}
	case !isBinary:
		return columnEncoder{format: column.Style.TextFormatter(t, zone), encoding: formatted}
	case t.Layout() == types.Ints && t.Size() == 8:
		return columnEncoder{format: codec.BinaryFormatter(t), encoding: asInt64, isBinary: true}
	case t.Kind == types.Int4 || t.Kind == types.Date:
		return columnEncoder{format: codec.BinaryFormatter(t), encoding: asInt32, isBinary: true}
	}
	return columnEncoder{format: codec.BinaryFormatter(column.Type), encoding: formatted, isBinary: true}
}

// AppendHeader appends what comes before the rows, if anything does.
func (e *Encoder) AppendHeader(dst []byte) []byte {
	if !e.hasHeaderLine() {
		return dst
	}
	return finish(e.AppendHeaderLine(e.begin(dst)), len(dst))
}

func (e *Encoder) hasHeaderLine() bool { return e.delimited != nil && e.delimited.header }

// AppendHeaderLine appends the names of the columns, without framing, if the options of a COPY ask for them.
func (e *Encoder) AppendHeaderLine(dst []byte) []byte {
	if !e.hasHeaderLine() {
		return dst
	}
	for i, name := range e.header {
		dst = e.delimited.separate(dst, i)
		dst = e.delimited.protect(append(dst, name...), len(dst), false)
	}
	return append(dst, '\n')
}

// AppendLine appends one row of a COPY in the text or CSV format, without framing.
func (e *Encoder) AppendLine(dst []byte, t *train.Train, row int) []byte {
	return append(e.appendDelimited(dst, t.Columns[:len(e.columns)], row), '\n')
}

// AppendRows appends a message for each of the rows from start up to end.
func (e *Encoder) AppendRows(dst []byte, t *train.Train, start, end int) []byte {
	if e.preamble != "" && start < end {
		message := len(dst)
		dst = slices.Insert(e.appendCounted(dst, t, start, start+1), message+frameSize, []byte(e.preamble)...)
		dst, start, e.preamble = finish(dst, message), start+1, ""
	}
	if e.delimited == nil {
		return e.appendCounted(dst, t, start, end)
	}
	for row := start; row < end; row++ {
		dst = finish(e.AppendLine(e.begin(dst), t, row), len(dst))
	}
	return dst
}

// AppendTrailer appends what comes after the rows, if anything does.
func (e *Encoder) AppendTrailer(dst []byte) []byte {
	if e.message != copyData || e.delimited != nil {
		return dst
	}
	return finish(binary.BigEndian.AppendUint16(e.begin(dst), binaryTrailer&0xffff), len(dst))
}

// begin starts a message, whose length finish fills in.
func (e *Encoder) begin(dst []byte) []byte {
	dst = append(dst, e.message, 0, 0, 0, 0)
	if e.preamble != "" {
		dst, e.preamble = append(dst, e.preamble...), ""
	}
	return dst
}

func finish(dst []byte, start int) []byte {
	binary.BigEndian.PutUint32(dst[start+1:], uint32(len(dst)-start-1))
	return dst
}

func (e *Encoder) appendDelimited(dst []byte, vectors []*train.Vector, row int) []byte {
	for i, v := range vectors {
		dst = e.delimited.separate(dst, i)
		if v.IsNull(row) {
			dst = append(dst, e.delimited.null...)
		} else {
			dst = e.delimited.protect(e.columns[i].format(dst, v, row), len(dst), flag(e.delimited.forceQuote, i))
		}
	}
	return dst
}

// AppendCSV appends one row as a line of CSV, without framing or a line ending, for people to read.
func AppendCSV(dst []byte, t *train.Train, row int, zone *datetime.Zone) []byte {
	columns := make([]Column, len(t.Columns))
	for i, v := range t.Columns {
		columns[i].Type = v.Type
	}
	options := Options{Format: CSV, delimiter: ',', quote: '"', escape: '"'}
	return NewCopyEncoder(columns, options, zone).appendDelimited(dst, t.Columns, row)
}

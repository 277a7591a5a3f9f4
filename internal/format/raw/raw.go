// Package raw has the formats in which a whole message is the value of one column: text and bytes.
package raw

import (
	"bytes"
	"context"
	"io"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Decoder gives a row of one column for each message. It is a format.Decoder.
type Decoder struct {
	name  string
	parse codec.Parser
}

// NewTextDecoder reads a message with the input function of the column's type.
func NewTextDecoder(column format.Column, zone *datetime.Zone) *Decoder {
	return &Decoder{column.Name, codec.TextParser(column.Type, zone)}
}

// NewBytesDecoder takes a message as it is, for a column of type bytea. For any other it is NewTextDecoder.
func NewBytesDecoder(column format.Column, zone *datetime.Zone) *Decoder {
	if column.Type.Kind != types.Bytea {
		return NewTextDecoder(column, zone)
	}
	return &Decoder{column.Name, codec.BinaryParser(column.Type)}
}

// Decode appends one row.
func (d *Decoder) Decode(_ context.Context, message []byte, into *format.Rows) error {
	if err := d.parse(into.Columns[0], message); err != nil {
		return format.InField(err, d.name)
	}
	into.Len++
	return nil
}

// NewSplitter cuts a stream into its lines, of up to limit bytes each, and passes over those that are empty.
func NewSplitter(source io.Reader, limit int) *format.Splitter {
	return format.NewSplitter(source, limit, func(data []byte, atEOF bool) (line []byte, used int, err error) {
		line, rest, isEnded := bytes.Cut(data, []byte("\n"))
		if !isEnded && !atEOF {
			return nil, 0, nil
		}
		if line = bytes.TrimSuffix(line, []byte("\r")); len(line) == 0 {
			line = nil
		}
		return line, len(data) - len(rest), nil
	})
}

// Encoder writes the first column of a row. It is a format.Encoder and a format.LineEncoder.
type Encoder struct {
	name   string
	format codec.Formatter
}

// NewTextEncoder writes a value with the output function of the column's type.
func NewTextEncoder(column format.Column, zone *datetime.Zone) *Encoder {
	return &Encoder{column.Name, codec.TextFormatter(column.Type, zone)}
}

// NewBytesEncoder writes a value of type bytea as it is. For any other it is NewTextEncoder.
func NewBytesEncoder(column format.Column, zone *datetime.Zone) *Encoder {
	if column.Type.Kind != types.Bytea {
		return NewTextEncoder(column, zone)
	}
	return &Encoder{column.Name, func(dst []byte, v *train.Vector, row int) []byte { return append(dst, v.Text(row)...) }}
}

// Append appends one value. It fails for NULL, since any message would stand for some other value.
func (e *Encoder) Append(_ context.Context, dst []byte, rows *format.Rows, row int) ([]byte, error) {
	return e.append(dst, rows, row)
}

func (e *Encoder) append(dst []byte, rows *format.Rows, row int) ([]byte, error) {
	if rows.Columns[0].IsNull(row) {
		return dst, sqlerr.New(sqlerr.NullValueNotAllowed, `column "%s" is NULL, which this format cannot express`, e.name).
			WithHint("Use the format json or csv, or write a query that replaces NULL with coalesce.")
	}
	return e.format(dst, rows.Columns[0], row), nil
}

// AppendHeader appends nothing.
func (e *Encoder) AppendHeader(dst []byte) []byte { return dst }

// AppendLine appends one value and a line ending. It fails for a value that is not one line.
func (e *Encoder) AppendLine(dst []byte, rows *format.Rows, row int) ([]byte, error) {
	longer, err := e.append(dst, rows, row)
	if err != nil {
		return dst, err
	}
	if line := longer[len(dst):]; bytes.IndexByte(line, '\n') >= 0 || bytes.HasSuffix(line, []byte("\r")) {
		return dst, sqlerr.New(sqlerr.DataException, `column "%s" has a line break, which a line of text cannot express`, e.name).
			WithHint("Use the format json or csv.")
	}
	return append(longer, '\n'), nil
}

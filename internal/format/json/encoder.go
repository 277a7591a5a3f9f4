package json

import (
	"context"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/types"
)

// Encoder writes rows as PostgreSQL's row_to_json does. It is a format.Encoder and a format.LineEncoder.
type Encoder struct {
	labels     [][]byte // what comes before each value
	formatters []codec.Formatter
	hasRawJSON bool // a value of type json is written as it was given, and so may span lines
}

// NewEncoder makes an encoder for rows that begin with some columns. A timestamptz is shown in the zone.
func NewEncoder(columns []format.Column, zone *datetime.Zone) *Encoder {
	e := &Encoder{}
	for i, column := range columns {
		var label []byte
		if i > 0 {
			label = append(label, ',')
		}
		e.labels = append(e.labels, append(jsontext.AppendQuoted(label, []byte(column.Name)), ':'))
		e.formatters = append(e.formatters, codec.Style{}.JSONFormatter(column.Type, zone))
		e.hasRawJSON = e.hasRawJSON || column.Type.Kind.Element() == types.JSON
	}
	return e
}

// AppendObject appends one row.
func (e *Encoder) AppendObject(dst []byte, rows *format.Rows, row int) []byte {
	dst = append(dst, '{')
	for i, appendValue := range e.formatters {
		dst = appendValue(append(dst, e.labels[i]...), rows.Columns[i], row)
	}
	return append(dst, '}')
}

// Append is AppendObject, and never fails.
func (e *Encoder) Append(_ context.Context, dst []byte, rows *format.Rows, row int) ([]byte, error) {
	return e.AppendObject(dst, rows, row), nil
}

// AppendHeader appends nothing, since JSON lines have no header.
func (e *Encoder) AppendHeader(dst []byte) []byte { return dst }

// AppendLine appends one row as one line, and never fails.
func (e *Encoder) AppendLine(dst []byte, rows *format.Rows, row int) ([]byte, error) {
	start := len(dst)
	dst = e.AppendObject(dst, rows, row)
	for i := start; e.hasRawJSON && i < len(dst); i++ {
		if dst[i] == '\n' || dst[i] == '\r' {
			dst[i] = ' '
		}
	}
	return append(dst, '\n'), nil
}

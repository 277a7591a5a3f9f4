package csv

import (
	"bytes"
	"context"
	"slices"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/rowformat"
)

// Encoder writes rows as COPY does. It is a format.Encoder and a format.LineEncoder.
type Encoder struct {
	lines  *rowformat.Encoder
	header []byte
	quote  byte
}

// NewEncoder makes an encoder for rows that begin with some columns. A timestamptz is shown in the zone.
func NewEncoder(columns []format.Column, dialect Dialect, zone *datetime.Zone) *Encoder {
	described := make([]rowformat.Column, len(columns))
	for i, column := range columns {
		described[i] = rowformat.Column{Name: column.Name, Type: column.Type}
	}
	lines := rowformat.NewCopyEncoder(described, dialect.options, zone)
	return &Encoder{lines: lines, header: lines.AppendHeaderLine(nil), quote: dialect.options.Quote()}
}

// Append appends one record as a message, and never fails. After a header, it has a line ending, since it may be empty.
func (e *Encoder) Append(_ context.Context, dst []byte, rows *format.Rows, row int) ([]byte, error) {
	dst, _ = e.AppendLine(e.AppendHeader(dst), rows, row)
	if len(e.header) == 0 {
		dst = dst[:len(dst)-1]
	}
	return dst, nil
}

// AppendHeader appends a line with the names of the columns, if the dialect has one.
func (e *Encoder) AppendHeader(dst []byte) []byte { return append(dst, e.header...) }

// AppendLine appends one record and a line ending, and never fails.
func (e *Encoder) AppendLine(dst []byte, rows *format.Rows, row int) ([]byte, error) {
	start := len(dst)
	dst = e.lines.AppendLine(dst, rows.Train, row)
	if bytes.HasPrefix(dst[start:], []byte(format.ByteOrderMark)) { // which is data here, and must not be dropped
		dst = slices.Insert(slices.Insert(dst, start+len(format.ByteOrderMark), e.quote), start, e.quote)
	}
	return dst, nil
}

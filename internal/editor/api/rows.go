package api

import (
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/rowformat"
)

var errBinaryResult = sqlerr.Unsupported("a binary result over HTTP")

// textRow is a row as JSON has it: each value in PostgreSQL's text form, and NULL as nil.
type textRow []*string

// rowWriter sends a result's rows as "rows" lines.
type rowWriter struct {
	out        *lines
	formatters []codec.Formatter
	binary     bool // the result is that of a binary cursor
}

func newRowWriter(out *lines, columns []result.Column, format result.Format) *rowWriter {
	w := &rowWriter{out: out}
	for _, column := range columns {
		w.formatters, w.binary = append(w.formatters, format.Style.TextFormatter(column.Type, format.Zone)), w.binary || column.Binary
	}
	return w
}

func (w *rowWriter) WriteRows(rows result.Rows) error {
	switch backlog := w.out.backlog; {
	case w.binary:
		return errBinaryResult
	case backlog != nil:
		rows.Start = max(rows.Start, rows.End-backlog.limit) // the backlog would drop the others
		backlog.add(w.format(rows))
	default:
		w.out.sendRows(w.format(rows))
	}
	return w.out.failure
}

func (w *rowWriter) format(rows result.Rows) []textRow {
	formatted := make([]textRow, 0, rows.Len())
	var text []byte
	for row := rows.Start; row < rows.End; row++ {
		texts, values := make([]string, len(w.formatters)), make(textRow, len(w.formatters))
		for i, format := range w.formatters {
			if column := rows.Train.Columns[i]; !column.IsNull(row) {
				text = format(text[:0], column, row)
				texts[i], values[i] = string(text), &texts[i]
			}
		}
		formatted = append(formatted, values)
	}
	return formatted
}

// copyWriter sends the output of a COPY TO STDOUT, in the text or CSV format, as "copy" lines.
type copyWriter struct {
	out     *lines
	encoder *rowformat.Encoder
}

func (w copyWriter) writeHeader() error {
	if header := w.encoder.AppendHeaderLine(nil); len(header) > 0 {
		w.out.write("copy", string(header))
	}
	return w.out.failure
}

func (w copyWriter) WriteRows(rows result.Rows) error {
	var text []byte
	for row := rows.Start; row < rows.End; row++ {
		text = w.encoder.AppendLine(text, rows.Train, row)
	}
	w.out.write("copy", string(text))
	return w.out.failure
}

func (w copyWriter) End() error { return w.out.failure }

package sink

import (
	"bytes"
	"context"
	"fmt"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/rowformat"
)

// appender writes the rows of a sink that has no key, by COPY. They go as text, which a column of another type can read too.
type appender struct {
	target  *target
	sql     string
	encoder *rowformat.Encoder
	lines   []byte
}

func newAppender(t *target) (*appender, error) {
	columns := lists.Map(t.spec.Columns, func(c format.Column) rowformat.Column { return rowformat.Column{Name: c.Name, Type: c.Type} })
	options, err := rowformat.ParseOptions(nil, rowformat.To, columns)
	if err != nil {
		return nil, err
	}
	sql := fmt.Sprintf("COPY %s (%s) FROM STDIN", t.table(), t.names(t.allColumns()))
	return &appender{target: t, sql: sql, encoder: rowformat.NewCopyEncoder(columns, options, t.spec.Zone)}, nil
}

func (a *appender) add(chunk *driver.Chunk) {
	for row := range chunk.Len {
		a.lines = a.encoder.AppendLine(a.lines, chunk.Train, row)
	}
}

func (a *appender) size() int { return len(a.lines) }

func (a *appender) flush(ctx context.Context) (int, error) {
	sent := len(a.lines)
	_, err := a.target.conn.CopyFrom(ctx, bytes.NewReader(a.lines), a.sql)
	if a.lines = a.lines[:0]; sent > 2*statementBytes { // a huge row's memory is not kept
		a.lines = nil
	}
	return sent, connect.Error(err)
}

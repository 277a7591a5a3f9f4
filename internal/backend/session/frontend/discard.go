package frontend

import (
	"context"
	"io"

	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/rowformat"
)

// Discard is a Client that drops all it is sent, and has no data for COPY FROM STDIN. A client that wants
// only some of a session's output embeds it.
type Discard struct{}

// Describe implements Client.
func (Discard) Describe([]result.Column) error { return nil }

// Rows implements Client.
func (Discard) Rows([]result.Column, result.Format) RowWriter { return discardWriter{} }

// Complete implements Client.
func (Discard) Complete(string) {}

// Suspended implements Client.
func (Discard) Suspended() {}

// EmptyQuery implements Client.
func (Discard) EmptyQuery() {}

// Notify implements Client.
func (Discard) Notify(Severity, *sqlerr.Error) {}

// ReportParameter implements Client.
func (Discard) ReportParameter(string, string) {}

// Flush implements Client.
func (Discard) Flush() error { return nil }

// CopyIn implements Client.
func (Discard) CopyIn(context.Context, int, bool) (CopySource, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN")
}

// CopyOut implements Client.
func (Discard) CopyOut([]result.Column, result.Format, rowformat.Options) (CopyWriter, error) {
	return discardWriter{}, nil
}

// Archive implements Client.
func (Discard) Archive() (io.WriteCloser, error) { return discardWriter{}, nil }

type discardWriter struct{}

func (discardWriter) WriteRows(result.Rows) error    { return nil }
func (discardWriter) End() error                     { return nil }
func (discardWriter) Write(data []byte) (int, error) { return len(data), nil }
func (discardWriter) Close() error                   { return nil }

// Package frontend is a session's view of its client, whichever protocol that speaks.
//
// A session hands its results to a Client as typed trains. Package wire encodes them as PostgreSQL's
// messages, and the HTTP API as JSON.
package frontend

import (
	"context"
	"io"

	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/rowformat"
)

// Client receives all that a session has to say. It may buffer its output until Flush.
type Client interface {
	// Describe announces the columns of a statement that was not prepared, before its rows.
	Describe(columns []result.Column) error
	// Rows begins the rows of a statement. The writer is valid until the statement ends.
	Rows(columns []result.Column, format result.Format) RowWriter
	// Complete ends a statement that has succeeded, with its command tag.
	Complete(tag string)
	// Suspended ends an Execute that has stopped at its limit on rows.
	Suspended()
	// EmptyQuery ends a text that has no statement.
	EmptyQuery()

	Notify(severity Severity, notice *sqlerr.Error)
	// ReportParameter gives the new value of a parameter that clients track, such as TimeZone.
	ReportParameter(name, value string)
	// Flush is called before the session waits for rows or for time to pass.
	Flush() error

	// CopyIn begins a COPY FROM STDIN. Data that is left unread is discarded.
	CopyIn(ctx context.Context, columns int, binary bool) (CopySource, error)
	// CopyOut begins a COPY TO STDOUT.
	CopyOut(columns []result.Column, format result.Format, options rowformat.Options) (CopyWriter, error)
	// Archive begins the bytes of a backup or a dump. The writer is closed only if they are complete.
	Archive() (io.WriteCloser, error)
}

// RowWriter encodes the rows of one result.
type RowWriter interface {
	// WriteRows must not keep the train.
	WriteRows(rows result.Rows) error
}

// CopyWriter encodes the rows of a COPY TO STDOUT.
type CopyWriter interface {
	RowWriter
	// End is called only if the COPY is complete.
	End() error
}

// CopySource is the data of a COPY FROM STDIN. Read returns io.EOF when the client has sent it all, and
// another error if the client gives up or the context ends.
type CopySource interface {
	io.Reader
	// Ready reports whether more has arrived, so that Read would not block.
	Ready() bool
	// Charset is the client's character set, which the data has unless the statement names another.
	Charset() *charset.Charset
}

package wire

import (
	"cmp"
	"context"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/pgwire"
)

// maxIdleBuffer bounds the memory for encoding that a connection keeps between statements.
const maxIdleBuffer = 1 << 20

// client implements frontend.Client. A connection sends one result at a time, so the client is also that result's writer.
type client struct {
	conn    pgwire.Client
	charset *charset.Charset     // the session's client_encoding
	encoder rowformat.Transcoder // of the current result
	isCopy  bool                 // that result is a COPY, which keeps the character set that it began with
	buffer  []byte
}

func (c *client) Complete(tag string) { c.conn.Complete(tag) }
func (c *client) Suspended()          { c.conn.Suspended() }
func (c *client) EmptyQuery()         { c.conn.EmptyQuery() }
func (c *client) Flush() error        { return c.conn.Flush() }

func (c *client) Describe(columns []result.Column) error {
	described, err := c.describe(columns)
	if err == nil {
		c.conn.Describe(described)
	}
	return err
}

func (c *client) ReportParameter(name, value string) {
	if name == settings.ClientEncoding {
		c.charset, _ = charset.Lookup(value) // the session has checked it
		c.conn.SetCharset(c.charset)
		if !c.isCopy { // set_config() can change it in the middle of a result
			c.encoder = rowformat.NewTranscoder(c.encoder.Encoder, c.charset)
		}
	}
	c.conn.ReportParameter(name, value)
}

func (c *client) Notify(severity frontend.Severity, notice *sqlerr.Error) {
	c.conn.Notify(pgwire.Severity(severity), notice)
}

func (c *client) Rows(columns []result.Column, format result.Format) frontend.RowWriter {
	c.encoder = rowformat.NewTranscoder(rowformat.NewDataRowEncoder(format.Columns(columns), format.Zone), c.charset)
	c.isCopy = false
	return c
}

func (c *client) CopyIn(ctx context.Context, columns int, binary bool) (frontend.CopySource, error) {
	source, err := c.conn.CopyIn(ctx, columns, binary)
	return copySource{source, c.charset}, err
}

type copySource struct {
	pgwire.CopySource
	charset *charset.Charset
}

func (s copySource) Charset() *charset.Charset { return s.charset }

func (c *client) CopyOut(columns []result.Column, format result.Format, options rowformat.Options) (frontend.CopyWriter, error) {
	c.encoder = rowformat.NewTranscoder(rowformat.NewCopyEncoder(format.Columns(columns), options, format.Zone), options.CharsetFor(c.charset))
	c.isCopy = true
	header, err := c.encoder.AppendHeader(nil)
	if err != nil {
		return nil, err
	}
	c.conn.BeginCopyOut(len(columns), options.Format == rowformat.Binary)
	return c, c.conn.Send(header)
}

// WriteRows implements frontend.RowWriter.
func (c *client) WriteRows(rows result.Rows) (err error) {
	c.buffer, err = c.encoder.AppendRows(c.buffer[:0], rows.Train, rows.Start, rows.End)
	return cmp.Or(c.conn.Send(c.buffer), err)
}

// End implements frontend.CopyWriter.
func (c *client) End() error {
	if err := c.conn.Send(c.encoder.AppendTrailer(nil)); err != nil {
		return err
	}
	c.conn.EndCopyOut()
	return nil
}

// endResult frees what the last result needed, however it ended.
func (c *client) endResult() {
	if c.encoder = (rowformat.Transcoder{}); cap(c.buffer) > maxIdleBuffer {
		c.buffer = nil
	}
}

// Archive sends a backup or a dump as a binary COPY TO STDOUT of one column.
func (c *client) Archive() (io.WriteCloser, error) {
	c.conn.BeginCopyOut(1, true)
	return archiveWriter{c}, nil
}

// archiveWriter sends each write as a CopyData message.
type archiveWriter struct{ client *client }

func (w archiveWriter) Write(data []byte) (n int, err error) {
	c := w.client
	if c.buffer, err = (&pgproto3.CopyData{Data: data}).Encode(c.buffer[:0]); err != nil {
		return 0, err
	}
	return len(data), c.conn.Send(c.buffer)
}

func (w archiveWriter) Close() error {
	w.client.conn.EndCopyOut()
	return nil
}

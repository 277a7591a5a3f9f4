package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/network"
	"aurora-sql/internal/value/rowformat"
)

// noticeCollector is a session's client that discards rows and keeps notices.
type noticeCollector struct {
	frontend.Discard
	text    string // the SQL that a notice's position refers to
	notices []message
}

func (q *noticeCollector) Notify(severity frontend.Severity, notice *sqlerr.Error) {
	described := describe(notice, q.text)
	described.Severity = string(severity)
	q.notices = append(q.notices, described)
}

func (*noticeCollector) CopyIn(context.Context, int, bool) (frontend.CopySource, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN over HTTP").WithHint("Use INSERT, POST /api/v1/streams/NAME/rows, or aurora-sql load.")
}

// lines is a session's client that answers in JSON lines. Each line is written at once and blocks
// until it is read, so a slow client makes its query fall behind and costs no memory.
type lines struct {
	noticeCollector
	w       http.ResponseWriter
	backlog *backlog // if not nil, holds the rows until the query first catches up

	begun   bool
	heldTag *string // if not nil, Complete stores its tag here instead of sending it
	failure error   // of a write
}

func (l *lines) begin(pid int32) {
	l.w.Header().Set("Content-Type", "application/x-ndjson")
	l.w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the rows back
	l.begun = true
	l.write("session", object{"pid": pid})
	l.sendNotices()
}

func (l *lines) end(err error) {
	if err != nil {
		l.write("error", describe(sqlerr.From(err), l.text))
	} else {
		l.write("done", true)
	}
}

func (l *lines) write(field string, value any) {
	if l.failure == nil {
		l.failure = json.NewEncoder(l.w).Encode(object{field: value})
	}
	if l.failure == nil {
		l.failure = http.NewResponseController(l.w).Flush()
	}
}

func (l *lines) Notify(severity frontend.Severity, notice *sqlerr.Error) {
	if l.noticeCollector.Notify(severity, notice); l.begun {
		l.sendNotices()
	}
}

func (l *lines) sendNotices() {
	for _, notice := range l.notices {
		l.write("notice", notice)
	}
	l.notices = nil
}

func (l *lines) Describe(columns []result.Column) error {
	described := make([]network.Column, len(columns))
	for i, column := range columns {
		described[i] = network.Column{Name: column.Name, Type: column.Type.String()}
	}
	l.write("columns", described)
	return l.failure
}

func (l *lines) Rows(columns []result.Column, format result.Format) frontend.RowWriter {
	return newRowWriter(l, columns, format)
}

func (l *lines) CopyOut(columns []result.Column, format result.Format, options rowformat.Options) (frontend.CopyWriter, error) {
	if options.Format == rowformat.Binary {
		return nil, errBinaryResult
	}
	if options.Charset.Converts() {
		return nil, sqlerr.Unsupported("COPY with ENCODING %s over HTTP", options.Charset.Name).WithHint("Use psql or a driver.")
	}
	w := copyWriter{l, rowformat.NewCopyEncoder(format.Columns(columns), options, format.Zone)}
	return w, w.writeHeader()
}

func (*lines) Archive() (io.WriteCloser, error) { return nil, errBinaryResult }

func (l *lines) sendRows(rows []textRow) {
	if len(rows) > 0 {
		l.write("rows", rows)
	}
}

// Flush is called when the query has caught up.
func (l *lines) Flush() error {
	if l.backlog != nil {
		l.sendRows(l.backlog.rows)
		l.backlog = nil
	}
	return l.failure
}

func (l *lines) Complete(tag string) {
	if _ = l.Flush(); l.heldTag != nil { // a failure is met by the next write
		*l.heldTag = tag
		return
	}
	l.write("complete", tag)
}

// completeAfter holds back a statement's tag until some work has succeeded.
func (l *lines) completeAfter(work func() error) error {
	var tag string
	l.heldTag = &tag
	err := work()
	if l.heldTag = nil; err == nil && tag != "" {
		l.Complete(tag)
	}
	return err
}

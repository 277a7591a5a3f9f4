package api

import (
	"context"
	"encoding/json"
	"net/http"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/network"
	"aurora-sql/pgwire"
)

// quiet is a session's client that takes no rows, and keeps the notices.
type quiet struct {
	pgwire.Deaf
	text    string // in which positions count
	notices []message
}

func (q *quiet) Notify(severity pgwire.Severity, notice *sqlerr.Error) {
	described := describe(notice, q.text)
	described.Severity = string(severity)
	q.notices = append(q.notices, described)
}

func (*quiet) CopyIn(context.Context, int, bool) (pgwire.CopySource, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN over HTTP").WithHint("Use INSERT, or aurora-sql load.")
}

func (*quiet) Flush() error { return nil }

// lines is a session's client that answers in JSON lines. Each goes out at once, and waits for the
// reader, so a slow one makes its query fall behind and costs no memory.
type lines struct {
	quiet
	w       http.ResponseWriter
	backlog *backlog // has the rows until the query has first caught up; nil for none

	begun, copying, binary bool
	heldTag                *string // takes the tag that is not to be sent yet
	failure                error   // of a write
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

func (l *lines) Notify(severity pgwire.Severity, notice *sqlerr.Error) {
	if l.quiet.Notify(severity, notice); l.begun {
		l.sendNotices()
	}
}

func (l *lines) sendNotices() {
	for _, notice := range l.notices {
		l.write("notice", notice)
	}
	l.notices = nil
}

func (l *lines) Describe(columns []pgwire.Column) {
	described := make([]network.Column, len(columns))
	l.binary = false
	for i, column := range columns {
		described[i], l.binary = network.Column{Name: column.Name, Type: column.Type.String()}, l.binary || column.Binary
	}
	l.write("columns", described)
}

func (l *lines) BeginCopyOut(_ int, binary bool) { l.copying, l.binary = true, binary }

func (l *lines) EndCopyOut() { l.copying = false }

func (l *lines) Send(messages []byte) error {
	switch {
	case l.binary:
		return sqlerr.Unsupported("a binary result over HTTP")
	case len(messages) == 0:
	case l.copying:
		l.write("copy", copyText(messages))
	case l.backlog != nil:
		l.backlog.add(messages)
	default:
		l.sendRows(bodies(messages))
	}
	return l.failure
}

func (l *lines) sendRows(dataRows [][]byte) {
	if len(dataRows) > 0 {
		l.write("rows", values(dataRows))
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

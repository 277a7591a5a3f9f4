package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
)

const (
	// maxUpload is the most bytes that a body of rows may have, both as it is sent and once it is decompressed.
	maxUpload = 256 << 20
	// uploadSilence is how long a client may pause in sending one. The whole may take longer than another request may.
	uploadSilence = 30 * time.Second
	// uploadDrain is how long the rest of a body that has been refused is waited for.
	uploadDrain = 5 * time.Second
	// copiesOfRow is how often a long row is in memory while it is decoded: as it is read, padded, unquoted and converted.
	copiesOfRow = 4
)

var errUploadTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "the body is larger than %s", bytesize.Format(maxUpload)).
	WithHint("Send the rows in several requests. The limit also applies once the body is decompressed.")

// upload is a body that is read as it arrives.
type upload struct {
	request *request
	wire    wire
	isGzip  bool
	plain   io.Reader // nil until the first Read
	size    int64     // of what that has given

	isStopped bool // the client is to be waited for no longer
}

func newUpload(r *request) *upload {
	return &upload{request: r, wire: wire{body: r.Body, controller: http.NewResponseController(r.w)}}
}

// check refuses what can be refused by the headers alone.
func (u *upload) check() error {
	switch coding := strings.ToLower(strings.Join(u.request.Header.Values("Content-Encoding"), ",")); coding {
	case "gzip", "x-gzip":
		u.isGzip = true
	case "", "identity":
	default:
		u.request.w.Header().Set("Accept-Encoding", "gzip")
		return unsupportedBody("the body must be gzipped, or not compressed", "Send Content-Encoding: gzip, or no such header.")
	}
	if u.request.ContentLength > maxUpload {
		return errUploadTooLarge
	}
	return nil
}

// stopWith has Read give up if a context ends. It comes before the first Read.
func (u *upload) stopWith(ctx context.Context) (release func()) {
	u.wire.ctx = ctx
	return afterEnd(ctx, func() {
		u.isStopped = true
		u.wire.setDeadline(0)
	})
}

func (u *upload) Read(p []byte) (n int, err error) {
	// The reader's buffer is about as large as the longest row so far.
	if r, needed := u.request, int64(copiesOfRow*len(p)); needed > r.body {
		if r.body = needed; !r.held.Hold(needed) {
			return 0, r.memory.Refuse("the body of a request", needed)
		}
	}
	if u.plain == nil {
		if u.plain = &u.wire; u.isGzip {
			u.plain, err = gzip.NewReader(&u.wire)
		}
	}
	if err == nil {
		n, err = u.plain.Read(p)
	}
	switch u.size += int64(n); {
	case max(u.size, u.wire.size) > maxUpload:
		return 0, errUploadTooLarge
	case err == nil, errors.Is(err, io.EOF):
		return n, err
	}
	return n, cmp.Or(context.Cause(u.wire.ctx), error(sqlerr.New(sqlerr.ProtocolViolation, "cannot read the body: %v", err)))
}

// drain reads the rest of a body. Many clients send it all before they look at the answer, and would see only a broken
// connection. One that has asked whether to send it has not been told to.
func (u *upload) drain() {
	if u.wire.hasEnded || u.isStopped || u.wire.size == 0 && u.request.Header.Get("Expect") != "" {
		return
	}
	u.wire.setDeadline(uploadDrain)
	if u.request.ContentLength <= maxUpload {
		_, _ = io.CopyN(io.Discard, u.wire.body, maxUpload) // the answer is the same however this ends
	}
}

// wire is a body as it is sent.
type wire struct {
	body       io.Reader
	controller *http.ResponseController
	ctx        context.Context
	size       int64
	hasEnded   bool
}

func (w *wire) Read(p []byte) (int, error) {
	if w.hasEnded { // and a deadline would now cancel the request
		return 0, io.EOF
	}
	w.setDeadline(uploadSilence)
	if err := w.ctx.Err(); err != nil { // its own deadline may just have been replaced
		return 0, err
	}
	if w.size > maxUpload {
		return 0, errUploadTooLarge
	}
	n, err := w.body.Read(p)
	w.size, w.hasEnded = w.size+int64(n), errors.Is(err, io.EOF)
	return n, err
}

func (w *wire) setDeadline(after time.Duration) {
	_ = w.controller.SetReadDeadline(time.Now().Add(after)) // it fails only if the connection has
}

package pgwire

import (
	"cmp"
	"context"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/sqlerr"
)

// copySource joins the bodies of CopyData messages into one stream.
type copySource struct {
	conn *conn
	call context.Context
	err  error // why there is no more: io.EOF after CopyDone

	stopInterrupting func()
}

// Read waits only for its first byte, and then takes as much as is buffered.
func (s *copySource) Read(p []byte) (n int, err error) {
	in := &s.conn.in
	if s.err == nil && s.call.Err() != nil {
		s.err = context.Cause(s.call)
	}
	for s.err == nil && n < len(p) && (n == 0 || s.canAdvance()) {
		if in.copyLeft == 0 {
			s.nextMessage()
			continue
		}
		read, err := in.readCopy(p[n:])
		if n += read; err != nil {
			s.abandon(err)
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, s.err
}

// canAdvance reports whether the next bytes of data, or else the next message, are buffered.
func (s *copySource) canAdvance() bool {
	in := &s.conn.in
	return in.copyLeft > 0 && len(in.buffered()) > 0 || in.ready()
}

// Ready looks past messages that hold no data.
func (s *copySource) Ready() bool {
	for s.err == nil && s.call.Err() == nil {
		switch {
		case !s.canAdvance():
			if !s.conn.in.poll() {
				return false
			}
		case s.conn.in.copyLeft > 0:
			return true
		default:
			s.nextMessage()
		}
	}
	return true
}

func (s *copySource) nextMessage() {
	kind, body, err := s.conn.in.next()
	switch {
	case err != nil:
		s.abandon(err)
	case kind == msgCopyData:
	case kind == msgFlush, kind == msgSync: // sent by a client that did not know that this was a COPY
	case kind == msgCopyDone:
		s.err = io.EOF
	case kind == msgCopyFail:
		var message pgproto3.CopyFail
		if message.Decode(body) != nil {
			s.abandon(errMalformed)
			return
		}
		err := s.conn.decode(&message.Message)
		s.err = cmp.Or[error](err, sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", message.Message))
	case kind == msgTerminate:
		s.abandon(errClientLeft)
	default:
		s.abandon(sqlerr.New(sqlerr.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind))
	}
}

// abandon ends the connection, unless the read failed only because the call was cancelled.
func (s *copySource) abandon(err error) {
	if s.call.Err() == nil || !sqlerr.Is(err, sqlerr.ConnectionFailure) {
		s.conn.end(err)
	}
	s.err = context.Cause(s.call)
}

// endCopyIn leaves the COPY, if there is one. One that has succeeded is read to its end first, so
// that a Sync within it is not answered. The rest of one that has failed is dropped as it comes.
func (c *conn) endCopyIn(succeeded bool) {
	if c.copyIn == nil {
		return
	}
	for succeeded && c.copyIn.err == nil {
		c.copyIn.nextMessage()
	}
	c.copyIn.stopInterrupting()
	c.copyIn = nil
}

package pgwire

import (
	"container/list"
	"context"
	"errors"
	"io"
	"net"
	"runtime/debug"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/charset"
)

const (
	// closeTimeout is how long a client has to read its remaining output once its connection is ending.
	closeTimeout = 500 * time.Millisecond
	// Closing a socket with input unread resets it, and the client may never see the last error.
	// So input is drained first: briefly at shutdown, and for longer from a client that may be in
	// the middle of a message that is too large.
	shortLinger = 20 * time.Millisecond
	longLinger  = 2 * time.Second
)

// longAgo is a deadline that interrupts a read at once.
var longAgo = time.Unix(1, 0)

// conn is one connection. Other goroutines may call only cancel and end.
type conn struct {
	server      *Server
	socket      net.Conn // under any TLS, which in and out go through
	binding     scram.ChannelBinding
	startup     Startup
	pid, secret int32
	in          input
	out         output
	session     Session
	released    sync.Once

	skipping   bool // the extended protocol has failed, and all up to Sync is ignored
	texts      texts
	charset    *charset.Charset // the client's, or nil for UTF-8
	stopIdling func()           // nil unless the session has a timer on its client's silence
	arrival    *list.Element    // in the server's list of newcomers, and guarded by the server's lock
	copyIn     *copySource      // of the present call, if it has started one
	watcher    chan []byte      // gives what was read ahead; nil unless watching

	life    context.Context // its cause is why the connection ends
	endLife context.CancelCauseFunc

	mu         sync.Mutex
	call       context.Context // serves call after call, until it is cancelled
	cancelCall context.CancelCauseFunc
	busy       bool // a cancel request would count
}

func newConn(server *Server, socket net.Conn) *conn {
	c := &conn{server: server, socket: socket}
	c.in.socket, c.in.account = socket, server.memory.Open(memory.Nobody, nil)
	c.out = output{socket: socket, failed: func() { c.end(errClientLeft) }}
	c.life, c.endLife = context.WithCancelCause(context.Background())
	c.call, c.cancelCall = context.WithCancelCause(c.life)
	return c
}

// serve runs the connection from the end of authentication.
func (c *conn) serve() {
	c.mu.Lock()
	if c.life.Err() == nil {
		_ = c.socket.SetDeadline(time.Time{})
	}
	c.mu.Unlock()

	c.end(c.guard(func() (err error) {
		if c.session, err = c.server.open(c, c.startup); err != nil {
			return err
		}
		defer c.session.Close()
		defer c.in.account.Release()
		defer c.endIdling()
		c.server.endStartup(c)
		c.stopWatching()
		return c.commands()
	}))
	c.stopWatching()
	c.sendFatal(context.Cause(c.life))
}

// sendFatal tells the client, if it is still there, why the connection ends.
func (c *conn) sendFatal(cause error) {
	_ = c.socket.SetWriteDeadline(time.Now().Add(closeTimeout))
	if errors.Is(cause, errClientLeft) {
		return
	}
	c.out.put(c.report("FATAL", sqlerr.From(cause), ""))
	if c.out.flush() != nil {
		return
	}
	linger := shortLinger
	if !sqlerr.Is(cause, sqlerr.AdminShutdown) {
		c.server.logger.Info("closing a connection", "pid", c.pid, "client", c.socket.RemoteAddr().String(), "error", cause)
		linger = longLinger
	}
	if socket, ok := c.socket.(interface{ CloseWrite() error }); ok && socket.CloseWrite() == nil {
		_ = c.socket.SetReadDeadline(time.Now().Add(linger))
		_, _ = io.Copy(io.Discard, c.socket)
	}
}

// guard turns a panic into an error.
func (c *conn) guard(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			c.server.logger.Error("panic", "pid", c.pid, "value", value, "stack", string(debug.Stack()))
			err = sqlerr.New(sqlerr.InternalError, "internal error: %v", value).
				WithHint("This is a bug in aurora-sql. The server's log has the details.")
		}
	}()
	return work()
}

// run makes a call on the session.
func (c *conn) run(work func(context.Context) error) error {
	c.mu.Lock()
	c.busy = true
	c.mu.Unlock()

	err := c.guard(func() error { return work(c.call) })
	c.stopWatching()
	c.endCopyIn(err == nil)
	if c.call.Err() != nil && errors.Is(err, context.Canceled) {
		return context.Cause(c.call)
	}
	return err
}

// resetCancel forgets any cancel request, once the client's pending messages are all handled. Until then a
// request carries over from one call to the next, so one that comes between Bind and Execute is not lost.
func (c *conn) resetCancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy = false
	if c.call.Err() != nil {
		c.call, c.cancelCall = context.WithCancelCause(c.life)
	}
}

// cancel interrupts the call in progress, if there is one.
func (c *conn) cancel(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy {
		c.cancelCall(cause)
	}
}

// end makes the connection's goroutine stop whatever it is doing. The first cause stays.
func (c *conn) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() == nil {
		_ = c.socket.SetWriteDeadline(time.Now().Add(closeTimeout))
	}
	c.endLife(cause)
	_ = c.socket.SetReadDeadline(longAgo)
}

// interruptReadingAfter makes reads fail once a context has ended, until the result is called.
func (c *conn) interruptReadingAfter(ctx context.Context) (stop func()) {
	interrupted := make(chan struct{})
	prevent := context.AfterFunc(ctx, func() {
		_ = c.socket.SetReadDeadline(longAgo)
		close(interrupted)
	})
	return func() {
		if !prevent() {
			<-interrupted
			c.resumeReading()
		}
	}
}

// resumeReading undoes an interruption, unless it was for good.
func (c *conn) resumeReading() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() == nil {
		_ = c.socket.SetReadDeadline(time.Time{})
	}
}

// sendError reports the failure of a statement whose text is given.
func (c *conn) sendError(err error, text string) {
	if c.life.Err() != nil {
		return // sendFatal reports why the connection ends
	}
	failure := sqlerr.From(err)
	if failure.Code == sqlerr.InternalError {
		c.server.logger.Error("internal error", "pid", c.pid, "error", err)
	}
	c.session.Fail()
	c.resetCancel()
	c.out.put(c.report("ERROR", failure, text))
}

func (c *conn) sendReady() {
	if c.life.Err() != nil {
		return
	}
	c.resetCancel()
	status := c.session.Status()
	if status == 'I' {
		clear(c.texts.portals)
	}
	c.stopIdling = c.session.Idle(c.end)
	c.out.put(&pgproto3.ReadyForQuery{TxStatus: status})
	_ = c.out.flush() // a failure ends the connection
}

func (c *conn) endIdling() {
	if c.stopIdling != nil {
		c.stopIdling()
		c.stopIdling = nil
	}
}

package pgwire

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"

	wire "github.com/jeroenrinzema/psql-wire"
	"github.com/jeroenrinzema/psql-wire/pkg/buffer"
	wiretypes "github.com/jeroenrinzema/psql-wire/pkg/types"
)

const (
	maxStartupSize = 10000 // as in PostgreSQL
	startupTimeout = time.Minute
	acceptPause    = 50 * time.Millisecond
)

type connKey struct{}

// newGreeter sets up psql-wire to do start-up and cancel requests. Its command loop cannot serve
// results that never end, so ours runs as its session middleware, which returns only when the connection is over.
func (s *Server) newGreeter() (*wire.Server, error) {
	return wire.NewServer(nil,
		wire.Logger(slog.New(slog.DiscardHandler)),
		wire.MessageBufferSize(maxStartupSize),
		wire.CancelRequest(func(_ context.Context, pid, secret int32) error {
			s.registry.CancelRequest(pid, secret)
			return nil
		}),
		wire.SessionAuthStrategy(takeOver),
		wire.BackendKeyData(func(ctx context.Context) (pid, secret int32) {
			c := ctx.Value(connKey{}).(*conn)
			return c.pid, c.secret
		}),
		wire.SessionMiddleware(func(ctx context.Context) (context.Context, error) {
			ctx.Value(connKey{}).(*conn).serve()
			return ctx, io.EOF
		}),
	)
}

// takeOver takes the connection, with whatever psql-wire has read past the start-up message, and
// authenticates its client.
func takeOver(ctx context.Context, writer *buffer.Writer, reader *buffer.Reader) (context.Context, error) {
	c := writer.Writer.(*newcomer).conn
	buffered := reader.Buffer.(*bufio.Reader)
	early, _ := buffered.Peek(buffered.Buffered())
	c.in.add(early)
	parameters := map[string]string{}
	for name, value := range wire.ClientParameters(ctx) {
		parameters[string(name)] = value
	}
	err := c.guard(func() error { return c.authenticate(parameters) })
	if err != nil {
		c.end(err)
		c.sendFatal(context.Cause(c.life))
	}
	return context.WithValue(ctx, connKey{}, c), err
}

// gate is the listener that psql-wire sees.
type gate struct {
	net.Listener
	server *Server
}

// Accept retries after failures such as running out of file descriptors.
func (g *gate) Accept() (net.Conn, error) {
	for {
		socket, err := g.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil {
			g.server.logger.Warn("cannot accept a connection", "error", err)
			select {
			case <-g.server.closing.Done():
				return nil, net.ErrClosed
			case <-time.After(acceptPause):
				continue
			}
		}
		_ = socket.SetDeadline(time.Now().Add(startupTimeout))
		if c := newConn(g.server, socket); g.server.admit(c) {
			return &newcomer{Conn: socket, conn: c}, nil
		}
		socket.Close()
	}
}

// newcomer is the socket that psql-wire sees. It negotiates encryption itself, because psql-wire
// drops a cancel request that follows a declined SSLRequest, and takes GSSENC requests without end.
type newcomer struct {
	net.Conn
	conn       *conn
	negotiated bool
	unread     []byte // the start of the first packet that is for psql-wire
}

func (n *newcomer) Read(p []byte) (int, error) {
	if !n.negotiated {
		if err := n.conn.guard(n.negotiate); err != nil {
			return 0, err
		}
	}
	if len(n.unread) == 0 {
		return n.Conn.Read(p)
	}
	copied := copy(p, n.unread)
	n.unread = n.unread[copied:]
	return copied, nil
}

var errBadStartup = errors.New("invalid startup packet")

func (n *newcomer) negotiate() error {
	head := make([]byte, 8) // the length, and a version or the code of a request
	asked := map[wiretypes.Version]bool{}
	for {
		if _, err := io.ReadFull(n.Conn, head[:4]); err != nil {
			return err
		}
		length := int(binary.BigEndian.Uint32(head))
		if length < len(head) || length > maxStartupSize {
			return errBadStartup
		}
		if _, err := io.ReadFull(n.Conn, head[4:]); err != nil {
			return err
		}
		code := wiretypes.Version(binary.BigEndian.Uint32(head[4:]))
		if code != wiretypes.VersionSSLRequest && code != wiretypes.VersionGSSENC {
			n.negotiated, n.unread = true, head
			return nil
		}
		if asked[code] || length != len(head) {
			return errBadStartup
		}
		asked[code] = true
		if code == wiretypes.VersionSSLRequest && n.conn.server.encryption != nil {
			secure, err := n.conn.encrypt()
			if err != nil {
				return err
			}
			n.Conn, asked[wiretypes.VersionGSSENC] = secure, true
		} else if _, err := n.Write([]byte{'N'}); err != nil {
			return err
		}
	}
}

// Close is psql-wire's last call on any connection.
func (n *newcomer) Close() error {
	defer n.conn.server.release(n.conn)
	// Closing TLS writes an alert, which would block if the client does not read.
	defer time.AfterFunc(closeTimeout, func() { n.conn.socket.Close() }).Stop()
	return n.Conn.Close()
}

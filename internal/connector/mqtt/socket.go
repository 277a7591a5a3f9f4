package mqtt

import (
	"context"
	"io"
	"net"
	"net/url"
	"time"

	"golang.org/x/net/websocket"

	"aurora-sql/internal/connector/driver"
)

// farewell is how long a connection that is being closed may take over its last acknowledgements.
const farewell = time.Second

// socket is a connection whose every read and write has a time limit. Time spent between reads, as in waiting for a slow
// query, counts against none. Once the context has ended, reads fail and writes must be quick.
type socket struct {
	conn     net.Conn
	ctx      context.Context
	patience time.Duration
}

func dial(ctx context.Context, s *settings) (*socket, error) {
	conn, err := s.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if s.isWebSocket() {
		if conn, err = upgrade(ctx, conn, s); err != nil {
			return nil, s.Unreachable(err)
		}
	}
	context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now()) // these fail only if it is closed already
		_ = conn.SetWriteDeadline(time.Now().Add(farewell))
	})
	return &socket{conn: conn, ctx: ctx, patience: driver.ConnectTimeout}, nil
}

func upgrade(ctx context.Context, conn net.Conn, s *settings) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, driver.ConnectTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	location := *s.URL
	location.User = nil
	config := &websocket.Config{Location: &location, Origin: &url.URL{Scheme: "http", Host: location.Host},
		Protocol: []string{"mqtt"}, Version: websocket.ProtocolVersionHybi13}
	upgraded, err := websocket.NewClient(config, conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	upgraded.PayloadType = websocket.BinaryFrame
	return upgraded, nil
}

func (s *socket) Read(into []byte) (int, error) {
	if err := s.conn.SetReadDeadline(time.Now().Add(s.patience)); err != nil {
		return 0, err
	}
	if err := s.ctx.Err(); err != nil { // checked second, or the deadline could undo the context's
		return 0, err
	}
	return s.conn.Read(into)
}

func (s *socket) Write(data []byte) (int, error) {
	if err := s.conn.SetWriteDeadline(time.Now().Add(s.patience)); err != nil {
		return 0, err
	}
	if s.ctx.Err() != nil {
		_ = s.conn.SetWriteDeadline(time.Now().Add(farewell)) // the write reports the same error
	}
	return s.conn.Write(data)
}

// linger waits for the broker to hang up. To close with unread data would reset the connection, and the broker might lose
// what was written last.
func (s *socket) linger() {
	if s.conn.SetReadDeadline(time.Now().Add(farewell)) == nil {
		_, _ = io.Copy(io.Discard, s.conn)
	}
}

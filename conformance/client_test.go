package conformance

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// client is a bare connection, which shows all that the server says and in what order.
type client struct {
	*pgconn.HijackedConn
	style style
}

func connect(t testing.TB, url string) *client {
	t.Helper()
	c, err := tryConnect(t, url)
	check(t, err)
	return c
}

func tryConnect(t testing.TB, url string) (*client, error) {
	conn, err := pgconn.Connect(bounded(t), url)
	if err != nil {
		return nil, err
	}
	hijacked, err := conn.Hijack()
	return &client{HijackedConn: hijacked}, err
}

// connect opens a connection that lasts as long as the test.
func (s *testServer) connect(t *testing.T) *client {
	t.Helper()
	c := connect(t, s.url())
	t.Cleanup(c.close)
	return c
}

func (c *client) close() { _ = c.Conn.Close() }

func (c *client) send(t testing.TB, messages ...pgproto3.FrontendMessage) {
	t.Helper()
	for _, message := range messages {
		c.Frontend.Send(message)
	}
	check(t, c.Conn.SetWriteDeadline(time.Now().Add(patience)))
	check(t, c.Frontend.Flush())
}

func (c *client) receive(t testing.TB) pgproto3.BackendMessage {
	t.Helper()
	check(t, c.Conn.SetReadDeadline(time.Now().Add(patience)))
	message, err := c.Frontend.Receive()
	check(t, err)
	return message
}

// answer transcribes what the server says until it is ready for a query, or hangs up.
func (c *client) answer(t testing.TB) string {
	t.Helper()
	out := transcript{style: c.style}
	for {
		if last := out.add(c.receive(t)); last {
			return out.String()
		}
	}
}

func (c *client) query(t testing.TB, sql string) string {
	t.Helper()
	c.send(t, &pgproto3.Query{String: sql})
	return c.answer(t)
}

// copyIn sends its data unasked, which the protocol has a server drop if the statement fails.
func (c *client) copyIn(t testing.TB, sql, data string) string {
	t.Helper()
	c.send(t, &pgproto3.Query{String: sql}, &pgproto3.CopyData{Data: []byte(data)}, &pgproto3.CopyDone{})
	return c.answer(t)
}

package pgwire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"go.uber.org/goleak"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeSession takes the text of a statement as the name of a behaviour.
type fakeSession struct {
	client     Client
	server     *testServer
	statements map[string]string
	portals    map[string]string
}

var fakeColumns = []Column{{Name: "n", Type: types.Int4.Type()}}

func dataRow(value string) []byte {
	row, _ := (&pgproto3.DataRow{Values: [][]byte{[]byte(value)}}).Encode(nil)
	return row
}

func (s *fakeSession) Query(ctx context.Context, sql string) error {
	switch sql {
	case "":
		s.client.EmptyQuery()
		return nil
	case "panic":
		panic("oops")
	case "wait":
		s.client.Notify(Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "waiting"))
		_ = s.client.Flush()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.server.release:
		}
	case "flood":
		for row := dataRow(strings.Repeat("x", 1<<20)); ; {
			if err := s.client.Send(row); err != nil {
				return err
			}
		}
	case "copy in", "copy one byte", "copy and fail":
		return s.copyIn(ctx, sql)
	case "copy out":
		s.client.BeginCopyOut(2, true)
		_ = s.client.Send([]byte{'d', 0, 0, 0, 5, 'x'})
		s.client.EndCopyOut()
	}
	if at := strings.Index(sql, "fail"); at >= 0 {
		return sqlerr.New(sqlerr.DataException, "bad \x00").At(int32(at))
	}
	s.client.Complete(fmt.Sprintf("%.10s", sql))
	return ctx.Err()
}

func (s *fakeSession) copyIn(ctx context.Context, sql string) error {
	source, err := s.client.CopyIn(ctx, 1, false)
	if err != nil {
		return err
	}
	var n int64
	switch sql {
	case "copy and fail":
		return sqlerr.New(sqlerr.BadCopyFileFormat, "bad line")
	case "copy one byte":
		n, err = io.CopyN(io.Discard, source, 1)
	default:
		n, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, source, make([]byte, 256<<10))
	}
	if err == nil {
		s.client.Complete(fmt.Sprint("COPY ", n))
	}
	return err
}

func (s *fakeSession) Parse(_ context.Context, name, sql string, _ []uint32) error {
	s.statements[name] = sql
	return nil
}

func (s *fakeSession) Bind(_ context.Context, b Binding) error {
	s.portals[b.Portal] = s.statements[b.Statement]
	if len(b.Parameters) > 0 {
		s.client.ReportParameter("bound", fmt.Sprint(b.Parameters[0] == nil, b.BinaryParameters, b.BinaryResults))
	}
	return nil
}

func (s *fakeSession) DescribeStatement(string) ([]uint32, []Column, error) {
	return []uint32{23}, fakeColumns, nil
}

func (s *fakeSession) DescribePortal(string) ([]Column, error) { return nil, nil }

func (s *fakeSession) Execute(ctx context.Context, portal string, maxRows int64) error {
	if maxRows == 0 {
		return s.Query(ctx, s.portals[portal])
	}
	defer s.client.Suspended()
	return s.client.Send(dataRow("1"))
}

func (s *fakeSession) CloseStatement(name string) { delete(s.statements, name) }
func (s *fakeSession) ClosePortal(name string)    { delete(s.portals, name) }
func (s *fakeSession) Sync(context.Context) error { return nil }
func (s *fakeSession) Fail()                      { s.client.ReportParameter("failed", "yes") }
func (*fakeSession) Idle(func(error)) func()      { return nil }
func (s *fakeSession) Status() byte               { return 'I' }
func (s *fakeSession) Close()                     { s.server.closed <- struct{}{} }

type testServer struct {
	*Server
	*fakeRegistry
	t       testing.TB
	address string
	release chan struct{} // lets a waiting statement finish
	closed  chan struct{} // has an item for each session that has closed
}

// flakyListener fails its first Accept.
type flakyListener struct {
	net.Listener
	failed bool
}

func (l *flakyListener) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, errors.New("too many open files")
	}
	return l.Listener.Accept()
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func startServer(t testing.TB) *testServer { return startServerOn(t, listen(t)) }

func startServerOn(t testing.TB, listener net.Listener) *testServer {
	return startServerWith(t, listener, nil)
}

func startServerWith(t testing.TB, listener net.Listener, certificate *tls.Certificate) *testServer {
	s := &testServer{fakeRegistry: &fakeRegistry{}, t: t, address: listener.Addr().String(), release: make(chan struct{}), closed: make(chan struct{}, 100)}
	s.Server = NewServer(Config{Registry: s.fakeRegistry, Challenge: challengeGuarded, Certificate: certificate, Open: func(client Client, startup Startup) (Session, error) {
		if startup.Parameters["user"] != "aurora" {
			return nil, sqlerr.New(sqlerr.InvalidAuthorization, "no such user")
		}
		client.ReportParameter("server_version", "15.0")
		return &fakeSession{client: client, server: s, statements: map[string]string{}, portals: map[string]string{}}, nil
	}})
	served := make(chan error)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() {
		s.Close()
		s.terminateAll()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return s
}

type testClient struct {
	*pgproto3.Frontend
	t       testing.TB
	socket  net.Conn
	key     pgproto3.CancelRequest
	version string
}

func (s *testServer) dial() *testClient {
	socket, err := net.Dial("tcp", s.address)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(time.Minute))
	return &testClient{Frontend: pgproto3.NewFrontend(socket, socket), t: s.t, socket: socket}
}

func startup(user string) *pgproto3.StartupMessage {
	return &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": user}}
}

func (s *testServer) connect() *testClient {
	c := s.dial()
	c.send(startup("aurora"))
	c.expect("Ready")
	return c
}

func (c *testClient) send(messages ...pgproto3.FrontendMessage) {
	c.t.Helper()
	for _, message := range messages {
		c.Send(message)
	}
	if err := c.Flush(); err != nil {
		c.t.Fatal(err)
	}
}

func (c *testClient) write(raw string) {
	c.t.Helper()
	if _, err := io.WriteString(c.socket, raw); err != nil {
		c.t.Fatal(err)
	}
}

// expect checks the next messages, given in brief and separated by commas.
func (c *testClient) expect(want string) {
	c.t.Helper()
	var got []string
	for len(got) <= strings.Count(want, ",") {
		if brief := c.receive(); brief != "" {
			got = append(got, brief)
		}
	}
	if strings.Join(got, ", ") != want {
		c.t.Fatalf("\n got %s\nwant %s", strings.Join(got, ", "), want)
	}
}

// receive describes the next message, or returns "" if it is part of start-up.
func (c *testClient) receive() string {
	message, err := c.Receive()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "EOF"
	} else if err != nil {
		return err.Error()
	}
	switch m := message.(type) {
	case *pgproto3.AuthenticationOk:
		return ""
	case *pgproto3.BackendKeyData:
		c.key = pgproto3.CancelRequest{ProcessID: m.ProcessID, SecretKey: m.SecretKey}
		return ""
	case *pgproto3.ParameterStatus:
		if m.Name == "server_version" {
			c.version = m.Value
		}
		return map[string]string{"failed": "Fail", "bound": m.Value}[m.Name]
	case *pgproto3.ErrorResponse:
		return strings.TrimSuffix(fmt.Sprintf("%s %s@%d", m.Severity, m.Code, m.Position), "@0")
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.ReadyForQuery:
		return "Ready"
	}
	return strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3."), "Response")
}

// declined asks for encryption, and checks that the answer is no.
func (c *testClient) declined(request pgproto3.FrontendMessage) {
	c.t.Helper()
	c.send(request)
	var answer [1]byte
	if _, err := c.socket.Read(answer[:]); err != nil || answer[0] != 'N' {
		c.t.Fatalf("got %q, %v", answer, err)
	}
}

// requestCancel does as libpq does, and returns once the server has acted.
func (s *testServer) requestCancel(key pgproto3.CancelRequest) {
	c := s.dial()
	c.declined(&pgproto3.SSLRequest{})
	c.send(&key)
	c.expect("EOF")
}

package conformance

import (
	"errors"
	"io"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	createTicks = "CREATE STREAM ticks (t bigint, v integer) WITH (event_time = 't')"
	selectOne   = "SELECT 1 AS one"
	justOne     = "one\n1\nSELECT 1\n"
)

// follow starts a continuous query on a stream of ticks, and returns once it is running.
func follow(t *testing.T, c *client) {
	t.Helper()
	expect(t, c.query(t, createTicks), "CREATE STREAM\n")
	c.send(t, &pgproto3.Query{String: "SELECT v FROM ticks"})
	expect(t, messageName(c.receive(t)), "RowDescription")
	c.style.codesOnly = true
}

func TestCancelRequestEndsAContinuousQuery(t *testing.T) {
	server := startServer(t)
	reader := server.connect(t)
	follow(t, reader)

	socket, err := net.Dial("tcp", server.Addr().String())
	check(t, err)
	defer socket.Close()
	request, err := (&pgproto3.CancelRequest{ProcessID: reader.PID, SecretKey: reader.SecretKey}).Encode(nil)
	check(t, err)
	_, err = socket.Write(request)
	check(t, err)

	expect(t, reader.answer(t), "ERROR 57014\n")
	expect(t, reader.query(t, selectOne), justOne)
}

func TestQueryCanBeFoundAndCanceledInSQL(t *testing.T) {
	server := startServer(t)
	reader, admin := server.connect(t), server.connect(t)
	follow(t, reader)
	expect(t, admin.query(t, "SELECT pg_cancel_backend(pid) AS found FROM aurora.queries"), "found\nt\nSELECT 1\n")
	expect(t, reader.answer(t), "ERROR 57014\n")
	expect(t, admin.query(t, "SELECT pid FROM aurora.queries"), "pid\nSELECT 0\n")
}

const countTicks = "SELECT count(*) FROM ticks WINDOW TUMBLE (SIZE 10)"

func TestClientIsToldOfASilentStream(t *testing.T) { expectSilenceNotice(t, countTicks) }

func TestClientOfADerivedStreamIsToldOfASilentInput(t *testing.T) {
	expectSilenceNotice(t, "SELECT * FROM counts")
}

func expectSilenceNotice(t *testing.T, query string) {
	t.Helper()
	server := startServer(t)
	reader := server.connect(t)
	reader.query(t, createTicks+"; INSERT INTO ticks VALUES (1, 1)")
	reader.query(t, "CREATE STREAM counts AS "+countTicks)
	reader.send(t, &pgproto3.Query{String: query})
	expect(t, messageName(reader.receive(t)), "RowDescription")

	const silence = 3 * time.Second
	check(t, server.clock.AwaitTimer(bounded(t), silence))
	server.clock.Advance(silence)
	notice := reader.receive(t).(*pgproto3.NoticeResponse)
	expect(t, notice.Message, `waiting for stream "ticks", which is silent`)
	expect(t, notice.Detail, "Results are held until its watermark reaches 10.")
}

func TestStreamingCopyCommitsAsRowsArrive(t *testing.T) {
	server := startServer(t)
	reader, writer := server.connect(t), server.connect(t)
	follow(t, reader)
	writer.send(t, &pgproto3.Query{String: "COPY ticks FROM STDIN WITH (streaming)"})
	for _, v := range []string{"10", "20"} {
		writer.send(t, &pgproto3.CopyData{Data: []byte("1\t" + v + "\n")})
		expect(t, string(reader.receive(t).(*pgproto3.DataRow).Values[0]), v)
	}
	writer.send(t, &pgproto3.CopyDone{})
	expect(t, writer.answer(t), "COPY 2\n")
}

func TestStatementTimeoutEndsACopyWhoseClientIsSilent(t *testing.T) {
	server := startServer(t)
	writer := server.connect(t)
	writer.query(t, createTicks+"; SET statement_timeout = '1s'")
	writer.send(t, &pgproto3.Query{String: "COPY ticks FROM STDIN"}, &pgproto3.CopyData{Data: []byte("1\t1\n")})
	expect(t, messageName(writer.receive(t)), "CopyInResponse")
	server.clock.Advance(time.Second)
	expect(t, writer.receive(t).(*pgproto3.ErrorResponse).Message, "canceling statement due to statement timeout")
	writer.answer(t)
	writer.send(t, &pgproto3.CopyDone{})
	expect(t, writer.query(t, "SELECT v FROM history.ticks"), "v\nSELECT 0\n")
}

func TestSlowReaderHoldsUpNobodyAndMissesNothing(t *testing.T) {
	server := startServer(t)
	reader, writer := server.connect(t), server.connect(t)
	expect(t, writer.query(t, createTicks), "CREATE STREAM\n")
	// These rows are far more than the sockets' buffers hold.
	reader.send(t, &pgproto3.Query{String: "SELECT v, repeat('x', 1000) FROM ticks SINCE BEGINNING"})
	const commits, rows = 4, 10_000
	for range commits {
		expect(t, writer.query(t, "INSERT INTO ticks SELECT 1, n FROM generate_series(1, 10000) n"), "INSERT 0 10000\n")
	}
	expect(t, messageName(reader.receive(t)), "RowDescription")
	for n := range commits * rows {
		expect(t, string(reader.receive(t).(*pgproto3.DataRow).Values[0]), strconv.Itoa(1+n%rows))
	}
}

func TestBadMessageEndsOnlyItsConnection(t *testing.T) {
	server := startServer(t)
	bystander := server.connect(t)
	for name, c := range map[string]struct{ bytes, want string }{
		"unknown type":    {"?\x00\x00\x00\x04", "FATAL 08P01\n"},
		"negative length": {"B\x00\x00\x00\x10\x00\x00\x00\x00\x00\x01\xff\xff\xff\xfe\x00\x00", "FATAL 08P01\n"},
		"over 64 MiB":     {"Q\x04\x00\x00\x05", "FATAL 54000\n"},
	} {
		t.Run(name, func(t *testing.T) {
			sender := server.connect(t)
			sender.style.codesOnly = true
			_, err := io.WriteString(sender.Conn, c.bytes)
			check(t, err)
			expect(t, sender.answer(t), c.want)
			if _, err := sender.Frontend.Receive(); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("the connection stays open: %v", err)
			}
			expect(t, bystander.query(t, selectOne), justOne)
		})
	}
}

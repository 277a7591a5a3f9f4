package pgwire

import (
	"io"
	"net"
	"strings"
	"testing"

	"aurora-sql/internal/base/memory"

	"github.com/jackc/pgx/v5/pgproto3"
)

type messages = []pgproto3.FrontendMessage

func query(sql string) *pgproto3.Query        { return &pgproto3.Query{String: sql} }
func parse(sql string) *pgproto3.Parse        { return &pgproto3.Parse{Query: sql} }
func copyData(data string) *pgproto3.CopyData { return &pgproto3.CopyData{Data: []byte(data)} }

var (
	bind     = &pgproto3.Bind{}
	execute  = &pgproto3.Execute{}
	flush    = &pgproto3.Flush{}
	syncing  = &pgproto3.Sync{}
	copyDone = &pgproto3.CopyDone{}
)

func TestExchanges(t *testing.T) {
	large := strings.Repeat("x", 3<<20)
	server := startServer(t)
	for name, c := range map[string]struct {
		send messages
		want string
	}{
		"empty":         {messages{query("")}, "EmptyQuery, Ready"},
		"large query":   {messages{query(large)}, "xxxxxxxxxx, Ready"},
		"position":      {messages{query("é€ fail")}, "Fail, ERROR 22000@4, Ready"},
		"panic":         {messages{query("panic")}, "Fail, ERROR XX000, Ready"},
		"function call": {messages{&pgproto3.FunctionCall{}}, "Fail, ERROR 0A000, Ready"},
		"extended": {
			messages{
				parse("a"), &pgproto3.Describe{ObjectType: 'S'}, bind, &pgproto3.Describe{ObjectType: 'P'},
				&pgproto3.Execute{MaxRows: 1}, execute, &pgproto3.Close{ObjectType: 'P'}, flush,
			},
			"ParseComplete, ParameterDescription, RowDescription, BindComplete, NoData, DataRow, PortalSuspended, a, CloseComplete",
		},
		"skip to sync": {
			messages{parse("é fail"), bind, execute, parse("a"), query("b"), syncing},
			"ParseComplete, BindComplete, Fail, ERROR 22000@3, Ready",
		},
		"one format for all": {
			messages{&pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{nil, {}}, ResultFormatCodes: []int16{0, 1}}, syncing},
			"true [true true] [false true], BindComplete, Ready",
		},
		"format count": {
			messages{&pgproto3.Bind{ParameterFormatCodes: []int16{0, 0}, Parameters: [][]byte{nil}}, syncing}, "Fail, ERROR 08P01, Ready",
		},
		"format code":      {messages{&pgproto3.Bind{ResultFormatCodes: []int16{2}}, syncing}, "Fail, ERROR 22023, Ready"},
		"describe subtype": {messages{&pgproto3.Describe{ObjectType: 'x'}, syncing}, "Fail, ERROR 08P01, Ready"},
		"copy out":         {messages{query("copy out")}, "CopyOut, CopyData, CopyDone, copy out, Ready"},
		"copy in": {
			messages{query("copy in"), copyData("ab"), copyData(""), flush, copyData(large), copyDone}, "CopyIn, COPY 3145730, Ready",
		},
		"extended copy": {
			messages{parse("copy in"), bind, execute, syncing, copyData("a"), copyDone, syncing},
			"ParseComplete, BindComplete, CopyIn, COPY 1, Ready",
		},
		"copy left unread": {messages{query("copy one byte"), copyData("abc"), syncing, copyData("d"), copyDone}, "CopyIn, COPY 1, Ready"},
		"copy fail":        {messages{query("copy in"), copyData("a"), &pgproto3.CopyFail{Message: "no"}}, "CopyIn, Fail, ERROR 57014, Ready"},
		"stray copy data":  {messages{query("copy and fail"), copyData(large), copyDone}, "CopyIn, Fail, ERROR 22P04, Ready"},
	} {
		t.Run(name, func(t *testing.T) {
			server.t = t
			client := server.connect()
			client.send(c.send...)
			client.expect(c.want)
			client.send(query("next"))
			client.expect("next, Ready")
		})
	}
}

func TestErrorIsSentWithoutSync(t *testing.T) {
	client := startServer(t).connect()
	client.send(parse("fail"), bind, execute, flush)
	client.expect("ParseComplete, BindComplete, Fail, ERROR 22000@1")
}

func TestMalformedMessageEndsOnlyItsConnection(t *testing.T) {
	server := startServer(t)
	bystander := server.connect()
	for raw, want := range map[string]string{
		"?\x00\x00\x00\x04":   "FATAL 08P01, EOF",
		"Q\x00\x00\x00\x03":   "FATAL 08P01, EOF",
		"Q\xff\xff\xff\xff":   "FATAL 08P01, EOF",
		"Q\x00\x00\x00\x05x":  "FATAL 08P01, EOF",
		"S\x00\x00\x00\x05":   "FATAL 08P01, EOF",
		"Q\x04\x00\x00\x05ab": "FATAL 54000, EOF",
		"B\x00\x00\x00\x10\x00\x00\x00\x00\x00\x01\xff\xff\xff\xfe\x00\x00": "FATAL 08P01, EOF",
		"Q\x00\x00\x00\x0ccopy in\x00Q\x00\x00\x00\x05\x00":                 "CopyIn, FATAL 08P01, EOF",
	} {
		client := server.connect()
		client.write(raw)
		client.expect(want)
	}
	bystander.send(query("a"))
	bystander.expect("a, Ready")
}

// socketPair returns a connection that is not being served, and the client's end of it.
func socketPair(t *testing.T) (*conn, *testClient) {
	listener := listen(t)
	defer listener.Close()
	client := (&testServer{t: t, address: listener.Addr().String()}).dial()
	socket, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return newConn(NewServer(Config{}), socket), client
}

func TestCopyIsReadyOnlyWithData(t *testing.T) {
	c, client := socketPair(t)
	source, err := c.CopyIn(t.Context(), 1, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, noData := range []string{"H\x00\x00\x00\x04", "d\x00\x00\x00\x04", "d\x00\x00", "\x00\x06"} {
		client.write(noData)
		if err := c.in.need(len(c.in.buffered()) + len(noData)); err != nil || source.Ready() {
			t.Fatalf("ready after %q: %v", noData, err)
		}
	}
	client.write("a")
	for !source.Ready() {
		client.write("")
	}
	if n, err := source.Read(make([]byte, 10)); n != 1 || err != nil || source.Ready() {
		t.Errorf("read %d bytes, %v", n, err)
	}
}

func TestInputBufferFollowsWhatArrives(t *testing.T) {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		_, _ = io.WriteString(far, "Q\x00\x10\x00\x04"+strings.Repeat("x", 1<<20))
		_, _ = io.WriteString(far, "Q\x04\x00\x00\x00a little")
	}()
	in := input{socket: near, account: memory.NewBudget(0).Open(memory.Nobody, nil)}
	if _, body, err := in.next(); len(body) != 1<<20 || err != nil {
		t.Fatal(len(body), err)
	}
	if _, _, err := in.next(); err == nil || cap(in.buffer) > minInputSize {
		t.Errorf("the buffer holds %d bytes, %v", cap(in.buffer), err)
	}
}

func BenchmarkQuery(b *testing.B) {
	client, message := startServer(b).connect(), query("a")
	b.ReportAllocs()
	for b.Loop() {
		client.send(message)
		_, _ = client.Receive()
		_, _ = client.Receive()
	}
}

func BenchmarkCopyIn(b *testing.B) {
	client := startServer(b).connect()
	client.send(query("copy in"))
	chunk, _ := copyData(strings.Repeat("x", 64<<10)).Encode(nil)
	b.SetBytes(64 << 10)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.socket.Write(chunk); err != nil {
			b.Fatal(err)
		}
	}
}

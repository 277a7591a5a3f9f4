package pgwire

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// Whatever a client sends before it stops, the server hangs up in its turn, without an internal error.
func FuzzConnection(f *testing.F) {
	for _, messages := range [][]pgproto3.FrontendMessage{
		{&pgproto3.SSLRequest{}, startup("aurora"), &pgproto3.Query{String: "copy out"}, &pgproto3.Terminate{}},
		{&pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("abcd")}},
		{startup("aurora"), &pgproto3.Query{String: "copy in"}, &pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyFail{}},
		{
			startup("aurora"), &pgproto3.Parse{Name: "s", Query: "x", ParameterOIDs: []uint32{23}},
			&pgproto3.Bind{PreparedStatement: "s", Parameters: [][]byte{{1}, nil}, ParameterFormatCodes: []int16{1}},
			&pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Close{ObjectType: 'S'}, &pgproto3.Sync{},
		},
	} {
		var input []byte
		for _, message := range messages {
			input, _ = message.Encode(input)
		}
		f.Add(input)
	}
	server, misbehaves := startServer(f), regexp.MustCompile("panic|wait|flood")
	f.Fuzz(func(t *testing.T, input []byte) {
		if misbehaves.Match(input) {
			t.Skip("the fake session would do that on purpose")
		}
		socket, err := net.Dial("tcp", server.address)
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		_ = socket.SetDeadline(time.Now().Add(time.Minute))
		_, _ = socket.Write(input) // it may have hung up already
		_ = socket.(*net.TCPConn).CloseWrite()
		output, err := io.ReadAll(socket)
		if errors.Is(err, os.ErrDeadlineExceeded) || bytes.Contains(output, []byte("\x00CXX000\x00")) {
			t.Fatalf("the server said %q, and then: %v", output, err)
		}
		for len(server.closed) > 0 {
			<-server.closed
		}
	})
}

package pgwire

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

func TestStartup(t *testing.T) {
	server := startServerOn(t, &flakyListener{Listener: listen(t)})

	client := server.dial()
	client.declined(&pgproto3.GSSEncRequest{})
	client.declined(&pgproto3.SSLRequest{})
	client.send(startup("aurora"), query("early"))
	client.expect("Ready, early, Ready")
	if client.version != "15.0" {
		t.Errorf("server_version is %s", client.version)
	}

	client = server.dial()
	client.send(startup("nobody"))
	client.expect("FATAL 28000, EOF")

	client = server.dial()
	client.declined(&pgproto3.GSSEncRequest{})
	client.send(&pgproto3.GSSEncRequest{})
	client.expect("EOF")

	client = server.dial()
	client.write("\x00\x10\x00\x00")
	client.expect("EOF")
}

func TestCancel(t *testing.T) {
	server := startServer(t)
	client := server.connect()
	server.requestCancel(client.key) // while idle
	client.send(query("wait"), query("pipelined"))
	client.expect("Notice")
	server.requestCancel(pgproto3.CancelRequest{ProcessID: client.key.ProcessID, SecretKey: []byte("nope")})
	server.release <- struct{}{}
	client.expect("wait, Ready, pipelined, Ready")

	client.send(query("wait"))
	client.expect("Notice")
	client.send(query("later"))
	server.requestCancel(client.key)
	client.expect("Fail, ERROR 57014, Ready, later, Ready")
}

func TestCancelInterruptsCopyInTheMiddleOfAMessage(t *testing.T) {
	server := startServer(t)
	client := server.connect()
	client.send(query("copy in"))
	client.expect("CopyIn")
	client.write("d\x00\x00\x00\x06a")
	server.requestCancel(client.key)
	client.expect("Fail, ERROR 57014, Ready")
	client.write("b")
	client.send(copyDone, query("next"))
	client.expect("next, Ready")
}

func TestClientLeavingIsNoticed(t *testing.T) {
	server := startServer(t)
	for _, last := range []messages{{}, {&pgproto3.Terminate{}}, {query(strings.Repeat("x", 1<<20)), syncing}} {
		client := server.connect()
		client.send(query("wait"))
		client.expect("Notice")
		client.send(last...)
		client.socket.Close()
		<-server.closed
	}
	for sql, first := range map[string]string{"flood": "DataRow", "copy in": "CopyIn"} {
		client := server.connect()
		client.send(query(sql))
		client.expect(first)
		client.socket.Close()
		<-server.closed
	}
}

func TestTerminate(t *testing.T) {
	server := startServer(t)
	client := server.connect()
	server.terminateAll()
	client.expect("FATAL 57P01, EOF")
}

func TestShutdown(t *testing.T) {
	server := startServer(t)
	silent := server.dial()
	silent.declined(&pgproto3.SSLRequest{})
	idle, waiting, copying, stalled := server.connect(), server.connect(), server.connect(), server.connect()
	waiting.send(query("wait"))
	waiting.expect("Notice")
	copying.send(query("copy in"))
	copying.expect("CopyIn")
	stalled.send(query("flood"))
	stalled.expect("DataRow")

	if server.terminateAll(); len(server.closed) != 4 {
		t.Fatalf("%d sessions closed", len(server.closed))
	}
	for _, client := range []*testClient{idle, waiting, copying} {
		client.expect("FATAL 57P01, EOF")
	}
	silent.expect("EOF")
}

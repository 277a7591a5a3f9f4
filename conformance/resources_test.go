package conformance

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
)

func (s *testServer) metric(t *testing.T, name string) string {
	return s.httpCommand(t, &datadriven.TestData{CmdArgs: []datadriven.CmdArg{{Key: "path", Vals: []string{"/metrics"}}}, Input: name})
}

func TestMetricsShowTheFreeDisk(t *testing.T) {
	s := startServer(t)
	s.disk.LeaveRoom(12345)
	expect(t, s.metric(t, "aurora_disk_free"), "200 OK\naurora_disk_free_bytes 12345\n")
}

func TestClientsLeaveDescriptorsForTheData(t *testing.T) {
	s := startServer(t)
	s.stop(t)
	s.disk.OpenFiles = 64
	s.start(t)
	expect(t, s.metric(t, "aurora_connections_limit"), "200 OK\naurora_connections_limit 24\n")
	s.restart(t, false) // so that no connection is open
	var last net.Conn
	for range 5 { // four are left for HTTP
		socket, err := net.Dial("tcp", s.HTTPAddr().String())
		check(t, err)
		defer socket.Close()
		last = socket
	}
	check(t, last.SetReadDeadline(time.Now().Add(5*time.Second))) // before the server would time it out
	_, err := io.ReadAll(last)
	check(t, err)
}

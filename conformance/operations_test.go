package conformance

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/server"
)

// takeLimits applies the arguments of the script command restart.
func (s *testServer) takeLimits(t *testing.T, d *datadriven.TestData) {
	var size string
	if d.MaybeScanArgs(t, "memory", &size) {
		bytes, err := bytesize.Parse(size)
		check(t, err)
		s.adjustments = append(s.adjustments, withMemory(bytes))
	}
	var connections int
	if d.MaybeScanArgs(t, "connections", &connections) {
		s.adjustments = append(s.adjustments, func(c *server.Config) { c.MaxConnections = connections })
	}
}

func withMemory(bytes int64) func(*server.Config) { return func(c *server.Config) { c.Memory = bytes } }

// httpCommand runs the script command http.
func (s *testServer) httpCommand(t *testing.T, d *datadriven.TestData) string {
	var path, user, password string
	d.ScanArgs(t, "path", &path)
	request, err := http.NewRequestWithContext(bounded(t), http.MethodGet, "http://"+s.HTTPAddr().String()+path, nil)
	check(t, err)
	if request.Close = true; d.MaybeScanArgs(t, "user", &user) && d.MaybeScanArgs(t, "password", &password) {
		request.SetBasicAuth(user, password)
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	output := response.Status + "\n"
	for line := range strings.Lines(string(body)) {
		if slices.ContainsFunc(strings.Split(d.Input, "\n"), func(start string) bool { return strings.HasPrefix(line, start) }) {
			output += line
		}
	}
	return output
}

func TestOversizedMessageFailsOnlyItself(t *testing.T) {
	c := startServer(t, withMemory(8<<20)).connect(t)
	c.style.codesOnly = true
	long := "SELECT '" + strings.Repeat("x", 5<<20) + "'"
	expect(t, c.query(t, long), "ERROR 53200\n")
	c.send(t, &pgproto3.Parse{Query: long}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{})
	expect(t, c.answer(t), "ERROR 53200\n")
	expect(t, c.query(t, "SELECT 1 IN (0"+strings.Repeat(",1+1", 20_000)+")"), "ERROR 53200\n")
	expect(t, c.query(t, "SELECT 1 AS n"), "n\n1\nSELECT 1\n")
}

func TestSessionHasBoundedObjects(t *testing.T) {
	c := startServer(t).connect(t)
	c.style.codesOnly = true
	c.query(t, "BEGIN")
	answer := c.query(t, numbered(10_001, "DECLARE c# CURSOR FOR SELECT;"))
	expect(t, strings.TrimPrefix(answer, strings.Repeat("DECLARE CURSOR\n", 10_000)), "ERROR 54000\n")
}

func TestSilentSocketsKeepNobodyOut(t *testing.T) {
	s := startServer(t, func(c *server.Config) { c.MaxConnections = 1 })
	var sockets []net.Conn
	for range 200 {
		socket, err := net.Dial("tcp", s.Addr().String())
		check(t, err)
		defer socket.Close()
		sockets = append(sockets, socket)
	}
	expect(t, s.connect(t).query(t, "SELECT 1 AS n"), "n\n1\nSELECT 1\n")
	check(t, sockets[0].SetReadDeadline(time.Now().Add(patience)))
	_, err := io.ReadAll(sockets[0]) // the oldest has been closed
	check(t, err)
}

// There are more such queries than workers, and the server is stopped while they run.
func TestSpinningQueriesHoldNothingUp(t *testing.T) {
	c := startServer(t).connect(t)
	c.style.codesOnly = true
	c.query(t, "CREATE STREAM s (n int8); CREATE MATERIALIZED VIEW calm AS SELECT count(*) FROM s")
	const spin = "MATERIALIZED VIEW spin# AS SELECT count(*) FROM s, generate_series(1, n) i;"
	expect(t, c.query(t, numbered(runtime.GOMAXPROCS(0)+1, "CREATE "+spin)), strings.Repeat("CREATE MATERIALIZED VIEW\n", runtime.GOMAXPROCS(0)+1))
	expect(t, c.query(t, "INSERT INTO s VALUES (1e18)"), "INSERT 0 1\n")
	expect(t, c.query(t, "TABLE calm"), "count\n1\nSELECT 1\n")
	expect(t, c.query(t, "CHECKPOINT"), "CHECKPOINT\n")
	expect(t, c.query(t, numbered(1, "CREATE OR REPLACE "+strings.Replace(spin, "(*)", "(i)", 1))), "ERROR 55006\n")
	expect(t, c.query(t, "DROP MATERIALIZED VIEW spin1"), "DROP MATERIALIZED VIEW\n")
}

func TestTransactionReadsMoreOfItsOwnRowsThanFitInMemory(t *testing.T) {
	c := startServer(t, withMemory(8<<20)).connect(t)
	const rows = 20_000
	c.query(t, "CREATE STREAM s (v text); BEGIN")
	c.query(t, fmt.Sprintf("INSERT INTO s SELECT lpad(i::text, 500) FROM generate_series(1, %d) i", rows))
	expect(t, c.query(t, "INSERT INTO s SELECT v FROM history.s"), fmt.Sprintf("INSERT 0 %d\n", rows))
	c.query(t, "DECLARE c CURSOR WITH HOLD FOR SELECT sum(v::int) FROM history.s; INSERT INTO s VALUES ('1'); COMMIT")
	expect(t, c.query(t, "FETCH c"), fmt.Sprintf("sum\n%d\nFETCH 1\n", rows*(rows+1)))
}

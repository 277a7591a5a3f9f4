package conformance

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/client/tail"
)

func TestTailFormats(t *testing.T) {
	server := startServer(t)
	for format, want := range map[string]string{
		"table": "text     |   n | ok | e\n---------+-----+----+--\n\\x1b,\"界 | 1.5 | t  |\n         | NaN |    |\n",
		"csv":   "text,n,ok,e\n\"\x1b,\"\"界\",1.5,t,\"\"\n,NaN,,\"\"\n",
		"json":  `{"text":"\u001b,\"界","n":1.5,"ok":true,"e":""}` + "\n" + `{"text":null,"n":"NaN","ok":null,"e":""}` + "\n",
	} {
		var out strings.Builder
		check(t, tail.Run(bounded(t), tail.Options{
			Query:  `SELECT *, '' AS e FROM (VALUES (E'\x1b,"界', 1.5, true), (NULL, 'NaN', NULL)) v (text, n, ok);`,
			Format: format, Out: &out, Connect: func(ctx context.Context) (*pgconn.PgConn, error) { return pgconn.Connect(ctx, server.url()) },
		}))
		expect(t, out.String(), want)
	}
}

func TestTailResumesAfterACrash(t *testing.T) {
	for query, want := range map[string][2]string{
		"SELECT v FROM s SINCE BEGINNING -- all": {"v\n1\n", "2\n"},
		"SELECT v FROM s SINCE '1 hour' AGO":     {"v\n1\n", "2\n"},
		"total":                                  {"sum,_diff,_position\n1,1,1\n", "1,-1,2\n3,1,2\n"},
	} {
		server := startServer(t)
		server.connect(t).query(t, "CREATE STREAM s (v int); CREATE MATERIALIZED VIEW total AS SELECT sum(v) FROM s; INSERT INTO s VALUES (1)")
		var url atomic.Value
		url.Store(server.url())
		ctx, stop := context.WithCancel(bounded(t))
		printed, out := io.Pipe()
		go func() {
			out.CloseWithError(tail.Run(ctx, tail.Options{
				Query: query, Format: "csv", Clock: clock.System{}, Out: out, Err: io.Discard,
				Connect: func(ctx context.Context) (*pgconn.PgConn, error) { return pgconn.Connect(ctx, url.Load().(string)) },
			}))
		}()
		lines := bufio.NewReader(printed)
		read := func(want string) {
			got := make([]byte, len(want))
			_, err := io.ReadFull(lines, got)
			check(t, err)
			expect(t, string(got), want)
		}
		read(want[0])
		server.restart(t, true)
		server.connect(t).query(t, "INSERT INTO s VALUES (2)")
		url.Store(server.url())
		read(want[1])
		stop()
		rest, _ := io.ReadAll(lines)
		expect(t, string(rest), "")
	}
}

func TestTailDoesNotResumeATotalThatBeganPartWay(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, "CREATE STREAM s (ts bigint, v int) WITH (event_time = ts); INSERT INTO s VALUES (1, 100)")
	server.clock.Advance(2 * time.Hour)
	c.query(t, "INSERT INTO s VALUES (2, 1); ADVANCE STREAM s TO 3")
	connections := 0
	printed, out := io.Pipe()
	go func() {
		out.CloseWithError(tail.Run(bounded(t), tail.Options{
			Query: "SELECT sum(v) OVER (ORDER BY ts) FROM s SINCE '1 hour' AGO", Format: "csv", Clock: clock.System{}, Out: out, Err: out,
			Connect: func(ctx context.Context) (*pgconn.PgConn, error) {
				connections++
				return pgconn.Connect(ctx, server.url())
			},
		}))
	}()
	first := make([]byte, len("sum\n1\n"))
	_, err := io.ReadFull(printed, first)
	check(t, err)
	expect(t, string(first), "sum\n1\n")
	server.restart(t, true)
	if rest, err := io.ReadAll(printed); err == nil || len(rest) > 0 || connections != 1 {
		t.Errorf("after %d connections it printed %q, and ended with %v", connections, rest, err)
	}
}

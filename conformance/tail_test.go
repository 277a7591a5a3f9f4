package conformance

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/clock"
	"aurora-sql/internal/tail"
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
		"total":                                  {"sum,_diff,_position\n1,1,3\n", "1,-1,4\n3,1,4\n"},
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

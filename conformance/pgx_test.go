package conformance

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgtype"
)

// connectPgx opens a connection that outlives the cancellation of a query, and runs some SQL on it.
func connectPgx(t *testing.T, server *testServer, setup string) *pgx.Conn {
	t.Helper()
	config, err := pgx.ParseConfig(server.url())
	check(t, err)
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: patience}
	}
	conn, err := pgx.ConnectConfig(bounded(t), config)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	_, err = conn.Exec(bounded(t), setup)
	check(t, err)
	return conn
}

func expectCode(t *testing.T, err error, code string) {
	t.Helper()
	if report, ok := errors.AsType[*pgconn.PgError](err); !ok || report.Code != code {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
}

func TestPgxRoundTripsEveryType(t *testing.T) {
	ctx, conn := bounded(t), connectPgx(t, startServer(t), `
		CREATE STREAM s (a boolean, b smallint, c integer, d bigint, e real, f float8, g numeric,
		                 h text, i varchar(5), j date, k timestamp, l timestamptz, m interval) WITH (event_time = 'd')`)
	var price pgtype.Numeric
	check(t, price.Scan("-12345678901234567890.125"))
	moment := time.Date(2024, 2, 29, 1, 2, 3, 456789000, time.UTC)
	row := []any{
		true, int16(-2), int32(3), int64(1 << 60), float32(1.5), 0.1, price, "zażółć", "five!",
		moment.Truncate(24 * time.Hour), moment, moment.Local(), pgtype.Interval{Months: 14, Days: -3, Microseconds: 5, Valid: true},
	}

	_, err := conn.Exec(ctx, "INSERT INTO s VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)", row...)
	check(t, err)
	columns := []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m"}
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"s"}, columns, pgx.CopyFromRows([][]any{row}))
	check(t, err)

	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		rows, _ := conn.Query(ctx, "SELECT * FROM history.s WHERE c = $1", mode, 3)
		got, err := pgx.CollectRows(rows, pgx.CollectableRow.Values)
		check(t, err)
		for _, values := range got {
			values[11] = values[11].(time.Time).Local()
		}
		if !reflect.DeepEqual(got, [][]any{row, row}) {
			t.Errorf("%v: got %v, want twice %v", mode, got, row)
		}
	}
}

func TestPgxFollowsWindowsUntilCanceled(t *testing.T) {
	server := startServer(t)
	writer := connectPgx(t, server, createTicks+"; INSERT INTO ticks VALUES (0, 1), (9, 2), (10, 4)")
	reader := connectPgx(t, server, "")

	ctx, cancel := context.WithCancel(bounded(t))
	defer cancel()
	rows, err := reader.Query(ctx, "SELECT sum(v) FROM ticks WINDOW TUMBLE (SIZE $1) SINCE BEGINNING", 10)
	check(t, err)
	next := func() (sum int) {
		if !rows.Next() {
			t.Fatalf("the query ended: %v", rows.Err())
		}
		check(t, rows.Scan(&sum))
		return sum
	}
	expect(t, next(), 3)
	_, err = writer.Exec(ctx, "INSERT INTO ticks VALUES ($1, $2), (20, 0)", 19, 8)
	check(t, err)
	expect(t, next(), 12)

	cancel()
	rows.Close()
	expectCode(t, rows.Err(), "57014")
	check(t, reader.Ping(bounded(t)))
}

func TestPgxBatchIsOneCommit(t *testing.T) {
	ctx, conn := bounded(t), connectPgx(t, startServer(t), createTicks)
	insert := func(times ...any) error {
		var batch pgx.Batch
		for _, at := range times {
			batch.Queue("INSERT INTO ticks (t) VALUES ($1)", at)
		}
		return conn.SendBatch(ctx, &batch).Close()
	}
	expectCode(t, insert(100, nil, 200), "23502")
	check(t, insert(1, 2, 3))
	var sum int
	check(t, conn.QueryRow(ctx, "SELECT sum(t) FROM history.ticks").Scan(&sum))
	expect(t, sum, 6)
}

// Statements that are transactions by themselves wait for one another, and lose no update.
func TestConcurrentUpsertsOfOneKey(t *testing.T) {
	server := startServer(t)
	const writers, each = 4, 50
	conns := make([]*pgx.Conn, writers)
	for i := range conns {
		var err error
		conns[i], err = pgx.Connect(bounded(t), server.url())
		check(t, err)
		defer conns[i].Close(bounded(t))
	}
	_, err := conns[0].Exec(bounded(t), "CREATE TABLE counts (k text PRIMARY KEY, n int)")
	check(t, err)
	var group sync.WaitGroup
	for _, conn := range conns {
		group.Go(func() {
			for range each {
				if _, err := conn.Exec(t.Context(), "INSERT INTO counts VALUES ($1, 1) ON CONFLICT (k) DO UPDATE SET n = counts.n + 1", "a"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	var total int
	check(t, conns[0].QueryRow(bounded(t), "SELECT n FROM counts WHERE k = $1", "a").Scan(&total))
	if total != writers*each {
		t.Errorf("the count is %d, want %d", total, writers*each)
	}
}

func TestPgxPassesArrays(t *testing.T) {
	ctx, conn := bounded(t), connectPgx(t, startServer(t), "CREATE STREAM s (id bigint, words text[], sizes float8[])")
	word := `a "b", {c}\`
	words, sizes := []*string{&word, nil, new(string)}, []float64{}
	_, err := conn.Exec(ctx, "INSERT INTO s VALUES (1, $1, $2), (2, NULL, NULL)", words, sizes)
	check(t, err)
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"s"}, []string{"id", "words", "sizes"}, pgx.CopyFromRows([][]any{{3, words, sizes}}))
	check(t, err)

	type row struct {
		Words []*string
		Sizes []float64
	}
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		rows, _ := conn.Query(ctx, "SELECT words, sizes FROM history.s WHERE id = ANY ($1)", mode, []int64{1, 3, 7})
		got, err := pgx.CollectRows(rows, pgx.RowToStructByPos[row])
		check(t, err)
		if want := (row{words, sizes}); !reflect.DeepEqual(got, []row{want, want}) {
			t.Errorf("%v: got %v, want twice %v", mode, got, want)
		}
	}
	_, err = conn.Exec(ctx, "SELECT $1::int[]", [][]int32{{1}, {2}})
	expectCode(t, err, "0A000")
}

package conformance

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"aurora-sql/internal/server"
)

// network has enough queries on stream s for them to use a shared scan. Those named qN want the rows of key N.
// Package simulation holds such queries to the results of those that read alone.
type network struct {
	*testServer
	t    *testing.T
	conn *pgx.Conn
}

const networkSize = 20

func startNetwork(t *testing.T, options string, adjustments ...func(*server.Config)) *network {
	n := &network{testServer: startServer(t, adjustments...), t: t}
	n.conn = connectPgx(t, n.testServer, "CREATE STREAM s (k int, ts timestamptz, v text) WITH ("+options+")")
	for k := range networkSize {
		n.run("CREATE MATERIALIZED VIEW q%d AS SELECT count(*) FROM s WHERE k = %[1]d WINDOW TUMBLE (SIZE '1 minute')", k)
	}
	n.put(0, networkSize-1, "00:00") // a query joins when it next runs
	n.run("CHECKPOINT")
	return n
}

// run gives the rows of the last statement that has any.
func (n *network) run(format string, args ...any) (rows string) {
	n.t.Helper()
	results, err := n.conn.PgConn().Exec(bounded(n.t), fmt.Sprintf(format, args...)).ReadAll()
	check(n.t, err)
	for _, result := range results {
		if len(result.Rows) > 0 {
			rows = fmt.Sprintf("%s", result.Rows)
		}
	}
	return rows
}

// put writes a row for each of a range of keys.
func (n *network) put(first, last int, minutesAndSeconds string) {
	n.t.Helper()
	n.run("INSERT INTO s SELECT k, '2030-01-01 10:%s', 'v' FROM generate_series(%d, %d) k", minutesAndSeconds, first, last)
}

func TestACommitDoesNotRunTheQueriesThatItDoesNotConcern(t *testing.T) {
	n := startNetwork(t, "slack = '0 s'")
	const last = "FROM aurora.boxes b JOIN aurora.queries q ON q.id = query_id WHERE name = 'q19'"
	const tumbleCost = "SELECT cost_ns " + last + " AND kind = 'Tumble'" // even a train of no rows would add to it
	cost := n.run(tumbleCost)
	for second := range 50 {
		n.put(1, 2, fmt.Sprintf("00:%02d", second))
	}
	expect(t, n.run("SELECT count(*) FROM q19"), "[[0]]")
	expect(t, n.run("SELECT lag, waiting_for, rows_in, rows_out "+last+" AND kind = 'Filter'"), "[[0 s to reach 2030-01-01 10:01:00+00 120 1]]")
	expect(t, n.run(tumbleCost), cost)
	n.put(1, 1, "01:00")
	expect(t, n.run("SELECT * FROM q19 UNION ALL SELECT * FROM q2 ORDER BY 1"), "[[1] [51]]")
}

func TestReadsOfACrowdOfViewsSeeEveryWrite(t *testing.T) {
	n := startNetwork(t, "slack = '0 s'")
	const crowd = 600
	for k := range crowd {
		n.run("CREATE MATERIALIZED VIEW c%d AS SELECT count(*) FROM s WHERE k = %[1]d SINCE NOW", k)
	}
	for round := 1; round <= 5; round++ {
		n.put(0, crowd, "00:00")
		n.put(0, crowd, "00:00")
		expect(t, n.run("SELECT * FROM c%d", 100*round), fmt.Sprintf("[[%d]]", 2*round))
	}
}

func TestSilenceClosesTheWindowsOfQueriesThatSleep(t *testing.T) {
	n := startNetwork(t, "idle_timeout = '5 seconds'")
	reader := n.connect(t)
	reader.query(t, "BEGIN; DECLARE c CURSOR FOR SELECT count FROM q19 EMIT CHANGES")
	n.put(-1, -1, "00:58") // it wakes none of them, but brings the end of their windows forward
	n.clock.Advance(5 * time.Second)
	if got := reader.query(t, "FETCH 1 FROM c"); !strings.Contains(got, "FETCH 1") {
		t.Fatal(got)
	}
}

func TestQueriesThatSleepLetTheirInputExpire(t *testing.T) {
	n := startNetwork(t, "max_bytes = '1MB'")
	for range 12 {
		n.run("INSERT INTO s SELECT 1, '2030-01-01 10:00', repeat('x', 200) FROM generate_series(1, 1000)")
	}
	expect(t, n.run("CHECKPOINT; SELECT bytes <= 1 << 20 FROM aurora.streams"), "[[t]]")
	n.restart(t, true)
	n.conn = connectPgx(t, n.testServer, "ADVANCE STREAM s TO '2030-01-01 11:00'")
	expect(t, n.run("SELECT * FROM q19 UNION ALL SELECT * FROM q1 ORDER BY 1"), "[[1] [12001]]")
	expect(t, n.run("SELECT DISTINCT rows_in FROM aurora.boxes WHERE kind = 'Filter'"), "[[12020]]")
}

func TestACursorThatFallsBehindItsFeedLosesNothing(t *testing.T) {
	n := startNetwork(t, "slack = '0 s'", func(config *server.Config) { config.Memory = 32 << 20 })
	n.run("DECLARE keyed CURSOR WITH HOLD FOR SELECT v::int FROM s WHERE k IN (1, 2)")
	n.run("DECLARE whole CURSOR WITH HOLD FOR SELECT v::int FROM s WHERE k + 0 IN (1, 2)")
	for round := range 3 {
		for _, cursor := range []string{"keyed", "whole"} {
			expect(t, n.run("FETCH ALL FROM %s WITH (timeout = '0 s')", cursor), "")
		}
		n.run("INSERT INTO s SELECT i %% 5000, '2030-01-01 10:00', i FROM generate_series(1, %d) i", 100_000*round+2)
		expect(t, n.run("SELECT count(*) FROM q1"), "[[0]]") // it does not wait for them
		var want []string
		for i := 0; i <= 100_000*round; i += 5000 {
			want = append(want, fmt.Sprintf("[%d] [%d]", i+1, i+2))
		}
		for _, cursor := range []string{"keyed", "whole"} {
			expect(t, n.run("FETCH %d FROM %s", 2*len(want), cursor), fmt.Sprint(want))
		}
	}
}

func TestAKeyMayBeAColumnThatWasAddedLater(t *testing.T) {
	n := startNetwork(t, "slack = '0 s'")
	n.run("ALTER STREAM s ADD COLUMN site text DEFAULT 'home'")
	n.run("CREATE MATERIALIZED VIEW home AS SELECT count(*) FROM s WHERE site = 'home'")
	n.run("INSERT INTO s VALUES (1, '2030-01-01 10:00', 'v', 'home'), (1, '2030-01-01 10:00', 'v', 'away')")
	expect(t, n.run("SELECT * FROM home"), "[[21]]")
	n.restart(t, true)
	n.conn = connectPgx(t, n.testServer, "")
	expect(t, n.run("SELECT * FROM home"), "[[21]]")
}

func TestQueriesThatSleepCanBeChanged(t *testing.T) {
	n := startNetwork(t, "slack = '0 s'")
	n.put(1, 1, "00:10")
	n.run("ALTER MATERIALIZED VIEW q2 SET (qos_loss = '100:1, 0:0')")
	n.run("CREATE OR REPLACE MATERIALIZED VIEW q3 AS SELECT count(*) FROM s WHERE k = 1 WINDOW TUMBLE (SIZE '1 minute')")
	for _, time := range []string{"00:20", "00:30", "01:00"} {
		n.put(1, 3, time)
	}
	expect(t, n.run("SELECT q2.count, q3.count FROM q2, q3"), "[[3 4]]")
}

func TestACursorThatSleepsEndsWithItsStream(t *testing.T) {
	n := startNetwork(t, "slack = '0 s'")
	reader := connectPgx(t, n.testServer, "BEGIN; DECLARE c CURSOR FOR SELECT v FROM s WHERE k = -1; FETCH 1 FROM c WITH (timeout = '0 s')")
	failure := make(chan error)
	go func(ctx context.Context) {
		_, err := reader.Exec(ctx, "FETCH 1 FROM c")
		failure <- err
	}(bounded(t))
	n.run("DROP STREAM s CASCADE")
	expectCode(t, <-failure, "42P01")
}

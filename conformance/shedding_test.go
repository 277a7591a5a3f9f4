package conformance

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// The queries look their rows up in held, so they wait for as long as the disk stops that.
	sheddingSchema = `CREATE STREAM raw (ts bigint, k int, v float8) WITH (event_time = ts);
		CREATE TABLE switch (on_ boolean); INSERT INTO switch VALUES (true);
		CREATE MATERIALIZED VIEW held AS TABLE switch;
		CREATE VIEW s AS SELECT raw.* FROM raw JOIN held ON on_`
	costly     = "md5(repeat(ts::text, 6000))"
	sheddable  = "qos_latency = '50 ms:1, 1 s:0', qos_loss = '100:1, 0:0'"
	shedRound  = 50 * time.Millisecond
	heldPrefix = "3-" // of the files of held
)

// overload builds up a queue, by holding the queries up, and has the shedder look at it.
func overload(t *testing.T, server *testServer, c *client, from int) {
	server.disk.Inject(func(op, path string) error {
		if op == "write" && strings.Contains(path, "/"+heldPrefix) {
			return syscall.ENOSPC
		}
		return nil
	})
	c.query(t, "DELETE FROM switch; INSERT INTO switch VALUES (true), (false)")
	for commit := range 8 {
		writeRows(t, c, from+commit*500, 500)
	}
	check(t, server.clock.AwaitTimer(bounded(t), shedRound))
	server.clock.Advance(shedRound)
	check(t, server.clock.AwaitTimer(bounded(t), shedRound))
	server.disk.Inject(nil)
}

func writeRows(t *testing.T, c *client, from, count int) {
	expect(t, c.query(t, fmt.Sprintf("INSERT INTO raw SELECT i, i %% 7, i * 37 %% 100 FROM generate_series(%d, %d) i", from, from+count-1)), fmt.Sprintf("INSERT 0 %d\n", count))
}

func TestSheddingLosesRowsButMakesNoneWrong(t *testing.T) {
	for name, test := range map[string]struct{ options, query, drop, kept string }{
		"at random": {"", "SELECT ts, " + costly + " FROM s WHERE k > 0", "rows, at random", "true"},
		"by value":  {", qos_value = 'v 0:0, 100:1'", "SELECT ts, v, " + costly + " FROM s", "rows, by the value of v", "v > 50"},
		"tumbling":  {"", "SELECT k, window_start AS ts, count(*), max(" + costly + ") FROM s GROUP BY k WINDOW TUMBLE (SIZE 30)", "windows", "true"},
		"sliding":   {"", "SELECT k, window_start AS ts, sum(v), max(" + costly + ") FROM s GROUP BY k WINDOW SLIDE (SIZE 14, ADVANCE 7)", "windows", "true"},
		"labelled":  {"", "SELECT window_start AS ts, count(*), max(" + costly + ") FROM hop(s, ts, 2, 4) GROUP BY window_start", "windows", "true"},
		"resampled": {"", "SELECT k, window_start AS ts, sum(v), max(" + costly + ") FROM s GROUP BY k WINDOW RESAMPLE (EVERY 10, WITHIN 6)", "windows", "true"},
		"by a key":  {", qos_value = 'k 0:0, 6:1'", "SELECT k, window_start AS ts, count(*), max(" + costly + ") FROM s GROUP BY k WINDOW TUMBLE (SIZE 30)", "windows, by the value of k", "k > 2"},
	} {
		t.Run(name, func(t *testing.T) {
			server := startServer(t)
			c := server.connect(t)
			ask := func(sql string) string {
				_, answer, _ := strings.Cut(c.query(t, sql), "\n")
				return answer
			}
			holds := func(condition string) {
				t.Helper()
				if answer := ask("SELECT " + condition); answer != "t\nSELECT 1\n" {
					t.Fatalf("%s gives %q", condition, answer)
				}
			}
			c.query(t, sheddingSchema)
			expect(t, c.query(t, "CREATE STREAM lossy WITH ("+sheddable+test.options+") AS "+test.query), "CREATE STREAM\n")
			writeRows(t, c, 0, 205) // which ends in the middle of a window
			holds("count(*) > 0 FROM history.lossy")
			overload(t, server, c, 205)
			holds("bool_and(" + test.kept + ") IS NOT FALSE FROM history.lossy WHERE ts > 300")
			holds("shed_rows > 2000 AND utility < 1 FROM aurora.queries WHERE name = 'lossy'")
			plan := ask("EXPLAIN STREAM lossy")
			if _, upstream, found := strings.Cut(plan, "% of "+test.drop+"\n"); !found || strings.Contains(upstream, "md5") {
				t.Fatalf("the plan is\n%s", plan)
			}

			// A crash loses the output, and it is computed again just as it was.
			sent := ask("SELECT * FROM history.lossy")
			server.restart(t, true)
			c = server.connect(t)
			expect(t, ask("SELECT * FROM history.lossy"), sent)
			c.query(t, "CHECKPOINT")
			server.restart(t, true)
			c = server.connect(t)

			writeRows(t, c, 4205, 100)
			holds("count(*) > 0 FROM history.lossy")
			for range 12 {
				server.clock.Advance(shedRound)
			}
			writeRows(t, c, 4305, 200)
			c.query(t, "ADVANCE STREAM raw TO 5000")
			all := strings.NewReplacer(" s ", " history.raw ", "(s,", "(history.raw,").Replace(test.query + " ")
			holds("NOT EXISTS (TABLE history.lossy EXCEPT ALL (" + all + "))")
			holds("NOT EXISTS (SELECT * FROM (" + all + ") q WHERE ts > 4400 EXCEPT ALL TABLE history.lossy)")
			if plan := ask("EXPLAIN STREAM lossy"); strings.Contains(plan, "Drop") {
				t.Fatalf("the load has passed, and the plan is\n%s", plan)
			}
		})
	}
}

func TestSheddingEndsAsSoonAsItIsForbidden(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, sheddingSchema)
	c.query(t, "CREATE STREAM lossy WITH ("+sheddable+") AS SELECT ts, "+costly+" FROM s")
	writeRows(t, c, 0, 205)
	expect(t, c.query(t, "SELECT count(*) FROM history.lossy"), "count\n205\nSELECT 1\n")
	overload(t, server, c, 205)
	expect(t, c.query(t, "SELECT count(*) < 2000 AS shed FROM history.lossy"), "shed\nt\nSELECT 1\n")

	expect(t, c.query(t, "ALTER STREAM lossy SET (qos_loss = off)"), "ALTER STREAM\n")
	writeRows(t, c, 5000, 200)
	expect(t, c.query(t, "SELECT count(*) FROM history.lossy WHERE ts >= 5000"), "count\n200\nSELECT 1\n")
}

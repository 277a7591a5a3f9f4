package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// erasedQueries has each kind of box that keeps rows or values.
var erasedQueries = []string{
	"SELECT who, v FROM s WHERE v % 3 = 0",
	"SELECT who, count(*), sum(v), min(note) FROM s GROUP BY who",
	"SELECT v % 3 AS k, max(who), count(DISTINCT who), string_agg(who, ',' ORDER BY who) FROM s GROUP BY 1",
	"SELECT DISTINCT who FROM s",
	"SELECT who, v FROM s ORDER BY who, v LIMIT 5",
	"SELECT who, v, rank() OVER (PARTITION BY v % 2 ORDER BY who) FROM s",
	"SELECT s.who, t.name, count(*) FROM s LEFT JOIN t ON t.id = s.v GROUP BY 1, 2",
	"SELECT a.who, b.who AS other FROM s a JOIN s b ON a.v = b.v AND b.ts BETWEEN a.ts + 1 AND a.ts + 5",
	"SELECT window_start, who, count(*) FROM s GROUP BY who WINDOW TUMBLE (SIZE 20, EARLY)",
	"SELECT window_start, min(who) FROM s WINDOW SLIDE (SIZE 30, ADVANCE 10, EARLY)",
	"SELECT window_start, who, count(*) FROM s GROUP BY who WINDOW SESSION (GAP 7, EARLY)",
	"SELECT who FROM s EXCEPT SELECT name FROM t",
	"SELECT min(who), sum(count) FROM v1",
	"SELECT id % 2 AS k, min(name), max(name), array_agg(DISTINCT name) FROM t GROUP BY 1",
	"SELECT name, lag(name) OVER (ORDER BY id) FROM t",
	"SELECT name FROM t ORDER BY name DESC LIMIT 2",
}

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(text, "\n")), "\n")
}

func (c *client) mustRun(t testing.TB, sql string) string {
	t.Helper()
	answer := c.query(t, sql)
	if strings.Contains(answer, "ERROR") || strings.Contains(answer, "WARNING") {
		t.Errorf("%s: %s", sql, answer)
	}
	return answer
}

func TestViewsEqualTheirQueriesAfterRandomErasures(t *testing.T) {
	for seed := range uint64(2) {
		server, random := startServer(t), rand.New(rand.NewPCG(seed, 5))
		c := server.connect(t)
		c.mustRun(t, "CREATE STREAM s (who text, ts bigint, v int, note text) WITH (event_time = ts, slack = 0); CREATE TABLE t (id int PRIMARY KEY, name text)")
		for i, query := range erasedQueries {
			c.mustRun(t, fmt.Sprintf("CREATE MATERIALIZED VIEW v%d AS %s", i, query))
		}
		c.mustRun(t, `CREATE STREAM windows AS SELECT window_start, count(DISTINCT who) FROM s WINDOW TUMBLE (SIZE 20);
			CREATE STREAM pairs AS SELECT a.ts FROM s a JOIN s b ON a.who = b.who AND b.ts BETWEEN a.ts + 1 AND a.ts + 9;
			CREATE STREAM lengths AS SELECT length(name) FROM s LOOKUP JOIN t ON id = v`)
		time, first := 0, 0 // the people before the first have been erased
		for range 10 {
			for range 1 + random.IntN(4) {
				c.mustRun(t, fmt.Sprintf(`INSERT INTO s SELECT who, %d + i, (i * %d) %% 10, 'of ' || who
					FROM generate_series(0, 7) i, format('<person %%s>', %d + (i * %[2]d) %% 4) who;
					INSERT INTO t VALUES (%d, '<person %d>') ON CONFLICT (id) DO UPDATE SET name = excluded.name`,
					time, 1+random.IntN(9), first, random.IntN(10), first+random.IntN(4)))
				if time += 8; random.IntN(4) == 0 {
					c.mustRun(t, "CHECKPOINT")
				}
			}
			who := fmt.Sprintf("<person %d>", first)
			c.mustRun(t, fmt.Sprintf("DELETE FROM history.s WHERE who = '%s' OR ts %% 23 = %d; DELETE FROM t WHERE name = '%[1]s'", who, random.IntN(23)))
			if first++; random.IntN(2) == 0 {
				c.mustRun(t, "VACUUM FULL")
				expect(t, server.filesHolding(t, who), "")
			}
			if random.IntN(2) == 0 {
				server.restart(t, true)
				c = server.connect(t)
			}
			for i, query := range erasedQueries {
				fromHistory := strings.NewReplacer("FROM s a JOIN s", "FROM history.s a JOIN history.s", "FROM s ", "FROM history.s ", ", EARLY", "").Replace(query + " ")
				expect(t, sortedLines(c.mustRun(t, fmt.Sprint("TABLE v", i))), sortedLines(c.mustRun(t, fromHistory)))
			}
			expect(t, c.query(t, "SELECT count(*), count(DISTINCT window_start) AS windows FROM history.windows"),
				c.query(t, fmt.Sprintf("SELECT %d AS count, %[1]d AS windows", (time-1)/20)))
		}
	}
}

func TestVacuumFullRewritesOnlyWhatItMustAndSurvivesAFullDisk(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.mustRun(t, "CREATE STREAM s (id int, note text); CREATE STREAM other (id int); INSERT INTO other VALUES (1)")
	for _, note := range []string{"kept", "SECRET"} {
		c.mustRun(t, fmt.Sprintf("INSERT INTO s SELECT i, CASE WHEN i %% 4 = 0 THEN 'kept' ELSE '%s' END || repeat('.', 100) FROM generate_series(1, 20000) i", note))
	}
	before, err := server.disk.List("data")
	check(t, err)
	expect(t, c.query(t, "DELETE FROM history.s WHERE note LIKE 'SECRET%'"), "DELETE 15000\n")
	const summary = "SELECT count(*), sum(id), (SELECT rows FROM aurora.streams WHERE name = 's') FROM history.s"
	want := c.query(t, summary)

	server.disk.Inject(func(op, path string) error {
		if op == "write" && strings.HasSuffix(path, ".bulk") {
			return syscall.ENOSPC
		}
		return nil
	})
	if answer := c.query(t, "VACUUM FULL"); !strings.HasPrefix(answer, `ERROR 53100: could not vacuum "s"`) {
		t.Fatal(answer)
	}
	server.disk.Inject(func(string, string) error { return nil })
	expect(t, c.query(t, summary), want)
	expect(t, strings.Count(server.filesHolding(t, "SECRET"), ".bulk"), 1)

	c.mustRun(t, "VACUUM FULL")
	server.restart(t, true)
	c = server.connect(t)
	expect(t, server.filesHolding(t, "SECRET"), "")
	expect(t, c.query(t, summary), want)
	expect(t, c.query(t, "SELECT bytes < 25000 * 125 AS freed FROM aurora.streams WHERE name = 's'"), "freed\nt\nSELECT 1\n")
	after, err := server.disk.List("data")
	check(t, err)
	expect(t, len(slices.DeleteFunc(before, func(name string) bool { return slices.Contains(after, name) })), 2) // a segment and a bulk file
}

func TestWritersReadersAndErasersGoOnDuringVacuumFull(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.mustRun(t, `CREATE STREAM s (who text, v int); CREATE STREAM copied AS SELECT v FROM s WHERE who = 'kept';
		CREATE MATERIALIZED VIEW counts AS SELECT who, count(*) FROM s GROUP BY who`)
	var group sync.WaitGroup
	for _, work := range []struct {
		times      int
		statements []string
	}{
		{200, []string{"INSERT INTO s VALUES ('kept', 1), ('a', 1), ('b', 1)"}},
		{15, []string{"DELETE FROM history.s WHERE who = 'a'"}},
		{15, []string{"DELETE FROM history.s WHERE who <> 'kept'"}},
		{15, []string{"VACUUM FULL"}},
		{100, []string{"SELECT v FROM history.s WHERE v = 0", "TABLE counts"}},
	} {
		worker := server.connect(t)
		group.Go(func() {
			for range work.times {
				for _, sql := range work.statements {
					worker.mustRun(t, sql)
				}
			}
		})
	}
	group.Wait()
	c.mustRun(t, "DELETE FROM history.s WHERE who <> 'kept'")
	server.restart(t, true)
	c = server.connect(t)
	for _, sql := range []string{"SELECT count(*) FROM history.s", "SELECT count(*) FROM history.copied", "SELECT count FROM counts"} {
		expect(t, c.query(t, sql), "count\n200\nSELECT 1\n")
	}
}

func TestThePageOnErasingRunsAsWritten(t *testing.T) {
	runExamples(t, readDocument(t, "docs/erasing.md"))
}

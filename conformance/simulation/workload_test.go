package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Stream capped is trimmed by size, which depends on where faults fell, so only its count is compared.
const schema = `
CREATE STREAM a (ts bigint, k int, v int, f float8, n numeric, note text) WITH (event_time = ts, slack = 3, retention = '1 minute');
CREATE STREAM b (ts bigint, k int, w int) WITH (event_time = ts, retention = '3 minutes');
CREATE STREAM capped (pad text) WITH (max_bytes = 2000);
CREATE TABLE t (k int PRIMARY KEY, name text) WITH (change_retention = '30 seconds');
CREATE TABLE commits (id int) WITH (change_retention = '30 seconds');
CREATE STREAM positive WITH (retention = '2 minutes') AS SELECT ts, k, v FROM a WHERE v > 0;
CREATE MATERIALIZED VIEW sums WITH (change_retention = '30 seconds') AS SELECT k, count(*), sum(v) FROM a GROUP BY k;
CREATE MATERIALIZED VIEW padded AS SELECT count(*) FROM capped`

var schemaReads = []string{"TABLE history.a", "TABLE history.b", "TABLE t", "TABLE commits", "TABLE history.positive", "TABLE sums", "TABLE padded"}

// query is a persistent query. Its number stands for a constant, so that it can be replaced.
type query struct {
	retracts bool
	text     string
}

// queries has every kind of box that keeps state.
var queries = []query{
	{false, "SELECT k, window_start, sum(f), avg(n), count(DISTINCT v), first(note) FROM a GROUP BY k WINDOW TUMBLE (SIZE %d)"},
	{false, "SELECT k, window_start, count(*) FROM positive GROUP BY k WINDOW TUMBLE (SIZE %d, FILL 20)"},
	{false, "SELECT k, window_start, max(note), stddev(f), mode() WITHIN GROUP (ORDER BY v) FROM a GROUP BY k WINDOW SLIDE (SIZE 12, ADVANCE %d)"},
	{false, "SELECT k, window_end, string_agg(note, ',') FROM a GROUP BY k WINDOW SESSION (GAP %d)"},
	{false, "SELECT k, window_end, sum(v) FROM a GROUP BY k WINDOW SLIDE (SIZE %d ROWS, ADVANCE 2 ROWS)"},
	{false, "SELECT k, count(*) FROM a GROUP BY k WINDOW XSECTION (UNTIL count(*) > %d, TIMEOUT '1 minute')"},
	{false, "SELECT k, window_start, interpolate(f) FROM a GROUP BY k WINDOW RESAMPLE (EVERY 5, WITHIN %d)"},
	{false, "SELECT ts, sum(v) OVER (PARTITION BY k ORDER BY ts RANGE %d PRECEDING), lead(note) OVER (ORDER BY ts) FROM a"},
	{false, "SELECT ts, v + %d AS v FROM (SELECT ts, v FROM positive UNION ALL SELECT ts, w FROM b) u ORDER BY ts"},
	{false, "SELECT a.ts, v, w FROM a FULL JOIN b ON a.k = b.k WITHIN %d"},
	{false, "SELECT a.ts, w + %d AS w FROM a ASOF LEFT JOIN b ON a.k = b.k AND b.ts <= a.ts"},
	{false, "SELECT a.ts, locf(w), count(w) FROM a RESAMPLE JOIN b ON a.k = b.k WITHIN %d"},
	{false, "SELECT ts, name, v * %d AS v FROM positive LEFT JOIN t USING (k)"},
	{false, "SELECT ts, k FROM b LIMIT 10 + %d"},
	{false, `SELECT window_start, k FROM (SELECT *, rank() OVER (PARTITION BY window_start ORDER BY n DESC) AS r
		FROM (SELECT window_start, k, count(*) AS n FROM a GROUP BY k WINDOW TUMBLE (SIZE %d)) w) ranked WHERE r = 1`},
	{true, "SELECT k, window_start, sum(n) FROM a GROUP BY k WINDOW TUMBLE (SIZE %d, EARLY)"},
	{true, "SELECT count(*), min(note), sum(f), percentile_cont(0.5) WITHIN GROUP (ORDER BY v) FROM a WHERE _time > now() - %d * interval '20 seconds'"},
	{true, "SELECT name, sum(sum) + %d AS total FROM sums FULL JOIN t USING (k) GROUP BY name"},
	{true, "SELECT k, v, note FROM a ORDER BY v DESC LIMIT %d"},
	{true, "SELECT k, rank() OVER (ORDER BY count), lag(k, %d) OVER (ORDER BY k) FROM sums"},
	{true, "SELECT k FROM t WHERE k NOT IN (SELECT k FROM sums WHERE count > %d) ORDER BY name, k LIMIT 2"},
	{true, "SELECT count(*), sum(w) + %d AS w FROM positive JOIN b USING (k)"},
}

func (q query) kind() string {
	if q.retracts {
		return "MATERIALIZED VIEW"
	}
	return "STREAM"
}

func (q query) create(name string, number int) string {
	return fmt.Sprintf("CREATE OR REPLACE %s %s AS "+q.text, q.kind(), name, number)
}

func (q query) read(name string) string {
	if q.retracts {
		return "TABLE " + name
	}
	return "TABLE history." + name
}

// writer makes transactions that each touch several relations.
type writer struct {
	random   *rand.Rand
	time, id int
}

// next also says how many rows it adds to stream a.
func (w *writer) next() (sql string, rows int) {
	w.id++
	n := w.random.IntN
	values := func(count int, row func() string) string {
		list := make([]string, count)
		for i := range list {
			w.time += n(3)
			list[i] = "(" + row() + ")"
		}
		return strings.Join(list, ", ")
	}
	rows = 1 + n(6)
	statements := []string{
		fmt.Sprintf("INSERT INTO commits VALUES (%d)", w.id),
		"INSERT INTO a VALUES " + values(rows, func() string {
			return fmt.Sprintf("%d, %d, nullif(%d, 0), %d / 8.0, %d.%d, 'n%d'", w.time-n(6), n(4), n(12)-3, n(100), n(50), n(100), n(20))
		}),
	}
	for _, optional := range []string{
		"INSERT INTO b VALUES " + values(1+n(3), func() string { return fmt.Sprintf("%d, %d, %d", w.time-n(2), n(4), n(10)) }),
		fmt.Sprintf("INSERT INTO capped VALUES (repeat('x', %d))", n(1500)),
		fmt.Sprintf("INSERT INTO t VALUES (%d, 'name %d') ON CONFLICT (k) DO UPDATE SET name = excluded.name", n(5), n(3)),
		fmt.Sprintf("DELETE FROM t WHERE k = %d", n(10)),
	} {
		if n(3) > 0 {
			statements = append(statements, optional)
		}
	}
	return strings.Join(statements, "; "), rows
}

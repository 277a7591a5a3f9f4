package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

const networkSchema = `
	CREATE STREAM e (k text, ts timestamptz, v int, n numeric, f float8) WITH (slack = '2 seconds');
	CREATE STREAM other (k text, ts timestamptz, v int);
	CREATE STREAM passed AS SELECT * FROM e WHERE v <> 5;
	CREATE TABLE names (v int PRIMARY KEY, name text)`

// In these, # stands for a small number.
var (
	demands = []string{
		"k = 'k#'", "k = 'k#'", "'k#' = k AND v > 1", "k IN ('k#', 'k#', 'k#')", "v = #", "v = #::bigint AND k = 'k#'", "n = #.50", "f = #",
		"k = 'k#' OR k = 'k#' AND v < #", "10 / v > 1 AND k = 'k#'", "k IN ('k#', NULL) AND 10 / v > 1", "k = 'nobody'", "v > #",
	}
	// Each reads the rows that meet a demand as i.
	shapes = []string{
		"STREAM AS SELECT k, ts, 100 / (v - 3) AS share FROM i",
		"STREAM AS SELECT k, v FROM i",
		"STREAM AS SELECT k, window_start, sum(v) FROM i GROUP BY k WINDOW TUMBLE (SIZE '10 seconds')",
		"STREAM AS SELECT window_end, count(*) FROM i WINDOW SLIDE (SIZE '12 seconds', ADVANCE '4 seconds', SLACK '1 second')",
		"STREAM AS SELECT window_end, count(*) FROM i WINDOW SESSION (GAP '3 seconds')",
		"STREAM AS SELECT window_start, count(*) FROM i WINDOW TUMBLE (SIZE '5 seconds', FILL '20 seconds')",
		"STREAM AS SELECT ts, v, lag(v) OVER (ORDER BY ts) FROM i",
		"STREAM AS SELECT count(*) FROM i WINDOW XSECTION (UNTIL v = 7, TIMEOUT '3 seconds')",
		"STREAM AS SELECT i.ts, name FROM i JOIN names USING (v)",
		"STREAM AS SELECT i.ts, o.v FROM i LEFT JOIN (SELECT * FROM other WHERE k = 'k1') o ON i.v = o.v WITHIN '1 second'",
		"STREAM AS SELECT v FROM i LIMIT 5",
		"MATERIALIZED VIEW AS SELECT k, count(*), last(v) FROM i GROUP BY k",
		"MATERIALIZED VIEW AS SELECT window_start, max(v) FROM i WINDOW TUMBLE (SIZE '10 seconds')",
		"MATERIALIZED VIEW AS SELECT window_start, sum(v) FROM i WINDOW TUMBLE (SIZE '10 seconds', EARLY)",
		"MATERIALIZED VIEW AS SELECT sum(v) FROM i WINDOW TUMBLE (SIZE 3 ROWS)",
		"MATERIALIZED VIEW AS SELECT count(*) FROM tumble(i, _time, '5 seconds') GROUP BY window_start",
		"MATERIALIZED VIEW AS SELECT k, v FROM i WHERE _time > now() - interval '4 seconds'",
		"MATERIALIZED VIEW AS SELECT window_start, sum(c) FROM (SELECT window_start AS t, count(*) AS c FROM i WINDOW TUMBLE (SIZE '2 seconds')) w " +
			"WINDOW TUMBLE (SIZE '16 seconds')",
	}
)

// network runs each query twice. The one called shared_N reads from shared scans. The one called alone_N has
// a qos_latency, and so reads every row of the log by itself.
type network struct {
	*machine
	random  *rand.Rand
	kinds   []string // by N, or "" once it is dropped
	since   []string // the position from which the two must send the same changes
	seconds int      // the event time
	crashed bool
}

func TestQueriesThatShareAFeedAgreeWithThoseThatReadAlone(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(max(*schedules/8, 1)); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			n := &network{machine: newMachine(t, &vfs.Memory{}, epoch, func(config *server.Config) {
				config.Memory = int64(seed % 2 << 26) // so little that a large commit takes several batches
			}), random: rand.New(rand.NewPCG(seed, 1))}
			n.must(networkSchema)
			for range 32 {
				n.create()
			}
			for step := range 60 {
				if n.step(step > 30); step%15 == 14 {
					n.compare()
				}
			}
		})
	}
}

func (n *network) create() {
	demand := demands[n.random.IntN(len(demands))]
	for strings.Contains(demand, "#") {
		demand = strings.Replace(demand, "#", fmt.Sprint(n.random.IntN(8)), 1)
	}
	kind, query, _ := strings.Cut(shapes[n.random.IntN(len(shapes))], " AS ")
	input := []string{"e", "passed"}[n.random.IntN(2)]
	columns := "k, ts, v"
	if strings.Contains(query, "_time") {
		columns = "k, v, _time"
	}
	query = fmt.Sprintf("WITH i AS (SELECT %s FROM %s WHERE %s) %s", columns, input, demand, query)
	option := "retention = off"
	if kind == "MATERIALIZED VIEW" {
		option = "on_error = 'skip'" // some rows divide by zero, and the others are to be compared
	}
	n.must(fmt.Sprintf("CREATE %s shared_%d WITH (%s) AS %s; CREATE %[1]s alone_%[2]d WITH (%[3]s, qos_latency = '0 s:1, 1 h:0') AS %[4]s",
		kind, len(n.kinds), option, query))
	n.t.Logf("%d: %s %s", len(n.kinds), kind, query)
	n.kinds, n.since = append(n.kinds, kind), append(n.since, n.must("SELECT max(position) + 1 FROM aurora.queries")[0])
}

func (n *network) step(mayCrash bool) {
	switch choice := n.random.IntN(24); {
	case choice == 0:
		n.create()
	case choice == 1:
		if i := n.random.IntN(len(n.kinds)); n.kinds[i] != "" {
			n.must(fmt.Sprintf("DROP %s shared_%d, alone_%[2]d", n.kinds[i], i))
			n.kinds[i] = ""
		}
	case choice == 2:
		n.must("CHECKPOINT")
	case choice == 3:
		n.seconds += n.random.IntN(20)
		n.must(fmt.Sprintf("ADVANCE STREAM e TO '%s'", n.time(0)))
	case choice < 7:
		n.clock.Advance(time.Duration(n.random.IntN(3000)) * time.Millisecond)
	case choice < 9 && mayCrash:
		n.disk, n.crashed = n.disk.Crash(nil), true
		n.stop()
		check(n.t, n.start())
	case choice == 9:
		n.must(fmt.Sprintf(`INSERT INTO e SELECT 'k' || i %% 50, '%s'::timestamptz + i * interval '1 ms', i %% 61 + 4, i %% 37 + 0.5, i %% 41
			FROM generate_series(1, 12000) i`, n.time(0)))
		n.seconds += 12
	default:
		n.write()
	}
}

// write makes a commit of a few statements. Some rows are late, and some have no key.
func (n *network) write() {
	var sql []string
	for range 1 + n.random.IntN(3) {
		n.seconds += n.random.IntN(3)
		key, v := fmt.Sprintf("nullif('k%d', 'k8')", n.random.IntN(9)), n.random.IntN(8)
		switch n.random.IntN(8) {
		case 0:
			sql = append(sql, fmt.Sprintf("INSERT INTO names VALUES (%d, %s) ON CONFLICT (v) DO UPDATE SET name = excluded.name", v, key))
		case 1:
			sql = append(sql, fmt.Sprintf("INSERT INTO other VALUES (%s, '%s', %d)", key, n.time(0), v))
		default:
			sql = append(sql, fmt.Sprintf("INSERT INTO e VALUES (%s, '%s', %d, %d.5, %[4]d), ('k%[4]d', '%s', 1, NULL, '-0')",
				key, n.time(0), v, n.random.IntN(8), n.time(n.random.IntN(4)*n.random.IntN(6))))
		}
	}
	n.must(strings.Join(sql, ";"))
}

func (n *network) time(secondsBehind int) string {
	return epoch.Add(time.Duration(n.seconds-secondsBehind)*time.Second - 24*time.Hour).Format(time.DateTime)
}

// compare holds the changes and their positions to be the same, and then all that the server tells of the queries.
func (n *network) compare() {
	var changes, statuses []string
	for i, kind := range n.kinds {
		if kind == "" {
			continue
		}
		n.agreeOn(fmt.Sprintf("SELECT * FROM %s@_%d", map[string]string{"STREAM": "history."}[kind], i))
		changes = append(changes, fmt.Sprintf("DECLARE c CURSOR FOR SELECT * FROM @_%d EMIT CHANGES SINCE POSITION %s", i, n.since[i]),
			"FETCH ALL FROM c WITH (timeout = '0 s')", "CLOSE c")
		statuses = append(statuses, fmt.Sprintf("SELECT waiting_for FROM aurora.queries WHERE name = '@_%d'", i),
			fmt.Sprintf("SELECT watermark, rows FROM aurora.streams WHERE name = '@_%d'", i))
		if !n.crashed { // where a replay begins depends on how much output has survived
			statuses = append(statuses, fmt.Sprintf("SELECT late_rows, error_rows FROM aurora.queries WHERE name = '@_%d'", i),
				fmt.Sprintf("SELECT relation, reason, detail, data FROM aurora.rejects WHERE query = '@_%d'", i),
				fmt.Sprintf(`SELECT b.id, rows_in, rows_out FROM aurora.boxes b JOIN aurora.queries q ON q.id = query_id
			WHERE name = '@_%d' AND kind = 'Filter' AND sql NOT LIKE '%%LIMIT%%'`, i))
		}
	}
	n.agreeOn(changes...)
	n.agreeOn(statuses...)
}

// agreeOn runs some statements with either kind of query in the place of @.
func (n *network) agreeOn(statements ...string) {
	sql := "BEGIN;" + strings.Join(statements, ";") + ";COMMIT"
	got, want := n.must(strings.ReplaceAll(sql, "@", "shared")), n.must(strings.ReplaceAll(sql, "@", "alone"))
	for i, statement := range statements {
		if got[i+1] != want[i+1] {
			n.t.Fatalf("%s\n%s gives\n%.2000s\nbut alone\n%.2000s", statements[max(i-1, 0)], statement, got[i+1], want[i+1])
		}
	}
}

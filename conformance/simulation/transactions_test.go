package simulation

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aurora-sql/internal/base/vfs"
)

func eachSeed(t *testing.T, run func(t *testing.T, random *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+uint64(max(*schedules/8, 1)); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { run(t, rand.New(rand.NewPCG(seed, 2))) })
	}
}

func TestViewsShowBeforeACommitWhatTheyHaveAfterIt(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		m, w := newMachine(t, &vfs.Memory{}, epoch), &writer{random: random}
		m.must(strings.Replace(schema, " WITH (max_bytes = 2000)", "", 1))
		reads := slices.Clone(schemaReads)
		for range 30 {
			sql, _ := w.next()
			for range 2 {
				i := random.IntN(len(queries))
				name := fmt.Sprint("q", i)
				if create := queries[i].create(name, 2+random.IntN(4)); random.IntN(2) == 0 {
					sql = create + ";" + sql
				} else {
					sql += ";" + create
				}
				if read := queries[i].read(name); !slices.Contains(reads, read) {
					reads = append(reads, read)
				}
			}
			before := m.must(sql + ";" + strings.Join(reads, ";"))
			before = before[len(before)-len(reads):]
			for i, after := range m.must(strings.Join(reads, ";")) {
				if before[i] != after {
					t.Fatalf("%s\n%s gives\n%s\nbut after the commit\n%s", sql, reads[i], before[i], after)
				}
			}
		}
	})
}

// Each of these has the same rows in the end, however long it waits for them. # stands for a number.
var waitingQueries = map[string][]string{
	"tumble": {
		"SELECT k, window_start, sum(v) FROM s GROUP BY k WINDOW TUMBLE (SIZE 7, SLACK #)",
		"SELECT k, window_start, sum(v) FROM tumble(s, ts, 7) WHERE v > -# GROUP BY 1, 2",
	},
	"slide":    {"SELECT sum(v) FROM s WINDOW SLIDE (SIZE 9, ADVANCE 3, SLACK #)"},
	"sessions": {"SELECT k, window_end, sum(v) FROM s GROUP BY k WINDOW SESSION (GAP 4, SLACK #)"},
	"by_rows":  {"SELECT k, window_end, sum(v) FROM s GROUP BY k WINDOW TUMBLE (SIZE 3 ROWS, SLACK #)"},
	"resample": {"SELECT window_start, sum(v) FROM s WINDOW RESAMPLE (EVERY 5, WITHIN 2, SLACK #)"},
	"nested": {`SELECT window_start, sum(n) FROM (SELECT window_start AS t, count(*) AS n FROM s WINDOW TUMBLE (SIZE 2, SLACK #)) w
		WINDOW TUMBLE (SIZE 8, SLACK #)`},
	"each_row": {
		"SELECT ts, v FROM s WHERE v > -#",
		"SELECT ts, v FROM s WINDOW WSORT (SLACK #) ORDER BY ts",
		"SELECT ts, v FROM (SELECT ts, v, sum(v) OVER (ORDER BY ts RANGE BETWEEN 1 PRECEDING AND # FOLLOWING) FROM s) o WHERE sum > 0",
		"SELECT s.ts, s.v FROM s ASOF LEFT JOIN s r ON r.ts <= s.ts - # WHERE r.v IS DISTINCT FROM -1",
	},
}

func TestReplacedQueriesSendEachResultOnce(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		m, names := newMachine(t, &vfs.Memory{}, epoch), slices.Sorted(maps.Keys(waitingQueries))
		text := func(name string) string {
			query := waitingQueries[name][random.IntN(len(waitingQueries[name]))]
			for strings.Contains(query, "#") {
				query = strings.Replace(query, "#", fmt.Sprint(random.IntN(3)*random.IntN(12)), 1)
			}
			return query
		}
		m.must("CREATE STREAM s (ts bigint, k int, v int) WITH (event_time = ts)")
		for _, name := range names {
			m.must(fmt.Sprintf("CREATE STREAM %s AS %s; CREATE STREAM %[1]s_twin AS %[2]s", name, text(name)))
		}
		for step, time := 1, 0; step <= 120; step++ {
			switch name, choice := names[random.IntN(len(names))], random.IntN(20); {
			case choice == 0:
				m.must("CHECKPOINT")
			case choice == 1:
				m.disk = m.disk.Crash(nil)
				m.stop()
				check(t, m.start())
			case choice < 10:
				m.must(fmt.Sprintf("CREATE OR REPLACE STREAM %s AS %s", name, text(name)))
			default:
				time += random.IntN(4)
				m.must(fmt.Sprintf("INSERT INTO s VALUES (%d, %d, %d)", time, random.IntN(2), 1+random.IntN(3)))
			}
		}
		m.must("ADVANCE STREAM s TO 1000")
		for _, name := range names {
			if got := m.must(fmt.Sprintf("TABLE history.%s; TABLE history.%[1]s_twin", name)); got[0] != got[1] {
				t.Errorf("%s has\n%s\nbut one that was never replaced\n%s", name, got[0], got[1])
			}
		}
	})
}

package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/server"
)

// TestTakingBackRepeatsNothing moves a watermark to and fro at random among rows and crashes. No query may fail or
// send a result twice, each must go on at the end, and its results must not depend on the engine's shortcuts.
func TestTakingBackRepeatsNothing(t *testing.T) {
	queries := []string{ // the first column tells the results apart
		"SELECT window_start FROM s WHERE k = 1 WINDOW TUMBLE (SIZE 10)",
		"SELECT window_start FROM s WHERE k = 1 WINDOW TUMBLE (SIZE 7, SLACK 3, FILL 14)",
		"SELECT window_start FROM s WINDOW SLIDE (SIZE 12, ADVANCE 5)",
		"SELECT window_start FROM s WINDOW SLIDE (SIZE 3, ADVANCE 5)",
		"SELECT window_start FROM hop(s, t, 4, 8) GROUP BY 1",
		"SELECT window_start FROM s WINDOW RESAMPLE (EVERY 5, WITHIN 4)",
		"SELECT window_start FROM s WHERE k = 1 WINDOW SESSION (GAP 4)",
		"SELECT max(id) FROM s WINDOW TUMBLE (SIZE 2 ROWS)",
		"SELECT window_start FROM q0 WINDOW TUMBLE (SIZE 30)",
		"SELECT window_start FROM (SELECT *, row_number() OVER (PARTITION BY window_start ORDER BY id) FROM tumble(s, t, 6)) r WHERE row_number = 1",
		"SELECT id, sum(k) OVER (PARTITION BY k ORDER BY t RANGE BETWEEN 5 PRECEDING AND 3 FOLLOWING) FROM s",
		"SELECT id, lead(id) OVER (ORDER BY t) FROM s",
		"SELECT id FROM s ORDER BY t",
		"SELECT a.id * 1000 + coalesce(b.id, 0) FROM s a LEFT JOIN s b ON a.k = b.k AND b.t BETWEEN a.t + 1 AND a.t + 6",
		"SELECT a.id, b.id AS other FROM s a ASOF LEFT JOIN s b ON a.k = b.k AND b.t < a.t",
		"SELECT a.id, count(b.id) FROM s a RESAMPLE JOIN s b ON a.k = b.k WITHIN 4",
	}
	for _, seed := range []uint64{0, 1, 2, 3, 4, 5, 97} {
		usual := takeBackAtRandom(t, seed, queries, tuning.Never)
		for i, forced := range takeBackAtRandom(t, seed, queries, tuning.Always) {
			if forced != usual[i] {
				t.Errorf("seed %d: %s gives\n%s\nwith the shortcuts, and without them\n%s", seed, queries[i], forced, usual[i])
			}
		}
	}
}

func takeBackAtRandom(t *testing.T, seed uint64, queries []string, mode tuning.Mode) (results []string) {
	s := startServer(t, func(config *server.Config) { config.Tuning = tuning.All(mode) })
	c := s.connect(t)
	run := func(format string, args ...any) string {
		t.Helper()
		answer := c.query(t, fmt.Sprintf(format, args...))
		if strings.Contains(answer, "ERROR") {
			t.Fatalf("seed %d: %s: %s", seed, fmt.Sprintf(format, args...), answer)
		}
		return answer
	}
	run("CREATE STREAM s (id int, k int, t int) WITH (event_time = t, slack = %d)", seed%3)
	for i, query := range queries {
		run("CREATE STREAM q%d AS %s", i, query)
	}
	random, now := rand.New(rand.NewPCG(seed, 0)), 0
	for id := 1; id < 150; id++ {
		switch now += random.IntN(4); random.IntN(20) {
		case 0:
			run("ADVANCE STREAM s TO %d", now+[]int{10, 1_000_000}[random.IntN(2)])
		case 1, 2, 3:
			run("ADVANCE STREAM s TO %d", now-random.IntN(30))
		case 4:
			run("CHECKPOINT")
			c.close()
			s.restart(t, true)
			c = s.connect(t)
		default:
			run("INSERT INTO s VALUES (%d, %d, %d)", id, random.IntN(3), now-random.IntN(6))
		}
	}
	run("ADVANCE STREAM s TO 1000")
	for i := range queries {
		results = append(results, run("TABLE history.q%d", i))
	}
	run("INSERT INTO s VALUES (200, 1, 2000), (201, 1, 2001), (202, 1, 3000), (203, 1, 4000)")
	for i, query := range queries {
		if run("TABLE history.q%d", i) == results[i] {
			t.Errorf("seed %d: %s has stopped", seed, query)
		}
		if repeated := run("SELECT key FROM history.q%d AS q (key) GROUP BY 1 HAVING count(*) > 1", i); repeated != "key\nSELECT 0\n" {
			t.Errorf("seed %d: %s has sent these twice:\n%s", seed, query, repeated)
		}
	}
	return results
}

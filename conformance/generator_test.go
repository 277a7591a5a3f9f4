package conformance

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

const createDraws = `CREATE STREAM s (n bigint, source int, ts timestamptz, u float8, z float8, e float8, walk float8, id uuid) WITH (event_time = ts);
	CREATE SOURCE g INTO s FROM generator WITH (%s) AS
	SELECT n, source, now(), random(), random_normal(10, 2), random_exponential(3), random_walk(source, 1, 0, 100), gen_random_uuid()`

func startGenerator(t *testing.T, options string) *testServer {
	s := startServer(t)
	expect(t, s.connect(t).query(t, fmt.Sprintf(createDraws, options)), "CREATE STREAM\nCREATE SOURCE\n")
	return s
}

func TestGeneratorRepeatsHoweverRowsFallIntoCommits(t *testing.T) {
	const options = "rate = 5000, rows = 3000, sources = 100, arrivals = 'poisson', seed = "
	whole := func(seed string) *client {
		s := startGenerator(t, options+seed)
		s.clock.Advance(time.Second)
		return s.connect(t)
	}
	want := whole("1")
	const all, timeless = "TABLE history.s", "SELECT n, source, u, z, e, walk, id FROM history.s"
	if rowsOf(t, whole("2"), timeless) == rowsOf(t, want, timeless) {
		t.Error("the seed makes no difference")
	}
	// After a crash the rows come later, since none is owed for the time before the start.
	for query, crashes := range map[string]bool{all: false, timeless: true} {
		s, random := startGenerator(t, options+"1"), rand.New(rand.NewPCG(1, 2))
		for range 60 {
			s.clock.Advance(time.Duration(random.IntN(40_000)) * time.Microsecond)
			if random.IntN(6) > 0 {
				continue
			}
			if s.connect(t).query(t, "COMMENT ON STREAM s IS 'DDL halts it'"); crashes {
				s.restart(t, true)
			}
		}
		if rowsOf(t, s.connect(t), query) != rowsOf(t, want, query) {
			t.Errorf("%s gives other rows, with crashes %v", query, crashes)
		}
	}
}

func TestGeneratorKeepsItsRateWithAnyArrivals(t *testing.T) {
	for arrivals, variance := range map[string]string{
		"periodic": "0.0", "poisson": "1.0", "normal": "0.1", "uniform, variance = 0.3": "0.3",
		"normal, variance = 4": "1.1", "uniform, variance = 4": "1.1", // less, for the gaps that are cut off at zero
	} {
		s := startGenerator(t, "rate = 1000, seed = 1, arrivals = "+arrivals)
		s.clock.Advance(40 * time.Second)
		expectRows(t, s.connect(t), `SELECT round(count(*), -3), abs(var_pop(gap) - `+variance+`) < 0.02 + 0.1 * `+variance+`
			FROM (SELECT 1000 * extract(epoch FROM ts - lag(ts) OVER (ORDER BY n)) AS gap FROM history.s) AS gaps -- `+arrivals, "40000 t")
	}
}

func TestGeneratorDrawsFromItsDistributions(t *testing.T) {
	s := startGenerator(t, "rate = 50000, sources = 10, seed = 1")
	s.clock.Advance(time.Second)
	c := s.connect(t)
	for column, want := range map[string]string{"u": "0.5 0.3", "z": "10.0 2.0", "e": "3.0 3.0", "(u - 0.5) * (z - 10)": "0.0 0.6"} {
		expectRows(t, c, fmt.Sprintf("SELECT round(avg(%s)::numeric, 1), round(stddev(%[1]s)::numeric, 1) FROM history.s", column), want)
	}
	expectRows(t, c, `SELECT count(DISTINCT id), bool_and(n > 10 OR walk = source), min(walk) >= 0 AND max(walk) <= 100, round(max(step)::numeric, 2)
		FROM (SELECT *, abs(walk - lag(walk) OVER (PARTITION BY source ORDER BY n)) AS step FROM history.s) AS steps`, "50000 t t 1.00")
}

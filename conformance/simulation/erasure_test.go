package simulation

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

// In each of these, a row of s is in just one result, whose column ids lists it. # stands for a number.
var onceEach = map[string]string{
	"sessions":    "SELECT string_agg(id::text, ' ') AS ids, # AS n FROM s GROUP BY k WINDOW SESSION (GAP 4, SLACK 2)",
	"by_rows":     "SELECT string_agg(id::text, ' ') AS ids, # AS n FROM s WHERE id > -# GROUP BY k WINDOW TUMBLE (SIZE 3 ROWS)",
	"sliding":     "SELECT first(id)::text AS ids, # AS n FROM s GROUP BY k WINDOW SLIDE (SIZE 3 ROWS, ADVANCE 1 ROWS)",
	"sections":    "SELECT string_agg(id::text, ' ') AS ids, # AS n FROM s GROUP BY k WINDOW XSECTION (UNTIL count(*) > 3 OR min(id % 5) > 1)",
	"looked_up":   "SELECT string_agg(id::text, ' ') AS ids, # AS n FROM s JOIN t USING (k) GROUP BY name WINDOW TUMBLE (SIZE 2 ROWS)",
	"ordered":     "SELECT ts, id AS ids, # AS n FROM s ORDER BY ts",
	"framed":      "SELECT ts, id AS ids, sum(k) OVER (PARTITION BY k ORDER BY ts RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING) + # AS n FROM s",
	"sorted_join": "SELECT * FROM (SELECT s.ts, s.id AS ids, # AS n FROM s LEFT JOIN s r ON r.id = -s.id WITHIN 2) j ORDER BY ts",
	"timed":       "SELECT string_agg(id::text, ' ') AS ids, # AS n FROM s GROUP BY k WINDOW XSECTION (UNTIL count(*) > 3, TIMEOUT '1 minute')",
	"joined":      "SELECT s.ts, s.id AS ids, # AS n FROM s JOIN s r ON r.id = s.id WITHIN 6",
}

func TestErasuresNeitherLoseNorRepeatOtherRows(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		tuned := func(c *server.Config) { c.Tuning = tuning.All(tuning.Mode(random.IntN(2))) }
		e := &erasures{machine: newMachine(t, &vfs.Memory{}, epoch, tuned), random: random, erased: map[string]bool{}}
		e.must("CREATE STREAM s (ts bigint, k int, id int) WITH (event_time = ts); CREATE TABLE t AS SELECT k, k / 2 AS name FROM generate_series(0, 2) k")
		names := slices.Sorted(maps.Keys(onceEach))
		for _, name := range names {
			e.define(name)
		}
		for range 50 {
			e.step(names[random.IntN(len(names))])
		}
		rows := e.rows
		e.must(fmt.Sprintf("INSERT INTO s SELECT %d, n %% 3, %d + n FROM generate_series(1, 12) n; ADVANCE STREAM s TO 1000", e.time, rows))
		for _, name := range names {
			e.verify(name, rows)
		}
	})
}

// erasures is a schedule of writes to stream s, and of erasures from it and from the streams that are derived from it.
type erasures struct {
	*machine
	random     *rand.Rand
	time, rows int
	erased     map[string]bool // the ids of rows, after the name of the stream
}

func (e *erasures) do(sql string) (results []string, failure *pgconn.PgError) {
	e.t.Log(sql)
	if results, failure = e.run(sql); failure != nil && !strings.Contains(failure.Detail, "VACUUM FULL has removed") {
		e.t.Fatal(failure)
	}
	return results, failure
}

func (e *erasures) define(name string) {
	_, _ = e.do(fmt.Sprintf("CREATE OR REPLACE STREAM %s AS %s", name, strings.ReplaceAll(onceEach[name], "#", strconv.Itoa(e.random.IntN(99)))))
}

func (e *erasures) step(name string) {
	switch n, recent := e.random.IntN(21), e.rows-e.random.IntN(8); {
	case n == 0:
		e.must("CHECKPOINT")
	case n == 1:
		_, _ = e.do("VACUUM FULL")
	case n == 2:
		e.t.Log("-- crash")
		e.disk = e.disk.Crash(e.random)
		e.stop()
		check(e.t, e.start())
	case n == 3:
		e.t.Log("-- time passes")
		e.clock.Advance(40 * time.Second)
	case n < 6:
		e.define(name)
	case n < 10:
		e.erase("s", "id", strconv.Itoa(recent))
	case n < 13:
		e.erase(name, "ids", strconv.Itoa(recent))
		e.erase("joined", "ids", strconv.Itoa(recent))
	default:
		var values []string
		for range 1 + e.random.IntN(4) {
			e.time, e.rows = e.time+e.random.IntN(2), e.rows+1
			values = append(values, fmt.Sprintf("(%d, %d, %d)", e.time, e.random.IntN(3), e.rows))
		}
		_, _ = e.do("INSERT INTO s VALUES " + strings.Join(values, ", "))
	}
}

func (e *erasures) erase(stream, column, id string) {
	from := fmt.Sprintf(" FROM history.%s WHERE ' ' || %s || ' ' LIKE '%% %s %%'", stream, column, id)
	results, failure := e.do("SELECT " + column + from + "; DELETE" + from)
	if failure != nil {
		e.t.Fatal(failure)
	}
	for id := range strings.FieldsSeq(results[0]) {
		e.erased[stream+id] = true
	}
}

// verify checks what a stream has of the first so many rows.
func (e *erasures) verify(name string, rows int) {
	sent := map[string]int{}
	for id := range strings.FieldsSeq(e.must("SELECT ids FROM history." + name)[0]) {
		sent[id]++
	}
	for row := 1; row <= rows; row++ {
		id, least, most := strconv.Itoa(row), 1, 1
		if e.erased[name+id] {
			least, most = 0, 0
		} else if e.erased["s"+id] { // it may have been sent by then
			least = 0
		}
		if sent[id] < least || sent[id] > most {
			e.t.Errorf("%s has row %s %d times", name, id, sent[id])
		}
	}
}

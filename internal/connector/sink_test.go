package connector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/connector/driver"
)

func TestASinkStartsWithWhatItsRelationHoldsAndNetsEachCommit(t *testing.T) {
	for options, want := range map[string]string{
		"key = 'id')":            "+1|b +2|x >1|d -2|x +3|y",
		"envelope = 'debezium')": "+1|b +2|x <1|b >1|d -2|x +3|y",
		"key = 'id') SINCE NOW":  ">1|d -2|x +3|y",
	} {
		t.Run("", func(t *testing.T) {
			s, target := testbed.Start(t), newSystem(t, "")
			s.SQL("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'x')")
			s.SQL("UPDATE t SET v = 'b' WHERE id = 1")
			s.SQL("CREATE SINK o FROM t INTO fake WITH (" + target.with + ", " + options)
			s.SQL("UPDATE t SET v = 'c' WHERE id = 1; UPDATE t SET v = 'd' WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 'y')")
			target.awaitWritten(s, want)
		})
	}
}

func TestASinkWithoutAKeySendsDiffsAndPositions(t *testing.T) {
	s, target := testbed.Start(t), newSystem(t, "")
	s.SQL("CREATE TABLE t (v int); INSERT INTO t VALUES (7), (7); CREATE SINK o FROM t INTO fake WITH (" + target.with + ")")
	s.Await("SELECT rows FROM aurora.connectors", "2")
	s.SQL("UPDATE t SET v = 1")
	target.awaitWritten(s, "+7|1|1 +7|1|1 -7|-1|3 -7|-1|3 +1|1|3 +1|1|3") // position 2 is the sink's own note of its progress
}

func TestASinkWaitsWhileARowOfItsViewFails(t *testing.T) {
	s, target := testbed.Start(t), newSystem(t, "")
	s.SQL(`CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1);
		CREATE MATERIALIZED VIEW total AS SELECT 0 AS k, sum(12 / v) FROM t;
		CREATE SINK o FROM total INTO fake WITH (` + target.with + ", key = 'k')")
	s.SQL("INSERT INTO t VALUES (2, 0), (3, 3)")
	s.SQL("INSERT INTO t VALUES (4, 4)")
	s.Await("SELECT state, last_error LIKE 'a row of materialized view \"total\" is failing%' FROM aurora.connectors", "failed|t")
	target.awaitWritten(s, "+0|12")
	s.SQL("DELETE FROM t WHERE id = 2") // which changes no row of the view
	target.awaitWritten(s, "+0|12 >0|19")
	s.Await("SELECT state, lag FROM aurora.connectors", "running|0")
}

func TestASinkWaitsWhileItsKeyIsNotUnique(t *testing.T) {
	s, target := testbed.Start(t), newSystem(t, "")
	s.SQL("CREATE TABLE t (k int, v text); INSERT INTO t VALUES (1, 'a'); CREATE SINK o FROM t INTO fake WITH (" + target.with + ", key = 'k')")
	s.SQL("INSERT INTO t VALUES (1, 'b'), (2, 'c')")
	s.Await("SELECT state, last_error LIKE '%several rows with the same key (k)%' FROM aurora.connectors", "failed|t")
	s.Restart()
	s.SQL("DELETE FROM t WHERE v = 'a'")
	target.awaitWritten(s, "+1|a >1|b +2|c")
}

// A sink that fails at random rows, and whose server restarts, sends just what one that is never disturbed sends.
func TestASinkResumesAtAnyRow(t *testing.T) {
	for _, relation := range []string{"s INTO fake WITH (", "v INTO fake WITH (", "v INTO fake WITH (key = 'k', envelope = 'debezium', "} {
		t.Run("", func(t *testing.T) {
			s, steady, shaky, rng := testbed.Start(t), newSystem(t, "1"), newSystem(t, "2"), rand.New(rand.NewPCG(1, 2))
			for range 40 {
				shaky.failAfter = append(shaky.failAfter, rng.IntN(1500))
			}
			s.SQL(`CREATE STREAM s (k int); INSERT INTO s SELECT generate_series(1, 2500);
				CREATE MATERIALIZED VIEW v AS SELECT k, count(*) FROM s GROUP BY k HAVING count(*) % 4 > 0`)
			s.SQL("CREATE SINK steady FROM " + relation + steady.with + "); CREATE SINK shaky FROM " + relation + shaky.with + ")")
			for i := range 12 {
				s.SQL(fmt.Sprintf("INSERT INTO s SELECT generate_series(%d, %d)", rng.IntN(100), rng.IntN(3000)))
				if i%4 == 3 {
					s.Restart()
				}
			}
			s.SQL("INSERT INTO s VALUES (-1)")
			s.Eventually("true", steady.observe(func(s *system) any {
				return len(s.written) > 0 && strings.HasPrefix(s.written[len(s.written)-1], "+-1")
			}))
			want := steady.observe(func(s *system) any { return strings.Join(s.written, " ") })()
			s.Eventually(want, shaky.observe(func(system *system) any {
				s.Clock.Advance(5 * time.Second)
				return strings.Join(system.written, " ")
			}))
			if relation[0] == 'v' {
				s.Expect("SELECT k, count FROM v ORDER BY k::text || '|' || count", replay(strings.Fields(want)))
			}
		})
	}
}

// replay gives the rows, of two columns, that some changes leave.
func replay(changes []string) string {
	var rows []string
	counts := map[string]int{}
	for _, change := range changes {
		row := strings.Join(strings.Split(change[1:], "|")[:2], "|")
		if counts[row]++; strings.ContainsAny(change[:1], "-<") {
			counts[row] -= 2
		}
	}
	for row, count := range counts {
		rows = append(rows, slices.Repeat([]string{row}, count)...)
	}
	slices.Sort(rows)
	return strings.Join(rows, "\n")
}

func TestATargetThatIsAheadOfTheServerStopsItsSink(t *testing.T) {
	s, target := testbed.Start(t), newSystem(t, "")
	target.mark = &driver.Mark{Position: 1000}
	s.SQL("CREATE STREAM s (v int); CREATE SINK o FROM s INTO fake WITH (" + target.with + ")")
	s.Expect("SELECT state, last_error LIKE '%position 1000, which this server has never had%' FROM aurora.connectors", "failed|t")
}

func TestAViewKeepsTheTypesOfTheColumnsThatASinkWrites(t *testing.T) {
	s, target := testbed.Start(t), newSystem(t, "")
	s.SQL(`CREATE TABLE t (k int, v int); INSERT INTO t VALUES (1, 2); CREATE MATERIALIZED VIEW m AS SELECT k, v FROM t;
		CREATE SINK o FROM m INTO fake WITH (` + target.with + ", key = 'k')")
	s.Refuse("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT k, v::text FROM t", "42P16", `because of sink "o"`)
	s.SQL("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT 'new' AS w, v * 10 AS v, k FROM t")
	target.awaitWritten(s, "+1|2 >1|20")
}

// A mark within a commit must mean the same row after some of the commit's rows have been erased.
func TestASinkResumesWithinACommitThatHasLostRows(t *testing.T) {
	for erased, want := range map[string]string{
		"k IN (1, 2, 5, 7)": "+1 +2 +3 +4 +6 +8 +9",
		"k > 3":             "+1 +2 +3 +9",
		"true":              "+1 +2 +3 +9",
	} {
		s, target := testbed.Start(t), newSystem(t, "")
		target.failAfter = []int{3}
		s.SQL("CREATE STREAM s (k int); CREATE SINK o FROM s INTO fake WITH (" + target.with + ")")
		s.SQL("INSERT INTO s SELECT generate_series(1, 8)")
		target.awaitWritten(s, "+1 +2 +3")
		s.SQL("ALTER SINK o PAUSE")
		s.SQL("DELETE FROM history.s WHERE " + erased)
		s.SQL("INSERT INTO s VALUES (9)")
		s.SQL("ALTER SINK o RESUME")
		target.awaitWritten(s, want)
		s.SQL("VACUUM FULL")
	}
}

func TestASinkOfAViewIsSentWhatAnErasureChanges(t *testing.T) {
	s, target := testbed.Start(t), newSystem(t, "")
	s.SQL("CREATE STREAM s (k int); INSERT INTO s VALUES (1), (2), (2); CREATE MATERIALIZED VIEW v AS SELECT k, count(*) FROM s GROUP BY k")
	s.SQL("CREATE SINK o FROM v INTO fake WITH (key = 'k', " + target.with + ")")
	target.awaitWritten(s, "+1|1 +2|2")
	s.SQL("DELETE FROM history.s WHERE k = 1")
	s.SQL("VACUUM FULL")
	target.awaitWritten(s, "+1|1 +2|2 -1|1")
}

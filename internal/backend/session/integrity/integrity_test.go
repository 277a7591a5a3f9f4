package integrity_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestConcurrentWritersLeaveNoOrphan(t *testing.T) {
	const writers, transactions, keys = 4, 120, 5
	s := sessiontest.New(t,
		"CREATE TABLE p (id int PRIMARY KEY, code int UNIQUE, n int)",
		"CREATE TABLE indexed (id int REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE); CREATE INDEX ON indexed (id)",
		"CREATE TABLE scanned (code bigint REFERENCES p (code) ON DELETE SET NULL INITIALLY DEFERRED)",
	)
	statements := []string{
		"INSERT INTO p VALUES (#, #, 0) ON CONFLICT DO NOTHING", "DELETE FROM p WHERE id = #", "UPDATE p SET id = # WHERE id = #",
		"UPDATE p SET code = # WHERE id = #", "UPDATE p SET n = n + 1", "INSERT INTO indexed VALUES (#)", "INSERT INTO scanned VALUES (#)",
		"UPDATE indexed SET id = # WHERE id = #", "DELETE FROM scanned WHERE code = #",
	}
	expected := []sqlerr.Code{sqlerr.ForeignKeyViolation, sqlerr.UniqueViolation, sqlerr.SerializationFailure, sqlerr.DeadlockDetected}
	var running sync.WaitGroup
	for writer := range writers {
		own, random := s.Connect("aurora"), rand.New(rand.NewPCG(1, uint64(writer)))
		running.Go(func() {
			for range transactions {
				sql := []string{"BEGIN; ", "BEGIN ISOLATION LEVEL REPEATABLE READ; "}[writer%2]
				for range 2 {
					sql += statements[random.IntN(len(statements))] + "; "
				}
				for strings.Contains(sql, "#") {
					sql = strings.Replace(sql, "#", strconv.Itoa(random.IntN(keys)), 1)
				}
				if err := own.Try(sql + "COMMIT"); err != nil && !slices.Contains(expected, sqlerr.From(err).Code) {
					t.Errorf("%s: %v", sql, err)
				}
				own.Run("ROLLBACK")
				own.Expect(`SELECT (SELECT count(*) FROM indexed WHERE id NOT IN (SELECT id FROM p))
					+ (SELECT count(code) FROM scanned WHERE code NOT IN (SELECT code FROM p))`, "0")
			}
		})
	}
	running.Wait()
}

// Each pass over the table makes garbage for each of its rows, so the allocations count the passes.
func TestACascadeDownAChainWithoutAnIndexTakesLinearWork(t *testing.T) {
	allocations := func(rows int) float64 {
		s := sessiontest.New(t, "CREATE TABLE chain (id int PRIMARY KEY, up int REFERENCES chain ON DELETE CASCADE)",
			fmt.Sprintf("INSERT INTO chain SELECT i, nullif(i - 1, 0) FROM generate_series(1, %d) i", rows))
		return testing.AllocsPerRun(1, func() {
			s.Run("BEGIN; DELETE FROM chain WHERE id = 1").Expect("SELECT count(*) FROM chain", "0")
			s.Run("ROLLBACK")
		})
	}
	if short, long := allocations(500), allocations(2000); long > 6*short {
		t.Errorf("%v allocations for a chain, and %v for one that is four times as long", short, long)
	}
}

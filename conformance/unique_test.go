package conformance

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/server"
)

// Transactions write the same keys to two streams, in any order, and keep only some of their writes.
func TestEachKeyOfConcurrentTransactionsIsStoredOnce(t *testing.T) {
	s := testbed.Start(t)
	streams := []string{"a", "b"}
	for _, name := range streams {
		s.SQL("CREATE STREAM " + name + " (id int, kept bool) WITH (unique_key = id, unique_for = '1 hour')")
	}
	s.SQL("CREATE STREAM offered (stream text, id int)")
	var writers sync.WaitGroup
	for seed := range uint64(6) {
		conn, random := s.Connect("aurora"), rand.New(rand.NewPCG(seed, 0))
		insert := func(step int, kept bool) string {
			name, first := streams[random.IntN(2)], 3*step+random.IntN(10)
			ids := fmt.Sprintf("FROM generate_series(%d, %d) i", first, first+random.IntN(4))
			return fmt.Sprintf("INSERT INTO %s SELECT i, %t %s; INSERT INTO offered SELECT '%s', i %s;", name, kept, ids, name, ids)
		}
		writers.Go(func() {
			for step := range 60 {
				commits := random.IntN(4) > 0
				script := []string{
					fmt.Sprintf("SET synchronous_commit = %t; BEGIN; %s", random.IntN(2) == 0, insert(step, commits)),
					"SAVEPOINT p;" + insert(step, false) + "ROLLBACK TO p;" + insert(step, commits),
					map[bool]string{true: "COMMIT", false: "ROLLBACK"}[commits],
				}
				for _, sql := range script {
					if _, err := conn.Try(sql); err != nil {
						t.Errorf("%s: %v", sql, err)
						return
					}
				}
			}
		})
	}
	for i := range 10 { // each change has the keys read from the log again
		s.SQL(fmt.Sprintf("BEGIN; ALTER STREAM a SET (unique_for = '%d hours'); INSERT INTO a VALUES (%d, true); INSERT INTO offered VALUES ('a', %[2]d); COMMIT", i+2, 15*i))
		s.SQL(fmt.Sprintf("ALTER STREAM b SET (unique_for = '%d hours')", i+2))
	}
	writers.Wait()
	for _, name := range streams {
		s.Expect("SELECT id, kept FROM history."+name+" ORDER BY 1", s.SQL("SELECT DISTINCT id, true FROM history.offered WHERE stream = '"+name+"' ORDER BY 1"))
	}
}

func TestOnlyOneOfConcurrentInsertsReturnsAKey(t *testing.T) {
	const keys = 200
	s := testbed.Start(t)
	s.SQL("CREATE STREAM s (id int) WITH (unique_key = id, unique_for = '1 hour')")
	var writers sync.WaitGroup
	var returned atomic.Int64
	for range 6 {
		conn := s.Connect("aurora")
		writers.Go(func() {
			for id := range keys {
				if rows, err := conn.Try(fmt.Sprintf("INSERT INTO s VALUES (%d) RETURNING id", id)); err != nil {
					t.Error(err)
				} else if rows != "" {
					returned.Add(1)
				}
			}
		})
	}
	writers.Wait()
	if s.Expect("SELECT count(*) FROM history.s", strconv.Itoa(keys)); returned.Load() != keys {
		t.Errorf("%d rows were returned for %d keys", returned.Load(), keys)
	}
}

// The rows are many enough to have gone to a file before the commit takes some back.
func TestALargeCommitLosesOnlyTheKeysThatOthersHaveCommitted(t *testing.T) {
	s := testbed.Start(t)
	s.SQL("CREATE STREAM s (id text, pad text) WITH (unique_key = id, unique_for = '1 hour')")
	large := s.Connect("aurora")
	large.SQL("BEGIN; INSERT INTO s SELECT i, repeat('x', 100) FROM generate_series(1, 30000) i")
	s.SQL("INSERT INTO s SELECT i * 7, '' FROM generate_series(1, 1000) i; ALTER STREAM s ADD COLUMN added int DEFAULT 1")
	large.SQL("COMMIT")
	s.Restart()
	s.SQL("INSERT INTO s SELECT i, '' FROM generate_series(29001, 30010) i")
	s.Expect("SELECT count(*), count(DISTINCT id), sum(added), count(*) FILTER (WHERE pad = '') FROM history.s", "30010|30010|30010|1010")
}

func TestKeysOutlastMaxBytes(t *testing.T) {
	s := testbed.Start(t)
	s.SQL("CREATE STREAM s (id int, pad text) WITH (unique_key = id, unique_for = '1 hour', max_bytes = '64kB')")
	for i := range 20 {
		s.SQL(fmt.Sprintf("INSERT INTO s VALUES (%d, '%s')", i, strings.Repeat("x", 20<<10)))
	}
	s.Expect("SELECT min(id) > 10 FROM history.s", "t")
	s.Restart()
	s.Expect("INSERT INTO s SELECT generate_series(0, 20) RETURNING id", "20")
}

func TestKeysThatFillTheMemoryAreRefusedUntilOthersExpire(t *testing.T) {
	s := testbed.Start(t, func(config *server.Config) { config.Memory = 32 << 20 })
	s.SQL("CREATE STREAM s (id text) WITH (unique_key = id, unique_for = '1 hour')")
	insert := func(step int) string {
		return fmt.Sprintf("INSERT INTO s SELECT repeat('x', 1000) || '%d-' || i FROM generate_series(1, 500) i", step)
	}
	step := 0
	for ; step < 100; step++ {
		if _, err := s.Try(insert(step)); err != nil {
			break
		}
	}
	s.Refuse(insert(step), "53200", `the unique keys of stream "s"`)
	s.Clock.Advance(time.Hour)
	s.SQL(insert(step))
}

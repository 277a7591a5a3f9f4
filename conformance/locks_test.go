package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

const contenders = 6

// contend runs a function on several connections at once, each with a seed of its own.
func contend(t testing.TB, url string, work func(c *client, random *rand.Rand)) {
	var group sync.WaitGroup
	for seed := range uint64(contenders) {
		c := connect(t, url)
		group.Go(func() {
			defer c.close()
			work(c, rand.New(rand.NewPCG(seed, 0)))
		})
	}
	group.Wait()
}

func expectValue(t *testing.T, c *client, query string, want any) {
	t.Helper()
	if got := c.query(t, query); !strings.Contains(got, fmt.Sprintf("\n%v\n", want)) {
		t.Errorf("%s gives\n%swant %v", query, got, want)
	}
}

func TestConcurrentTransfersKeepTheirSum(t *testing.T) {
	for name, columns := range map[string]string{
		"Keyed":   "id int, balance int, slot int PRIMARY KEY",
		"Keyless": "id int, balance int, slot int",
	} {
		t.Run(name, func(t *testing.T) {
			server := startServer(t)
			admin := server.connect(t)
			admin.query(t, "CREATE TABLE accounts ("+columns+"); INSERT INTO accounts SELECT i, 100, i FROM generate_series(0, 3) i")
			contend(t, server.url(), func(c *client, random *rand.Rand) {
				changes := []string{
					"UPDATE accounts SET balance = balance + %d WHERE id = %d",
					"UPDATE accounts SET balance = balance + %d, slot = slot + 4 WHERE id = %d",
					"UPDATE accounts SET balance = balance + %d WHERE slot IN (SELECT slot FROM accounts WHERE id = %d)",
					"UPDATE accounts SET balance = balance + CASE id WHEN %[2]d THEN %[1]d ELSE 0 END",
				}
				for range 40 {
					change := func(amount int) string {
						return fmt.Sprintf(changes[random.IntN(len(changes))], amount, random.IntN(4))
					}
					amount := 1 + random.IntN(9)
					answer := c.query(t, "BEGIN; "+change(amount)) + c.query(t, change(-amount)) + c.query(t, "COMMIT")
					if strings.Contains(answer, "UPDATE 0") || strings.Contains(answer, "ERROR") && !strings.Contains(answer, "40P01") {
						t.Errorf("a transfer gives\n%s", answer)
					}
				}
			})
			expectValue(t, admin, "SELECT sum(balance) || ' in ' || count(*) FROM accounts", "400 in 4")
		})
	}
}

func TestAQueueHandsOutEachJobOnce(t *testing.T) {
	const jobs, next = 200, "SELECT id FROM jobs WHERE takers = 0 ORDER BY id LIMIT 1 FOR UPDATE"
	takes := []string{
		"UPDATE jobs SET takers = takers + 1 WHERE id = (" + next + " SKIP LOCKED)",
		"UPDATE jobs SET takers = takers + 1 WHERE id IN (" + next + " SKIP LOCKED)",
		"WITH next AS (" + next + ") UPDATE jobs SET takers = takers + 1 FROM next WHERE jobs.id = next.id",
	}
	server := startServer(t)
	admin := server.connect(t)
	admin.query(t, fmt.Sprintf("CREATE TABLE jobs (id int PRIMARY KEY, takers int); INSERT INTO jobs SELECT generate_series(1, %d), 0", jobs))
	contend(t, server.url(), func(c *client, random *rand.Rand) {
		for answer := "UPDATE 1"; strings.Contains(answer, "UPDATE 1"); {
			if answer = c.query(t, "BEGIN; "+takes[random.IntN(len(takes))]) + c.query(t, "COMMIT"); strings.Contains(answer, "ERROR") {
				t.Errorf("a worker gets\n%s", answer)
			}
		}
	})
	expectValue(t, admin, "SELECT count(*) FROM jobs WHERE takers = 1", jobs)
}

// upsertHotKey has each contender count so many times, in transactions.
func upsertHotKey(t testing.TB, url string, times int) {
	admin := connect(t, url)
	defer admin.close()
	admin.query(t, "CREATE TABLE counters (k int PRIMARY KEY, n int)")
	contend(t, url, func(c *client, _ *rand.Rand) {
		for range times {
			answer := c.query(t, "BEGIN; INSERT INTO counters VALUES (1, 1) ON CONFLICT (k) DO UPDATE SET n = counters.n + 1") + c.query(t, "COMMIT")
			if strings.Contains(answer, "ERROR") {
				t.Errorf("an upsert gives\n%s", answer)
			}
		}
	})
}

func TestUpsertsOfAHotKeyNeverFail(t *testing.T) {
	server := startServer(t)
	upsertHotKey(t, server.url(), 30)
	expectValue(t, server.connect(t), "SELECT n FROM counters", 30*contenders)
}

func BenchmarkUpsertsOfAHotKey(b *testing.B) {
	url := startServer(b).url()
	b.ResetTimer()
	upsertHotKey(b, url, b.N/contenders+1)
}

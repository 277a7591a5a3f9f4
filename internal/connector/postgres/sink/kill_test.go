package sink_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"aurora-sql/conformance/testbed"
)

var kills = flag.Int("kills", 6, "how many times to kill the server")

// Each commit moves an amount between two accounts, so any state that PostgreSQL shows must sum to nothing.
func TestBothEndsAgreeAfterKillsAndCuts(t *testing.T) {
	cluster, random := testbed.StartPostgres(t), rand.New(rand.NewPCG(1, 2))
	e := newEnds(t, cluster, testbed.StartProcess(t))
	e.SQL(`CREATE STREAM moves (step int, account int, amount int);
		CREATE MATERIALIZED VIEW balances AS SELECT account, sum(amount) FROM moves GROUP BY account HAVING sum(amount) <> 0;
		CREATE MATERIALIZED VIEW diffs AS TABLE balances;` +
		e.sink("moves", "table = 'moves'") + e.sink("balances", "table = 'balances', key = 'account'") + e.sink("diffs", "table = 'diffs'"))
	step := 0
	move := func() {
		step++
		e.SQL(fmt.Sprintf("INSERT INTO moves SELECT %d, nullif(account, 0), amount FROM (VALUES (%d, 1), (%d, -1)) m (account, amount), generate_series(1, %d)",
			step, random.IntN(6), random.IntN(6), 1+random.IntN(2)+1500*(random.IntN(20)/19)))
		e.pg.Expect(`SELECT (SELECT coalesce(sum(amount), 0) FROM moves), (SELECT coalesce(sum(sum), 0) FROM balances),
			(SELECT coalesce(sum(sum * _diff), 0) FROM diffs)`, "0|0|0")
	}
	for kill := range *kills {
		for range 1 + random.IntN(20) {
			move()
		}
		for cut, isCut := e.proxy.CutAfter(1+random.IntN(8000)), false; !isCut; {
			select {
			case <-cut:
				isCut = true
			default:
				move()
			}
		}
		if kill%6 == 5 {
			cluster.Stop()
			cluster.Resume()
			e.pg = testbed.Connect(t, e.direct)
		}
		e.Restart()
		for range random.IntN(20) {
			move()
		}
		e.Restart()
	}
	e.agree("TABLE balances ORDER BY 1")
	e.arrives("SELECT account, sum FROM diffs GROUP BY 1, 2 HAVING sum(_diff) <> 0 ORDER BY 1", e.SQL("TABLE balances ORDER BY 1"))
	const digest = "SELECT step, count(*), sum(account * amount) FROM %smoves GROUP BY step ORDER BY step"
	e.arrives(fmt.Sprintf(digest, ""), e.SQL(fmt.Sprintf(digest, "history.")))
}

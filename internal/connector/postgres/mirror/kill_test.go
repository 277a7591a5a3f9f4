package mirror_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

var (
	kills = flag.Int("kills", 10, "how many faults the seeded run has")
	seed  = flag.Uint64("seed", 1, "of the seeded run")
)

// bank has money in three tables: one with a key and large values, one that is partitioned, and one with duplicates. Each
// transaction moves some between them, so the total is always 0.
const bank = `CREATE TABLE accounts (id int PRIMARY KEY, balance int, photo text);
	INSERT INTO accounts SELECT i, 0, CASE WHEN i % 10 = 0 THEN ` + large + ` END FROM generate_series(1, 500) i;
	CREATE TABLE tills (id int PRIMARY KEY, balance int) PARTITION BY HASH (id);
	CREATE TABLE even PARTITION OF tills FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE odd PARTITION OF tills FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	INSERT INTO tills SELECT i, 0 FROM generate_series(1, 10) i; CREATE TABLE coins (balance int); CREATE TABLE stop ();
	CREATE PROCEDURE work(seed float8) LANGUAGE plpgsql AS $$
	DECLARE n int; a int; gone int;
	BEGIN
		PERFORM setseed(seed);
		WHILE NOT EXISTS (SELECT FROM stop) LOOP
			n := 1 + floor(random() * 9); a := 1 + floor(random() * 500);
			UPDATE accounts SET balance = balance - n - 1, id = CASE WHEN n < 3 THEN -id ELSE id END WHERE id IN (a, -a);
			INSERT INTO coins VALUES (1);
			gone := 0;
			IF a < 4 THEN
				SELECT sum(balance) INTO gone FROM coins; TRUNCATE coins;
			ELSIF n < 5 THEN
				DELETE FROM coins WHERE ctid = (SELECT ctid FROM coins LIMIT 1); gone := 1;
			END IF;
			UPDATE tills SET balance = balance + n + gone, id = -id WHERE id IN (n, -n);
			COMMIT;
			PERFORM pg_sleep(0.002);
		END LOOP;
	END $$`

func TestKillsAndCutsLeaveWholeTransactionsAndLoseNone(t *testing.T) {
	cluster, random := startPostgres(t), rand.New(rand.NewPCG(*seed, 0))
	proxy := testbed.NewProxy(t, cluster.Address)
	f := &fixture{testbed.StartProcess(t), t, cluster.Connect(), testbed.DSN(proxy.Address)}
	f.pg.SQL(bank)
	working := make(chan error, 1)
	work := func() {
		conn, call := cluster.Connect(), fmt.Sprintf("CALL work(%f)", random.Float64())
		go func() { working <- conn.Run(t.Context(), call) }()
	}
	work()

	const total = "SELECT sum(balance) FROM (SELECT balance FROM accounts UNION ALL SELECT balance FROM tills UNION ALL SELECT balance FROM coins) b"
	// await waits for something, and meanwhile checks each read of the view. It has no answer before the first snapshot.
	await := func(done func() bool) {
		f.Eventually("true", func() string {
			if got, err := f.Try("TABLE total"); got != "0" && !strings.Contains(fmt.Sprint(err), "has not yet been filled") {
				t.Fatalf("the total is %s: %v", got, err)
			}
			return fmt.Sprint(done())
		})
	}
	cut := func(bytes int) {
		blown := proxy.CutAfter(1 + random.IntN(bytes))
		await(func() bool {
			select {
			case <-blown:
				return true
			default:
				return false
			}
		})
	}
	// alter gives the source work to do, without waiting for it. The proxy holds it back until the statement has ended.
	alter := func(statements string) {
		f.SQL(statements + "; ALTER SOURCE s PAUSE")
		proxy.SetDown(true)
		f.SQL("ALTER SOURCE s RESUME")
		proxy.SetDown(false)
	}
	const snapshotBytes = 350_000
	alter(f.source("tables = 'accounts, tills, coins'") + "; CREATE MATERIALIZED VIEW total AS " + total)
	cut(snapshotBytes)
	for fault := range *kills {
		switch fault % 5 {
		case 0, 1:
			f.Restart()
		case 2:
			cluster.Stop()
			<-working
			cluster.Resume()
			f.pg = cluster.Connect()
			work()
			f.Restart()
		case 3:
			alter("ALTER SOURCE s REFRESH" + []string{"", " TABLE accounts", " TABLE accounts, coins"}[random.IntN(3)])
			cut(snapshotBytes)
			f.Restart()
		}
		await(func() bool { return f.SQL("SELECT state FROM aurora.connectors") == "running" })
		before := f.SQL("TABLE tills")
		await(func() bool { return f.SQL("TABLE tills") != before })
		if cut(20_000); fault%5 == 0 {
			f.Restart()
		}
	}

	f.pg.SQL("INSERT INTO stop DEFAULT VALUES")
	testbed.Check(t, <-working)
	f.after("", "SELECT id, balance, md5(photo) FROM accounts ORDER BY 1", "TABLE tills ORDER BY 1", "TABLE coins")
	f.Expect("TABLE total", "0")
	f.expectCopies(0) // a new copy would have hidden a lost change
}

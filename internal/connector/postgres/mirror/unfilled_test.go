package mirror_test

import (
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

// later starts a query in another session. The function waits for its rows or its error, while the clock runs.
func (f *fixture) later(reader *testbed.Conn, sql string) (expect func(want string)) {
	result := make(chan string, 1)
	go func() {
		rows, err := reader.Try(sql)
		if err != nil {
			rows = err.Error()
		}
		result <- rows
	}()
	f.Await("SELECT count(*) FROM pg_stat_activity WHERE query = $$"+sql+"$$", "1")
	return func(want string) {
		f.t.Helper()
		got := "no answer"
		f.Eventually("", func() string {
			select {
			case got = <-result:
			default:
			}
			if strings.Contains(got, want) {
				return ""
			}
			return got
		})
	}
}

// holdUpCopy adds table t to the source, while a transaction in PostgreSQL keeps the copy from starting.
func (f *fixture) holdUpCopy() {
	f.mirror(twoTables, "tables = 'other'")
	f.SQL("ALTER SOURCE s PAUSE; ALTER SOURCE s SET (tables = 'other, t'); CREATE MATERIALIZED VIEW n AS SELECT 'rows: ' || count(*) FROM t")
	f.pg.SQL("BEGIN; INSERT INTO t VALUES (2)")
	resumer, resumed := f.Connect("aurora"), make(chan error, 1)
	go func() { resumed <- resumer.Run(f.t.Context(), "ALTER SOURCE public.s RESUME") }()
	f.awaitProblem("failed", "waiting for transactions")
	testbed.Check(f.t, <-resumed)
}

func TestAnUnfilledMirrorGivesNoAnswer(t *testing.T) {
	const lookup = " AS SELECT f.id, t.name FROM fact f JOIN t USING (id)"
	scenarios{
		"InItsOwnTransaction": func(f *fixture) {
			f.pg.SQL(twoTables)
			f.SQL("CREATE STREAM fact (id int); INSERT INTO fact VALUES (1); CREATE TABLE ours (id int)")
			for _, use := range []string{"TABLE t", "INSERT INTO ours SELECT id FROM t", "DELETE FROM ours WHERE id NOT IN (SELECT id FROM t)",
				"CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM t; TABLE m", "CREATE STREAM enriched" + lookup,
				"CREATE MATERIALIZED VIEW m AS TABLE t; CREATE STREAM enriched AS SELECT name FROM fact JOIN m USING (id)",
				"CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM fact LOOKUP JOIN t USING (id)"} {
				f.Refuse(f.source()+"; "+use, "55000", "Commit the source first")
			}
			f.SQL(f.source() + "; CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM fact JOIN t USING (id); COMMIT; CREATE STREAM enriched" + lookup)
			f.Expect("TABLE m", "1")
			f.Expect("SELECT * FROM enriched LIMIT 1 SINCE BEGINNING", "1|a")
			f.pg.SQL("ALTER TABLE t ADD extra int DEFAULT 7")
			f.Refuse("ALTER SOURCE s REFRESH; SELECT extra FROM t", "55000", "Commit the source first")
			f.SQL("ALTER SOURCE s REFRESH; ALTER SOURCE s PAUSE")
			f.Refuse("SELECT extra FROM t", "55000", `source "s" is paused`)
			f.SQL("ALTER SOURCE public.s RESUME")
			f.Expect("SELECT extra FROM t", "7")
		},
		"WhileItIsCopied": func(f *fixture) {
			f.holdUpCopy()
			f.Expect("TABLE other", "1")
			f.Refuse("CREATE STREAM fact (id int); CREATE STREAM enriched"+lookup, "55000", "has not yet been filled")
			f.later(f.Connect("aurora"), "SET statement_timeout = 100; TABLE t")("statement timeout")
			expect := f.later(f.Connect("aurora"), "TABLE n")
			f.pg.SQL("COMMIT")
			expect("rows: 2")
		},
		"WhenItsSourceIsPaused": func(f *fixture) {
			f.holdUpCopy()
			expect := f.later(f.Connect("aurora"), "TABLE n")
			f.SQL("ALTER SOURCE s PAUSE")
			expect(`source "s" is paused`)
			f.Restart()
			f.Refuse("TABLE t", "55000", "ALTER SOURCE public.s RESUME")
		},
		"WhileItsSourceFails": func(f *fixture) {
			f.pg.SQL(twoTables + "; CREATE USER failing SUPERUSER")
			f.dsn += " user=failing"
			f.SQL(f.source() + "; ALTER SOURCE s PAUSE; CREATE USER ann IN ROLE aurora_connect; GRANT SELECT ON other TO ann")
			f.pg.SQL("ALTER USER failing NOLOGIN")
			f.SQL("ALTER SOURCE public.s RESUME")
			f.later(f.Connect("aurora"), "TABLE t")("not permitted to log in")
			f.later(f.Connect("ann"), "TABLE other")(`source "s" is failing (SQLSTATE 55000)`)
		},
		"ToASink": func(f *fixture) {
			f.pg.SQL(twoTables)
			f.SQL(f.source("tables = 't, other'") + `; ALTER SOURCE s PAUSE; CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM (SELECT id FROM t UNION ALL TABLE other) u;
				CREATE SINK k FROM n INTO postgres WITH (dsn = '` + f.dsn + "', table = 'counts')")
			const counts = "SELECT count FROM counts WHERE _diff > 0 ORDER BY _position"
			f.AwaitState("k", "failed", "has not yet been filled")
			f.SQL("ALTER SINK k PAUSE; ALTER SOURCE public.s RESUME")
			f.Restart()
			f.SQL("ALTER SINK k RESUME")
			f.awaitUpstream(counts, "2")
			f.pg.SQL("ALTER TABLE t RENAME TO away; INSERT INTO away VALUES (2)")
			f.AwaitState("k", "failed", "no longer mirrored")
			f.after("INSERT INTO other VALUES (2)", "TABLE other ORDER BY 1")
			f.pg.SQL("ALTER TABLE away RENAME TO t")
			f.SQL("ALTER SOURCE s REFRESH TABLE t")
			f.awaitUpstream(counts, "2\n4")
			f.AwaitState("k", "running", "")
		},
	}.run(t)
}

package dump_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

var randomKey = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

func pgDump(t *testing.T, dsn string, args ...string) string {
	t.Helper()
	script, _ := run(t, "", "pg_dump", append(args, "-d", dsn)...)
	return script
}

func expectSamePgDump(t *testing.T, copied, original string, args ...string) {
	t.Helper()
	expectSame(t, randomKey.ReplaceAllString(pgDump(t, copied, args...), ""), randomKey.ReplaceAllString(pgDump(t, original, args...), ""))
}

func TestPgDumpRestoresHere(t *testing.T) {
	s, original := start(t, "ordinary")
	s.SQL("CREATE TEMP TABLE passing (n serial)")
	for name, restore := range map[string]func(t *testing.T, dsn string){
		"plain":   func(t *testing.T, dsn string) { psql(t, dsn, pgDump(t, original)) },
		"inserts": func(t *testing.T, dsn string) { psql(t, dsn, pgDump(t, original, "--inserts")) },
		"custom": func(t *testing.T, dsn string) {
			run(t, pgDump(t, original, "-Fc"), "pg_restore", "--exit-on-error", "-d", dsn)
		},
		"parallel": func(t *testing.T, dsn string) {
			dir := filepath.Join(t.TempDir(), "dump")
			pgDump(t, original, "-Fd", "--jobs=3", "--file="+dir)
			run(t, "", "pg_restore", "--exit-on-error", "--jobs=3", "-d", dsn, dir)
		},
		"quoted": func(t *testing.T, dsn string) { psql(t, dsn, pgDump(t, original, "--quote-all-identifiers")) },
		"clean": func(t *testing.T, dsn string) {
			psql(t, dsn, pgDump(t, original)+pgDump(t, original, "--clean", "--if-exists"))
		},
		"sections": func(t *testing.T, dsn string) {
			psql(t, dsn, pgDump(t, original, "--section=pre-data")+pgDump(t, original, "--data-only")+pgDump(t, original, "--section=post-data"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, copied := start(t)
			restore(t, copied)
			expectSamePgDump(t, copied, original)
		})
	}
	for _, only := range []string{"--schema=shop", "--table=scratch", "--schema-only"} {
		_, copied := start(t)
		psql(t, copied, pgDump(t, original, only))
		expectSamePgDump(t, copied, original, only)
	}
}

func TestPgDumpRestoresStreamsAsStreams(t *testing.T) {
	s, original := start(t)
	s.SQL(`CREATE STREAM orders (t int, item text) WITH (event_time = t, slack = 2, unique_key = 't, item', unique_for = '1 hour');
		CREATE TABLE prices (item text PRIMARY KEY, price int); INSERT INTO prices VALUES ('tea', 2); GRANT SELECT ON orders TO clerk;
		CREATE STREAM tens AS SELECT window_start, count(*) FROM orders WINDOW TUMBLE (SIZE 10);
		CREATE MATERIALIZED VIEW takings AS SELECT sum(price) FROM orders LOOKUP JOIN prices USING (item);
		CREATE TABLE weights AS SELECT 'tea' AS item, 3 AS grams; CREATE VIEW weighed AS SELECT grams FROM orders LOOKUP JOIN weights USING (item);
		CREATE MATERIALIZED VIEW load AS SELECT sum(grams) FROM weighed; CREATE MATERIALIZED VIEW heavy AS SELECT sum > 5 FROM load;
		CREATE VIEW teas AS SELECT * FROM history.orders; CREATE SECRET token AS 'hidden'`)
	s.SQL("INSERT INTO orders VALUES (1, 'tea'), (15, 'tea')")
	for _, form := range []string{"--format=plain", "--inserts"} {
		script, messages := run(t, "", "pg_dump", form, "-d", original)
		if expectIn(t, messages, "aurora-sql dump writes everything"); strings.Contains(script, "hidden") {
			t.Error("the dump has a secret")
		}
		copied, dsn := start(t)
		expectIn(t, psql(t, dsn, script), `stream "tens" is restored as an input stream`)
		for _, sql := range []string{"SHOW CREATE STREAM orders", "TABLE history.tens", "TABLE takings", "TABLE load", "TABLE heavy", "TABLE teas"} {
			copied.Expect(sql, s.SQL(sql))
		}
	}
}

func TestParallelPgRestoreLoadsStreams(t *testing.T) {
	s, original := start(t)
	s.SQL(`CREATE STREAM s (ts timestamptz, v int) WITH (slack = '1 minute'); CREATE STREAM d AS SELECT ts, v FROM s;
		CREATE MATERIALIZED VIEW minutes AS SELECT sum(v) FROM d WINDOW TUMBLE (SIZE '1 minute'); CREATE MATERIALIZED VIEW total AS SELECT sum(v) FROM d`)
	s.SQL("INSERT INTO s VALUES ('2025-01-01 00:00:50', 1), ('2025-01-01 00:01:20', 2), ('2025-01-01 00:00:55', 3), ('2025-01-01 00:05:00', 4)")
	file := filepath.Join(t.TempDir(), "dump")
	_, messages := run(t, "", "pg_dump", "-Fc", "-f", file, "-d", original)
	if expectIn(t, messages, `materialized view "minutes" may differ`); strings.Contains(messages, "total") {
		t.Errorf("a view without windows is named in:\n%s", messages)
	}
	copied, dsn := start(t)
	run(t, "", "pg_restore", "--exit-on-error", "--jobs=3", "-d", dsn, file)
	expectSameRows(copied, s, "TABLE history.s", "TABLE history.d", "TABLE minutes ORDER BY 1", "TABLE total")
	copied.Refuse("TRUNCATE ONLY s", "42809", "does not apply")
	copied.SQL("CREATE STREAM empty (n int)")
	copied.Refuse("INSERT INTO empty VALUES (1); TRUNCATE ONLY empty", "42809", "does not apply")
}

func TestPgDumpallGivesNoRoleAKnownPassword(t *testing.T) {
	s, _ := start(t)
	s.Refuse("ALTER ROLE clerk PASSWORD '********'", "22023", "--no-role-passwords")
}

func TestDumpsGoToAndFromPostgres(t *testing.T) {
	postgres := testbed.StartPostgres(t)
	there := testbed.DSN(postgres.Address)
	postgres.Connect().SQL("CREATE ROLE clerk; CREATE ROLE aurora SUPERUSER")
	original, dsn := start(t, "ordinary")
	original.SQL("ALTER TABLE shop.customers ADD CHECK (state IN ('new', 'old'))") // each dump spells this anew, in PostgreSQL too
	// pg_dump first writes a placeholder for a view that relies on a key, which must have the collations of its columns.
	original.SQL("CREATE VIEW states AS SELECT id, state, count(*) FROM shop.customers GROUP BY id")
	psql(t, there, pgDump(t, dsn))
	copied, dsn := start(t)
	psql(t, dsn, pgDump(t, there))
	for _, sql := range []string{
		"TABLE shop.customers", "TABLE shop.orders", "TABLE everything", "TABLE states ORDER BY 1", "TABLE shop.counts ORDER BY 1", "SELECT shop.total(id) FROM shop.customers",
		"INSERT INTO shop.orders (customer) VALUES (1) RETURNING id", "SELECT indexdef FROM pg_indexes WHERE schemaname = 'shop' ORDER BY 1",
		"SELECT conname, contype, convalidated, condeferred FROM pg_constraint ORDER BY 1",
	} {
		copied.Expect(sql, original.SQL(sql))
	}
}

func TestWorkersReadTheSnapshotThatIsExported(t *testing.T) {
	s, _ := start(t)
	s.SQL("CREATE TABLE t (n int); CREATE STREAM s (n int); INSERT INTO t VALUES (1); INSERT INTO s VALUES (1)")
	leader, worker := s.Connect("aurora"), s.Connect("aurora")
	leader.SQL("BEGIN")
	join := "BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + leader.SQL("SELECT pg_export_snapshot()") + "'"
	s.SQL("UPDATE t SET n = 2; INSERT INTO s VALUES (2)")
	worker.SQL(join)
	leader.SQL("COMMIT")
	worker.Expect("SELECT * FROM t, history.s", "1|1")
	leader.Refuse(join, "22023", "invalid snapshot identifier")
}

func TestTheSnapshotOfAFailedTransactionCannotBeImported(t *testing.T) {
	s, _ := start(t)
	leader := s.Connect("aurora")
	leader.SQL("BEGIN")
	join := "BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + leader.SQL("SELECT pg_export_snapshot()") + "'"
	leader.Refuse("SAVEPOINT s; SELECT 1 / 0", "22012", "division by zero")
	s.SQL(join + "; COMMIT")
	leader.Refuse("ROLLBACK TO s; RELEASE s; SELECT 1 / 0", "22012", "division by zero")
	s.Refuse(join, "55000", "could not import the requested snapshot")
}

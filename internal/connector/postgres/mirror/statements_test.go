package mirror_test

import (
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestOptionsAreCheckedWithoutConnecting(t *testing.T) {
	f := &fixture{Server: testbed.Start(t), t: t, dsn: testbed.DSN(testbed.FreeAddress(t))}
	for _, tables := range []string{"", "a,", "a b", "a.b.c", `"a`, `""`, "a AS b.c", "a; DROP TABLE b"} {
		f.Refuse(f.source("tables = '"+tables+"'"), "22023", "names of tables")
	}
	f.Refuse(f.source("text_columns = 'c'"), "22023", "table.column")
	f.Refuse(f.source("publication = 'a, b'"), "22023", "one publication")
	f.Refuse(f.source("into_schema = 'pg_temp'"), "22023", "can hold tables")
	f.Refuse(f.source(), "08001", "connection refused")
}

func TestServerSettingsAreNamed(t *testing.T) {
	cluster := testbed.StartPostgres(t, "max_replication_slots=0")
	f := &fixture{testbed.Start(t), t, cluster.Connect(), testbed.DSN(cluster.Address)}
	f.Refuse(f.source(), "55000", "ALTER SYSTEM SET wal_level = logical")
	f.pg.SQL("ALTER SYSTEM SET wal_level = logical")
	cluster.Stop()
	cluster.Resume()
	f.Refuse(f.source(), "53400", "ALTER SYSTEM SET max_replication_slots")
}

// mend checks that creating the source is refused, and runs the statement in the hint.
func (f *fixture) mend(source, code, text string) {
	f.t.Helper()
	statement := strings.TrimSuffix(strings.TrimPrefix(f.Refuse(source, code, text).Hint, "In PostgreSQL, run: "), ".")
	statement, _, _ = strings.Cut(statement, "; or ")
	f.pg.SQL(statement)
}

func TestStatements(t *testing.T) {
	scenarios{
		"ARenamedMirrorIsStillMirrored": func(f *fixture) {
			f.pg.SQL("CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t VALUES (1)")
			f.SQL(f.source("tables = 't'", "text_columns = 't.n'"))
			source := f.SQL("SELECT name FROM aurora.connectors")
			f.SQL("CREATE VIEW v AS TABLE t; ALTER TABLE t RENAME TO renamed; ALTER SOURCE " + source + " RENAME TO other")
			f.SQL("ALTER TABLE renamed RENAME n TO m")
			f.pg.SQL("INSERT INTO t VALUES (2)")
			f.Await("SELECT string_agg(n, ' ' ORDER BY n) FROM v", "1 2")
			f.pg.SQL("ALTER TABLE t ADD m int DEFAULT 7")
			f.Refuse("ALTER SOURCE other REFRESH TABLE renamed", "42701", "has gained a column")
			f.SQL("ALTER TABLE renamed RENAME m TO id; ALTER SOURCE other REFRESH TABLE renamed")
			f.pg.SQL("UPDATE t SET m = 8 WHERE n = 2")
			f.Await("SELECT string_agg(id || m, ' ' ORDER BY id) FROM renamed", "17 28")
		},
		"EachHintMendsItsFault": func(f *fixture) {
			f.pg.SQL("CREATE USER cdc; CREATE SCHEMA sales; CREATE UNLOGGED TABLE sales.t AS SELECT 1 AS n; ALTER TABLE sales.t ENABLE ROW LEVEL SECURITY")
			f.dsn += " user=cdc"
			source := f.source("tables = 'sales.t'")
			f.mend(source, "42501", "REPLICATION")
			f.mend(source, "42501", "GRANT CREATE")
			f.mend(source, "42501", "GRANT SELECT")
			f.mend(source, "42501", "row-level security")
			f.mend(source, "42809", "SET LOGGED")
			f.mend(source, "42501", "must own")
			f.pg.Expect("SELECT (SELECT count(*) FROM "+ourSlot+"), (SELECT count(*) FROM pg_publication)", "0|0")
			f.SQL(source)
			f.after("UPDATE sales.t SET n = 2")
			f.Await("TABLE t", "2")
		},
		"ExistingPublication": func(f *fixture) {
			f.pg.SQL("CREATE USER reader REPLICATION; CREATE TABLE t (n int); CREATE TABLE u (n int); GRANT SELECT ON t TO reader")
			f.dsn += " user=reader"
			source := f.source("tables = 't'", `publication = '"P"'`)
			f.Refuse(source, "42704", `CREATE PUBLICATION "P"`)
			f.pg.SQL(`CREATE PUBLICATION "P" FOR TABLE t WHERE (n > 0) WITH (publish = 'insert')`)
			f.mend(source, "55000", "REPLICA IDENTITY FULL")
			f.Refuse(source, "55000", "all the rows and columns")
			f.pg.SQL(`ALTER PUBLICATION "P" SET TABLE t (n)`)
			f.Refuse(source, "55000", "all the rows and columns")
			f.pg.SQL(`ALTER PUBLICATION "P" SET TABLE u`)
			f.mend(source, "55000", "ADD TABLE")
			f.mend(source, "55000", "every kind of change")
			f.SQL(source)
			f.after("INSERT INTO u VALUES (1); INSERT INTO t VALUES (2)", "TABLE t")
			f.SQL("DROP SOURCE s CASCADE")
			f.pg.Expect("SELECT (SELECT count(*) FROM "+ourSlot+"), (SELECT count(*) FROM pg_publication)", "0|1")
		},
		"IntoSchema": func(f *fixture) {
			f.pg.SQL("CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE u (n int PRIMARY KEY)")
			f.SQL("CREATE TABLE t (mine text)")
			f.SQL(f.source("tables = 't'", "into_schema = 'shop'"))
			f.SQL("ALTER SCHEMA shop RENAME TO store")
			f.SQL("ALTER SOURCE s SET (tables = 't, u')")
			f.pg.SQL("INSERT INTO t VALUES (1); INSERT INTO u VALUES (2)")
			f.Await("SELECT * FROM store.t, store.u", "1|2")
		},
		"WrongTables": func(f *fixture) {
			f.Refuse(f.source(), "42P01", "no tables to mirror")
			f.pg.SQL(`CREATE TABLE t (n int) PARTITION BY LIST (n); CREATE TABLE p PARTITION OF t DEFAULT; CREATE VIEW v AS TABLE t; CREATE TABLE nothing ();
				CREATE SCHEMA b; CREATE TABLE b.t (n int)`)
			f.Refuse(f.source("tables = 'missing'"), "42P01", "missing does not exist")
			f.Refuse(f.source("tables = 'v'"), "42809", "not a table")
			f.Refuse(f.source("tables = 'nothing'"), "42P16", "no columns")
			f.Refuse(f.source("tables = 't, p'"), "22023", "public.p twice")
			f.Refuse(f.source("tables = 't, b.t'"), "42P07", "b.t AS other_name")
			f.Refuse(f.source("tables = 't AS s'"), "42P07", `"s" already exists`)
			f.Refuse(f.source("tables = 't'", "text_columns = 't.m'"), "42703", "t.m")
			f.SQL("BEGIN; " + f.source("tables = 't'") + "; ROLLBACK")
			f.pg.Expect("SELECT count(*) FROM pg_publication", "0")
		},
		"OnlyTheSourceWrites": func(f *fixture) {
			f.mirror(twoTables)
			for _, write := range []string{"INSERT INTO other VALUES (2)", "INSERT INTO other SELECT 2", "UPDATE other SET id = 2", "DELETE FROM other", "TRUNCATE other", "COPY other FROM STDIN",
				"CREATE SOURCE m INTO other FROM mqtt WITH (url = 'mqtt://" + testbed.FreeAddress(f.t) + "', topic = 't', format = 'json')"} {
				f.Refuse(write, "42809", `only source "s" writes`)
			}
			f.Expect("SHOW CREATE TABLE other", "other|-- A source has created this table as a mirror, and alone writes to it.\n"+
				"CREATE TABLE other (id integer NOT NULL, CONSTRAINT other_pkey PRIMARY KEY (id))")
			f.Refuse("DROP TABLE other CASCADE", "2BP01", "ALTER SOURCE s SET (tables")
			f.SQL("CREATE USER heir IN ROLE aurora_connect; CREATE TABLE ours (n int)")
			f.Refuse("ALTER SOURCE s REFRESH TABLE ours", "42809", "does not mirror")
			f.Refuse("ALTER TABLE other OWNER TO heir", "0A000", `belongs to source "s"`)
			f.Connect("heir").Refuse("ALTER SOURCE s REFRESH", "42501", "")
			f.pg.SQL("CREATE TABLE later (n int)")
			f.SQL("ALTER SOURCE s OWNER TO heir; ALTER SOURCE s REFRESH TABLE t")
			f.Expect("SELECT tablename FROM pg_tables WHERE tableowner = 'heir' ORDER BY 1", "later\nother\nt")
		},
		"AddingAndRemovingTables": func(f *fixture) {
			f.mirror(twoTables, "tables = 'other'")
			f.SQL("CREATE VIEW v AS TABLE other")
			f.SQL("ALTER SOURCE s PAUSE")
			f.pg.SQL("INSERT INTO other VALUES (2); INSERT INTO t VALUES (2)")
			f.SQL("ALTER SOURCE s SET (tables = 'other, t'); ALTER SOURCE s RESUME")
			f.equal("TABLE other ORDER BY 1", "TABLE t ORDER BY 1")
			f.Refuse("ALTER SOURCE s SET (tables = 't')", "2BP01", "view v")
			f.SQL("DROP VIEW v; ALTER SOURCE s SET (tables = 't')")
			f.Refuse("TABLE other", "42P01", "")
			f.pg.Expect("SELECT tablename FROM pg_publication_tables", "t")
			f.after("INSERT INTO other VALUES (3); INSERT INTO t VALUES (3)", "TABLE t ORDER BY 1")
			f.awaitUpstream("SELECT count(*) FROM "+ourSlot, "1")
		},
		"NewColumns": func(f *fixture) {
			f.mirror(twoTables)
			f.SQL("CREATE MATERIALIZED VIEW m AS SELECT * FROM t JOIN other USING (id)")
			f.after("ALTER TABLE t ADD extra text DEFAULT 'x'; UPDATE t SET v = 2", "SELECT v FROM t")
			f.SQL("ALTER SOURCE s REFRESH TABLE t")
			f.equal("TABLE t")
			f.Restart()
			f.after("UPDATE t SET v = 3, extra = 'y'", "TABLE t")
			f.Expect("TABLE m", "1|3|{}|a")

			f.pg.SQL("ALTER TABLE t DROP name")
			f.Refuse("ALTER SOURCE s REFRESH", "2BP01", "materialized view m")
			f.SQL("DROP MATERIALIZED VIEW m; ALTER SOURCE s REFRESH; CREATE MATERIALIZED VIEW m AS SELECT extra FROM t")
			f.equal("TABLE t")
			f.Expect("TABLE m", "y")
		},
		"OpenTransaction": func(f *fixture) {
			f.pg.SQL(twoTables + "; COMMIT; BEGIN; INSERT INTO other VALUES (2)")
			creator, created := f.Connect("aurora"), make(chan error, 1)
			go func() { created <- creator.Run(f.t.Context(), f.source()) }()
			observer := testbed.Connect(f.t, f.dsn)
			// This wait does not move the clock, which would cut the probe short.
			observer.SQL("DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM " + ourSlot + ") LOOP PERFORM pg_sleep(0.005); END LOOP; END $$")
			f.awaitProblem("failed", "waiting for transactions")
			testbed.Check(f.t, <-created)
			f.after("INSERT INTO other VALUES (3); COMMIT", "TABLE other ORDER BY 1")
		},
		"TextColumns": func(f *fixture) {
			f.mirror(twoTables + "; UPDATE t SET list = '[2:3]={1,2}'")
			f.Refuse("TABLE t", "22000", "add t.list to the option text_columns")
			f.SQL("ALTER SOURCE s SET (text_columns = 't.list')")
			f.after("INSERT INTO t VALUES (2, 0, '{{1},{2}}')", "TABLE t ORDER BY 1")
		},
	}.run(t)
}

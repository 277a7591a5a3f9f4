package dump_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
)

var warning = regexp.MustCompile(`(?m)^\\warn 'WARNING: (.*)'$`)

func warningsIn(script string) string {
	var list []string
	for _, match := range warning.FindAllStringSubmatch(script, -1) {
		list = append(list, match[1])
	}
	return strings.Join(list, "\n")
}

// restoredEqual restores a server of which the dump has nothing to warn, and checks that the copy has the same dump.
func restoredEqual(t *testing.T, dsn string, args ...string) *testbed.Server {
	t.Helper()
	copied, script := restored(t, dsn, "DUMP TO STDOUT", args...)
	expectSame(t, warningsIn(script), "")
	again, err := tryDump(t, url("aurora", copied.Address), "DUMP TO STDOUT")
	testbed.Check(t, err)
	expectSame(t, again, script)
	return copied
}

func expectSameRows(copied, original *testbed.Server, queries ...string) {
	for _, sql := range queries {
		copied.Expect(sql, original.SQL(sql))
	}
}

// streamEvent gives a statement that adds a row to stream s or moves its watermark, near a time.
func streamEvent(random *rand.Rand, time int) string {
	switch random.IntN(16) {
	case 0:
		return fmt.Sprint("ADVANCE STREAM s TO ", time+random.IntN(40)-25)
	case 1:
		return fmt.Sprintf("ALTER STREAM s SET (slack = %d)", random.IntN(12))
	case 2:
		return fmt.Sprintf("INSERT INTO s VALUES (%d, 1)", time+5000) // past max_ahead
	default:
		return fmt.Sprintf("INSERT INTO s VALUES (%d, %d), (%d, %d)", time-random.IntN(30), random.IntN(1000), time, random.IntN(1000))
	}
}

func TestTheSameRowsAreLateAfterARestore(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		original, dsn := start(t)
		original.SQL(`CREATE STREAM s (t int, v int) WITH (event_time = t, slack = 4, max_ahead = 1000); INSERT INTO s VALUES (1, 1);
			CREATE STREAM odd AS SELECT t, v FROM s WHERE v % 2 = 1; CREATE STREAM mixed AS SELECT t, v FROM s UNION ALL TABLE odd`)
		var queries []string
		addViews := func(suffix, since string) {
			for _, input := range []string{"s", "odd", "mixed"} {
				name := input + suffix
				original.SQL(strings.NewReplacer("$name", name, "$input", input, "$since", since).Replace(`
					CREATE MATERIALIZED VIEW tens_$name AS SELECT window_start, sum(v) FROM $input WINDOW TUMBLE (SIZE 10) $since;
					CREATE STREAM sent_$name AS SELECT window_start, sum(v) FROM $input WINDOW SLIDE (SIZE 20, ADVANCE 10) $since;
					CREATE STREAM sums_$name AS SELECT t, sum(v) OVER (ORDER BY t) FROM $input $since`))
				queries = append(queries, "TABLE tens_"+name+" ORDER BY 1", "TABLE history.sent_"+name, "TABLE history.sums_"+name)
			}
		}
		addViews("_all", "")
		for step := range 40 {
			if original.SQL(streamEvent(random, 5*step)); step == 15 {
				addViews("_new", "SINCE NOW")
			}
		}
		copied := restoredEqual(t, dsn)
		copied.Restart()
		expectSameRows(copied, original, queries...)
		for step := 40; step < 50; step++ {
			sql := streamEvent(random, 5*step)
			original.SQL(sql)
			copied.SQL(sql)
		}
		expectSameRows(copied, original, queries...)
	}
}

func TestARowStaysLateThoughWhatMadeItSoIsErased(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM s (t int, v int) WITH (event_time = t); CREATE MATERIALIZED VIEW m AS SELECT sum(v) FROM s WINDOW TUMBLE (SIZE 10)`)
	original.SQL("INSERT INTO s VALUES (1, 1), (25, 2), (3, 100)")
	original.SQL("DELETE FROM history.s WHERE t = 25")
	restoredEqual(t, dsn).Expect("TABLE m", "1")
}

func TestRowsAtTheEndsOfTimeAreRestored(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM s (ts timestamptz, v int); CREATE MATERIALIZED VIEW m AS SELECT sum(v) FROM s WINDOW TUMBLE (SIZE '1 day')`)
	original.SQL("INSERT INTO s VALUES ('2020-01-01', 1), ('290000-01-01', 2), ('2020-01-01', 4), ('2099-01-01', 8), ('2020-01-03', 16), ('2020-01-01', 32)")
	original.SQL("CREATE STREAM low (t smallint) WITH (event_time = t, slack = 100); INSERT INTO low VALUES (-32760)")
	restoredEqual(t, dsn).Expect("TABLE m", "5")
}

func TestADumpNamesJustTheQueriesThatItCannotRestore(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM s (t int, k int) WITH (event_time = t); CREATE TABLE moving (k int, x int); CREATE TABLE still (k int, x int);
		CREATE STREAM brief (t int) WITH (event_time = t, retention = '1 hour');
		CREATE STREAM each_row AS SELECT t, x FROM s JOIN moving USING (k);
		CREATE STREAM open_window AS SELECT sum(x) FROM s JOIN moving USING (k) WINDOW TUMBLE (SIZE 10);
		CREATE STREAM still_window AS SELECT sum(x) FROM s JOIN still USING (k) WINDOW TUMBLE (SIZE 10);
		CREATE MATERIALIZED VIEW still_view AS SELECT sum(x) FROM s LOOKUP JOIN still USING (k);
		CREATE MATERIALIZED VIEW replaced AS SELECT t FROM s;
		CREATE STREAM running AS SELECT t, count(*) OVER (ORDER BY t) FROM brief; CREATE STREAM passing AS SELECT t FROM brief;
		CREATE STREAM timeless (n int); CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM timeless;
		CREATE MATERIALIZED VIEW latest AS SELECT max(_time) FROM timeless; CREATE MATERIALIZED VIEW sampled AS SELECT t FROM s TABLESAMPLE BERNOULLI (50)`)
	for _, sql := range []string{
		"INSERT INTO moving VALUES (1, 10); INSERT INTO still VALUES (1, 10)", "INSERT INTO s VALUES (1, 1); INSERT INTO brief VALUES (1)",
		"UPDATE moving SET x = 500", "INSERT INTO s VALUES (2, 1)", "CREATE OR REPLACE MATERIALIZED VIEW replaced AS SELECT -t AS t FROM s SINCE NOW",
	} {
		original.SQL(sql)
	}
	original.Clock.Advance(2 * time.Hour)
	_, script := restored(t, dsn, "DUMP TO STDOUT")
	expectSame(t, warningsIn(script), strings.Join([]string{
		`the results of derived stream "open_window" may differ after a restore, because "moving" has changed since it looked rows up there`,
		`the results of materialized view "replaced" may differ after a restore, because it has kept rows of the query that it replaced`,
		`the results of derived stream "running" may differ after a restore, because history of "brief" that it has read has expired`,
		`the results of materialized view "latest" may differ after a restore, because it reads _time, which will be that of the restore`,
		`the results of materialized view "sampled" may differ after a restore, because it draws random numbers`,
	}, "\n"))
}

func TestGeneratedColumnsKeepTheirValues(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE FUNCTION f(int) RETURNS int RETURN $1 + 1; CREATE TABLE g (a int, b int GENERATED ALWAYS AS (f(a)) STORED UNIQUE);
		CREATE STREAM s (a int, b int GENERATED ALWAYS AS (f(a)) STORED) WITH (event_time = b); GRANT INSERT ON g TO clerk`)
	original.SQL("INSERT INTO g VALUES (1), (2); INSERT INTO s VALUES (1), (2)")
	original.SQL("CREATE OR REPLACE FUNCTION f(int) RETURNS int RETURN 0 * $1")
	expectSameRows(restoredEqual(t, dsn), original, "TABLE g", "TABLE history.s")
	original.Connect("clerk").Refuse("COPY g FROM stdin WITH (keep_generated)", "42501", "superuser")
	original.Refuse("COPY g (a) FROM stdin WITH (keep_generated)", "42P10", "all the columns")
}

func TestSkippedRowsMustFitTheQuery(t *testing.T) {
	s, _ := start(t)
	s.SQL("CREATE STREAM a (n int); CREATE STREAM b (n int)")
	for _, rest := range []string{
		"'0 a') AS TABLE a", "'0 b') AS TABLE a SINCE NOW", "'-1 a') AS TABLE a SINCE NOW", "'0 a') AS TABLE a UNION ALL TABLE b SINCE NOW",
	} {
		s.Refuse("CREATE MATERIALIZED VIEW m WITH (skipped_rows = "+rest, "22023", "once for each stream")
	}
}

func TestMirrorsAreRestoredWhereTheyWereMoved(t *testing.T) {
	postgres := testbed.StartPostgres(t, "wal_level=logical")
	postgres.Connect().SQL("CREATE TABLE a (id int PRIMARY KEY, n int); CREATE TABLE b (id int PRIMARY KEY); INSERT INTO a VALUES (1, 1)")
	original, dsn := start(t)
	from := " FROM postgres WITH (dsn = '" + testbed.DSN(postgres.Address) + "'"
	original.SQL("CREATE SCHEMA y; CREATE TABLE older (n int)")
	original.SQL("CREATE SOURCE whole" + from + ", text_columns = 'a.n')")
	original.SQL("CREATE SOURCE part" + from + ", tables = 'a AS c', into_schema = 'gone')")
	original.Await("SELECT count(*) FROM a, gone.c", "1")
	original.SQL(`ALTER TABLE a SET SCHEMA y; ALTER TABLE older RENAME TO a; ALTER TABLE b RENAME TO renamed;
		ALTER TABLE gone.c SET SCHEMA y; DROP SCHEMA gone; CREATE UNIQUE INDEX ON y.c (n); ALTER TABLE y.c RENAME n TO m`)
	expectSameRows(restoredEqual(t, dsn, "-vstart_mirrors=on"), original, "TABLE y.a", "SELECT m FROM y.c", "SHOW CREATE SOURCE whole", "SHOW CREATE SOURCE part",
		"SELECT conname, conrelid::regclass FROM pg_constraint ORDER BY 1", "SELECT nspname FROM pg_namespace ORDER BY 1")
}

func TestARestoredSinkSendsTheSameColumns(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM s (v int); CREATE STREAM narrow (x int); CREATE STREAM wide (x int, y int DEFAULT 0); CREATE STREAM turned (x int, y int);
		CREATE SINK a FROM s INTO STREAM narrow; CREATE SINK b FROM s INTO STREAM wide`)
	original.SQL("ALTER STREAM s ADD w int DEFAULT 4; CREATE SINK c FROM s (w, v) INTO STREAM turned; ALTER STREAM s RENAME v TO u")
	original.Refuse("CREATE SINK d FROM s (u, u) INTO STREAM wide", "42701", "more than once")
	original.Refuse("CREATE SINK d FROM s (v) INTO STREAM wide", "42703", "does not exist")
	copied := restoredEqual(t, dsn)
	copied.SQL("INSERT INTO s VALUES (1)")
	copied.Await("SELECT * FROM history.narrow, history.wide, history.turned", "1|1|0|4|1")
}

func TestRowsThatNoLongerSuitAConstraintDoNotStopARestore(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE TABLE t (a int); CREATE MATERIALIZED VIEW m AS TABLE t; CREATE UNIQUE INDEX ON m (a); CREATE INDEX ON m ((1 / a));
		CREATE MATERIALIZED VIEW failing AS SELECT 1 / a AS b FROM t; CREATE INDEX ON failing (b)`)
	original.SQL("INSERT INTO t VALUES (1), (1), (0)")
	copied := restoredEqual(t, dsn)
	copied.Refuse("TABLE m", "23505", "m_a_idx")
	copied.Refuse("TABLE failing", "22012", "division by zero")
	copied.SQL("DELETE FROM t; INSERT INTO t VALUES (1), (2)")
	copied.Expect("SELECT a FROM m WHERE a = 2", "2")
	copied.Refuse("CREATE UNIQUE INDEX ON t (a) WITH (unchecked)", "22023", "unrecognized")

	original.SQL(`CREATE FUNCTION f(int) RETURNS bool RETURN true; CREATE TABLE c (at timestamptz CONSTRAINT fresh CHECK (at >= now()),
		n int CONSTRAINT fit CHECK (f(n)) CONSTRAINT plain CHECK (n > 0)); INSERT INTO c VALUES (now(), 1)`)
	original.SQL("CREATE OR REPLACE FUNCTION f(int) RETURNS bool RETURN false")
	script, err := tryDump(t, dsn, "DUMP TO STDOUT")
	testbed.Check(t, err)
	later := testbed.Start(t)
	later.Clock.Advance(time.Hour)
	psql(t, url("aurora", later.Address), script)
	later.Expect("SELECT conname, convalidated FROM pg_constraint ORDER BY 1", "fit|f\nfresh|f\nplain|t")
}

func TestWhatRolesCouldNoLongerDoIsRestored(t *testing.T) {
	original, dsn := start(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	original.SQL(`CREATE ROLE bob IN ROLE aurora_connect; CREATE ROLE eve; CREATE SCHEMA s; CREATE STREAM s.t (a int);
		GRANT ALL ON SCHEMA s TO bob, eve; GRANT SELECT ON s.t TO bob, eve WITH GRANT OPTION`)
	original.SQL(`SET ROLE eve; GRANT SELECT ON s.t TO clerk; SET ROLE bob; GRANT SELECT ON s.t TO clerk;
		CREATE MATERIALIZED VIEW s.m AS SELECT count(*) FROM s.t; CREATE SINK s.out FROM s.t INTO webhook WITH (url = '` + receiver.URL + `'); RESET ROLE`)
	original.SQL("ALTER SINK s.out PAUSE; REVOKE USAGE ON SCHEMA s FROM bob, eve; REVOKE aurora_connect FROM bob; ALTER ROLE eve SUPERUSER")
	expectSameRows(restoredEqual(t, dsn), original, "SELECT relname, relowner::regrole, relacl FROM pg_class WHERE oid >= 16384 ORDER BY 1",
		"SELECT nspacl FROM pg_namespace WHERE nspname = 's'", "SELECT rolname FROM pg_roles WHERE rolsuper ORDER BY 1")
}

func TestARestoredQuerySeesNoRowThatAViewHides(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM events (tenant text, secret text); CREATE TABLE members (tenant text); INSERT INTO members VALUES ('mine');
		CREATE VIEW own AS SELECT secret FROM events JOIN members USING (tenant); GRANT SELECT ON own TO clerk; GRANT CREATE ON SCHEMA public TO clerk`)
	original.Connect("clerk").SQL("CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM own WHERE secret::int > 0")
	original.SQL("INSERT INTO events VALUES ('other', 'hidden'), ('mine', '7')")
	restoredEqual(t, dsn).Connect("clerk").Expect("TABLE m", "1")
	copied, copiedDSN := start(t)
	psql(t, copiedDSN, pgDump(t, dsn))
	copied.Connect("clerk").Expect("TABLE m", "1")
}

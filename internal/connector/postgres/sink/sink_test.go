package sink_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
)

func TestSink(t *testing.T) {
	cluster := testbed.StartPostgres(t)
	for name, test := range map[string]func(*ends){
		"view":                 aViewIsKeptEqual,
		"null keys":            nullKeysOfAnExistingTable,
		"respelled key":        aKeyThatIsWrittenAnewIsUpdated,
		"coarse key":           aKeyThatMergesRowsIsRefused,
		"diffs":                withoutAKeyChangesAreAppended,
		"last row":             theLastRowOfAKeyWins,
		"types":                everyTypeRoundTrips,
		"names":                namesStayText,
		"existing table":       anExistingTableIsFilledByName,
		"refused row":          aRefusedRowStopsTheSink,
		"large commit":         aLargeCommitArrivesWhole,
		"probe":                theProbeGivesTheStatementThatMends,
		"options":              badOptionsAreRefused,
		"restored target":      aRestoredTargetIsFilledAgain,
		"lost position":        aLostPositionDoublesNoRow,
		"abandoned session":    anAbandonedSessionIsEnded,
		"position moved ahead": aPositionThatHasMovedWritesNothing,
	} {
		t.Run(name, func(t *testing.T) { test(newEnds(t, cluster, testbed.Start(t))) })
	}
}

const keyKinds = "SELECT contype FROM pg_constraint WHERE conrelid = 'v'::regclass"

func aViewIsKeptEqual(e *ends) {
	const contents = "TABLE v ORDER BY 1, 2"
	e.SQL(`CREATE TABLE t (a int, b text, n int); INSERT INTO t VALUES (1, 'x', 1), (1, 'x', 2), (2, 'y', 3);
		CREATE MATERIALIZED VIEW v AS SELECT a, b, sum(n) FROM t GROUP BY a, b;` + e.sink("v", "table = 'v', key = 'b, a'"))
	e.agree(contents)
	e.pg.Expect(keyKinds, "p")
	for _, change := range []string{
		"DELETE FROM t WHERE a = 2; UPDATE t SET n = n * 10",
		"INSERT INTO t VALUES (NULL, 'x', 4), (1, NULL, 5), (NULL, NULL, 6)",
		"UPDATE t SET n = n + 1",
		"DELETE FROM t WHERE a IS NULL",
	} {
		e.SQL(change)
		e.agree(contents)
	}
	e.pg.Expect(keyKinds, "u")
	e.SQL("DROP SINK v_out")
	e.arrives("TABLE aurora_sinks", "")
	e.agree(contents)
}

func nullKeysOfAnExistingTable(e *ends) {
	e.pg.SQL("CREATE TABLE t (k int UNIQUE, n int, note text DEFAULT 'new'); INSERT INTO t VALUES (NULL, 0, 'old'), (9, 9, 'other')")
	e.SQL("CREATE TABLE t (k int, n int); INSERT INTO t VALUES (NULL, 1), (1, 1);" + e.sink("t", "table = 't', key = 'k'"))
	if !strings.Contains(fmt.Sprint(e.Notices), "already has rows") {
		e.t.Errorf("the notices are %q", e.Notices)
	}
	e.arrives("TABLE t ORDER BY 1", "1|1|new\n9|9|other\nNULL|1|old")
	e.SQL("DELETE FROM t")
	e.arrives("TABLE t", "9|9|other")
}

func aKeyThatIsWrittenAnewIsUpdated(e *ends) {
	e.SQL("CREATE TABLE t (id numeric, span interval, v int); INSERT INTO t VALUES (1.0, '1 day', 1), (2.0, NULL, 1);" + e.sink("t", "table = 't', key = 'id, span'"))
	for _, change := range []string{"v = 1", "id = id * 1.00, v = 2", "span = span - '1 day' + '24 hours'"} {
		e.SQL("UPDATE t SET " + change)
		e.agree("TABLE t ORDER BY 1")
	}
}

func aKeyThatMergesRowsIsRefused(e *ends) {
	e.pg.SQL(`CREATE EXTENSION citext; CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE DOMAIN cents AS numeric(9,2); CREATE TYPE mood AS ENUM ('ok')`)
	create := func(ours, theirs string) string {
		e.pg.SQL("DROP TABLE IF EXISTS t; CREATE TABLE t (k " + theirs + " PRIMARY KEY)")
		return "CREATE TABLE t (k " + ours + ");" + e.sink("t", "table = 't', key = 'k'")
	}
	for _, pair := range [][2]string{{"text", "citext"}, {"text", "char(3)"}, {"text", "int"}, {"numeric", "cents"}, {"numeric", "text"}, {"float8", "real"},
		{"bigint", "float8"}, {"timestamp", "date"}, {"timestamptz", "timestamptz(0)"}, {"timestamptz", "timestamp"}, {"text[]", "citext[]"}} {
		e.Refuse(create(pair[0], pair[1]), "42804", "does not tell values apart")
	}
	e.Refuse(create("text", "text COLLATE blind"), "42804", "collation blind")
	indexed := create("text", "text")
	e.pg.SQL("CREATE UNIQUE INDEX ON t (k COLLATE blind)")
	e.Refuse(indexed, "42804", "collation blind")
	for _, pair := range [][2]string{{"text", "mood"}, {"text", `varchar(9) COLLATE "C"`}, {"bigint", "int"}, {"int", "cents"}, {"uuid", "text"}, {"timestamp(3)", "timestamp"}} {
		e.SQL("BEGIN;" + create(pair[0], pair[1]) + "ROLLBACK")
	}
}

func withoutAKeyChangesAreAppended(e *ends) {
	e.SQL("CREATE TABLE t (n int); INSERT INTO t VALUES (1);" + e.sink("t", "table = 't'"))
	e.SQL("UPDATE t SET n = 2")
	e.arrives("SELECT n, _diff, dense_rank() OVER (ORDER BY _position) FROM t ORDER BY 3, 2", "1|1|1\n1|-1|2\n2|1|2")
}

func theLastRowOfAKeyWins(e *ends) {
	e.SQL("CREATE STREAM s (k numeric, v text); INSERT INTO s VALUES (1.0, 'a'), (2, 'b'), (1.00, 'c')")
	e.SQL("INSERT INTO s VALUES (2, 'd')")
	e.SQL(e.sink("s", "table = 's', key = 'k'"))
	e.arrives("SELECT k::int, v FROM s ORDER BY 1", "1|c\n2|d")
}

func everyTypeRoundTrips(e *ends) {
	values := [][2]string{
		{"boolean", "t"}, {"smallint", "-32768"}, {"bigint", "-9223372036854775808"}, {"real", "1.1e-38"}, {"float8", "0.30000000000000004"},
		{"float8", "-0"}, {"float8", "NaN"}, {"numeric", "-12345678901234567890.1230"}, {"numeric(5,2)", "NaN"},
		{"text", "tab\t line\r\n \\N \\. \"é\" {,}"}, {"text", ""}, {"text", "NULL"}, {"varchar(3)", "a "}, {"char(3)", "a"}, {"bpchar", "abc "},
		{"date", "0044-03-15 BC"}, {"date", "infinity"}, {"timestamp", "2030-01-01 12:00:00.000001"}, {"timestamptz(3)", "1800-01-01 00:00+00"},
		{"timestamptz", "-infinity"}, {"interval", "-1 year 2 days -00:00:00.5"}, {"interval day to second(1)", "1 day 0.1 seconds"}, {"time", "24:00"},
		{"bytea", `\x00ff5c`}, {"uuid", "00000000-0000-4000-8000-00000000000a"}, {"json", `{"a": 1,  "a": "\n"}`}, {"jsonb", `"text"`}, {"jsonb", "null"},
		{"jsonpath", "$.a[*] ? (@ > 1)"}, {"oid", "4294967295"}, {"name", "n"}, {`"char"`, "c"},
		{"text[]", `{"a,b",NULL,"NULL","\\"}`}, {"int[]", "{}"}, {"bpchar[]", "{ab}"}, {"bytea[]", `{"\\x00"}`}, {"timestamptz[]", "{2030-01-01}"},
	}
	var columns, literals string
	for i, v := range values {
		columns, literals = columns+fmt.Sprintf(", c%d %s", i, v[0]), literals+", '"+v[1]+"'"
	}
	e.SQL("SET TimeZone = 'Asia/Kolkata'; SET IntervalStyle = iso_8601; SET extra_float_digits = 0")
	for table, key := range map[string]string{"copied": "", "upserted": ", key = 'id'"} {
		e.SQL(fmt.Sprintf("CREATE TABLE %s (id int%s); INSERT INTO %[1]s VALUES (1%[3]s); INSERT INTO %[1]s VALUES (2);", table, columns, literals) +
			e.sink(table, "table = '"+table+"'"+key))
	}
	e.SQL("RESET ALL")
	e.arrives("SELECT count(*) FROM copied", "2")
	e.pg.SQL("ALTER TABLE copied DROP _diff, DROP _position")
	for _, table := range []string{"copied", "upserted"} {
		e.agree("TABLE " + table + " ORDER BY id")
		e.agree("SELECT atttypid, atttypmod FROM pg_attribute WHERE attrelid = '" + table + "'::regclass AND attname ~ '^c[0-9]' ORDER BY attnum")
	}
}

func namesStayText(e *ends) {
	const table = `"A.b"."x""; %s '' \"`
	e.pg.SQL(`CREATE SCHEMA "A.b"`)
	e.SQL(`CREATE TABLE t ("it's %d" int, "select" text, stored int, given int, c0 int); INSERT INTO t VALUES (1, ''');--'), (NULL, '$1');` +
		e.sink("t", `table = '`+table+`', key = '"it''s %d"'`))
	contents := `SELECT "select" FROM ` + strings.ReplaceAll(table, "''", "'") + " ORDER BY 1"
	e.arrives(contents, "$1\n');--")
	e.SQL("TRUNCATE t")
	e.arrives(contents, "")
	e.pg.Expect(`SELECT sink FROM "A.b".aurora_sinks`, "t_out")
}

func anExistingTableIsFilledByName(e *ends) {
	e.pg.SQL(`CREATE SCHEMA first; CREATE DOMAIN short AS varchar(3); CREATE TYPE mood AS ENUM ('glad', 'sad');
		CREATE TABLE t (serial int GENERATED ALWAYS AS IDENTITY, code short, m mood, k numeric(3,1) PRIMARY KEY) PARTITION BY HASH (k);
		CREATE TABLE part PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)`)
	e.dsn += " options=-csearch_path=first,public"
	e.SQL("CREATE TABLE t (k numeric(5,1), m text, code text); INSERT INTO t VALUES (1.26, 'glad', 'abc');" + e.sink("t", "table = 'T', key = 'k'"))
	e.arrives("TABLE t", "1|abc|glad|1.3")
	e.SQL("DELETE FROM t")
	e.arrives("TABLE t", "")
	e.SQL("INSERT INTO t VALUES (2, 'sad', 'abcd')")
	e.stops("value too long")
}

func aRefusedRowStopsTheSink(e *ends) {
	e.pg.SQL("CREATE TABLE s (n int CONSTRAINT lucky CHECK (n <> 13))")
	e.SQL("CREATE STREAM s (n int);" + e.sink("s", "table = 's'"))
	e.SQL("ALTER SINK s_out PAUSE")
	for _, rows := range []string{"(1)", "(2)", "(3), (13)", "(4)"} {
		e.SQL("INSERT INTO s VALUES " + rows)
	}
	e.SQL("ALTER SINK s_out RESUME")
	e.arrives("TABLE s", "1\n2")
	e.stops(`"lucky"`)
	e.pg.SQL("ALTER TABLE s DROP CONSTRAINT lucky")
	e.arrives("TABLE s", "1\n2\n3\n13\n4")
	e.Await("SELECT state, rows FROM aurora.connectors", "running|5")
}

func aLargeCommitArrivesWhole(e *ends) {
	e.SQL("CREATE STREAM s (n int, pad text);" + e.sink("s", "table = 's'") + strings.Replace(e.sink("s", "table = 'keyed', key = 'n'"), "s_out", "keyed", 1))
	e.SQL("ALTER SINK s_out PAUSE; ALTER SINK keyed PAUSE")
	e.SQL("INSERT INTO s SELECT i % 5000, i || repeat('x', 1000) FROM generate_series(1, 8000) i")
	for n := range 20 {
		e.SQL(fmt.Sprintf("INSERT INTO s VALUES (%d, '0')", n))
	}
	e.SQL("ALTER SINK s_out RESUME; ALTER SINK keyed RESUME")
	// Several statements and many commits have shared one transaction.
	e.arrives("SELECT count(*), count(DISTINCT xmin::text), count(DISTINCT cmin::text) > 1 FROM s", "8020|1|t")
	e.arrives("SELECT count(*), count(DISTINCT xmin::text), max(rtrim(pad, 'x')::int), count(*) FILTER (WHERE pad = '0') FROM keyed", "5000|1|8000|20")
}

func theProbeGivesTheStatementThatMends(e *ends) {
	e.pg.SQL("CREATE USER writer; CREATE SCHEMA app; CREATE UNLOGGED TABLE app.t (k int, v text GENERATED ALWAYS AS ('') STORED, extra int NOT NULL)")
	e.dsn += " user=writer"
	e.SQL("CREATE TABLE t (k int PRIMARY KEY, v text, w varchar(5)); INSERT INTO t VALUES (1, 'a', 'b')")
	create := e.sink("t", "table = 'app.t', key = 'k'")
	e.Refuse(e.sink("t", "table = 'none.t'"), "3F000", "CREATE SCHEMA")
	for _, step := range [][2]string{
		{"42501", "USAGE"}, {"42501", "CREATE"}, {"42809", "unlogged"}, {"428C9", `"v"`}, {"42703", "ADD COLUMN w character varying(5)"},
		{"23502", `"extra"`}, {"42501", "INSERT, SELECT, UPDATE, DELETE"}, {"42P10", "(k)"},
	} {
		_, mend, _ := strings.Cut(e.Refuse(create, step[0], step[1]).Hint, "un there: ")
		e.pg.SQL(mend)
	}
	e.pg.Expect("SELECT to_regclass('app.aurora_sinks')", "NULL")
	e.SQL(create)
	e.arrives("SELECT k, v, w FROM app.t", "1|a|b")
}

func badOptionsAreRefused(e *ends) {
	e.pg.SQL("CREATE VIEW v AS SELECT 1 AS n")
	e.SQL("CREATE STREAM s (n int)")
	e.Refuse(e.sink("s", "table = 'a b'"), "22023", "name of a table")
	e.Refuse(e.sink("s", "table = 'a.b.c'"), "22023", "name of a table")
	e.Refuse(e.sink("s", "table = 'aurora_sinks'"), "22023", "positions")
	e.Refuse(e.sink("s", "table = 'v'"), "42809", "not a table")
	e.proxy.SetDown(true)
	e.Refuse(e.sink("s", "table = 's'"), "08001", "could not connect")
}

func aRestoredTargetIsFilledAgain(e *ends) {
	e.SQL("CREATE STREAM s (n int); INSERT INTO s VALUES (1);" + e.sink("s", "table = 's'"))
	e.arrives("TABLE s", "1")
	mark := e.pg.SQL("SELECT mark FROM aurora_sinks")
	e.SQL("INSERT INTO s VALUES (2)")
	e.arrives("TABLE s", "1\n2")
	e.pg.SQL("DELETE FROM s WHERE n = 2; UPDATE aurora_sinks SET mark = '" + mark + "'")
	e.arrives("TABLE s", "1\n2")
	e.pg.SQL("DROP TABLE s, aurora_sinks")
	e.arrives("TABLE s", "1\n2")

	e.SQL("ALTER STREAM s SET (retention = '1 minute')")
	e.Clock.Advance(2 * time.Minute)
	e.Await("CHECKPOINT; SELECT rows FROM aurora.streams", "0")
	e.pg.SQL("DELETE FROM s WHERE n = 2; UPDATE aurora_sinks SET mark = '" + mark + "'")
	e.stops("have expired")
}

func aLostPositionDoublesNoRow(e *ends) {
	e.SQL("CREATE STREAM s (n int); INSERT INTO s VALUES (1);" + e.sink("s", "table = 's'"))
	e.Await("SELECT rows FROM aurora.connectors", "1")
	e.pg.SQL("DELETE FROM aurora_sinks")
	e.SQL("INSERT INTO s VALUES (2)")
	e.stops("has lost the sink")
	e.pg.Expect("TABLE s", "1")
	e.pg.SQL("TRUNCATE s")
	e.arrives("TABLE s", "1\n2")

	e.pg.SQL("DROP TABLE s")
	e.SQL("INSERT INTO s VALUES (3)")
	e.stops("no longer exists")
	e.pg.SQL("CREATE TABLE s (n int)")
	e.arrives("TABLE s", "3")
}

func anAbandonedSessionIsEnded(e *ends) {
	e.SQL("CREATE STREAM s (n int);" + e.sink("s", "table = 's'"))
	e.SQL("ALTER SINK s_out PAUSE; INSERT INTO s VALUES (1)")
	abandoned := testbed.Connect(e.t, e.direct)
	abandoned.SQL("BEGIN; SELECT pg_advisory_xact_lock(('x' || identity)::bit(64)::bigint) FROM aurora_sinks; INSERT INTO s VALUES (1)")
	e.SQL("ALTER SINK s_out RESUME")
	e.arrives("TABLE s", "1")
	if _, err := abandoned.Try("COMMIT"); err == nil {
		e.t.Error("the abandoned session has committed")
	}
}

func aPositionThatHasMovedWritesNothing(e *ends) {
	e.SQL("CREATE STREAM s (n int);" + e.sink("s", "table = 's'"))
	e.pg.SQL("UPDATE aurora_sinks SET mark = '999999-0-0'")
	e.SQL("INSERT INTO s VALUES (1)")
	e.stops("has never had")
	e.pg.Expect("TABLE s", "")
}

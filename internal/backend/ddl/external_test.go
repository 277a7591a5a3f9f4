package ddl_test

import (
	"strings"
	"testing"
	"time"

	"aurora-sql/internal/base/sqlerr"
)

func TestConnectorsAreRefusedWithACauseAndAPosition(t *testing.T) {
	f := startFake(t)
	f.SQL("CREATE VIEW plain AS TABLE t; CREATE STREAM d AS TABLE s; CREATE SINK k FROM t INTO fake WITH (url = 'x://a', key = 'k')")
	f.SQL("CREATE SOURCE src INTO s FROM fake WITH (url = 'x://a')")
	const sink = "CREATE SINK n FROM s INTO fake WITH "
	f.expectProbes(t, 0, func() {
		for _, c := range [][3]string{
			{"CREATE SINK n FROM s INTO ^copies", "0A000", "The kinds of sink are: stream, fake."},
			{"CREATE SOURCE n INTO s FROM ^stream", "0A000", "The kinds of source are: generator, fake, copies."},
			{"CREATE SOURCE n FROM ^fake WITH (url = 'x://a')", "42601", "needs INTO"},
			{"CREATE SOURCE n INTO ^t FROM copies WITH (url = 'x://a')", "42601", "cannot have INTO"},
			{"CREATE SOURCE n FROM copies WITH (url = 'x://a') AS ^SELECT 1", "42601", "cannot have AS SELECT"},
			{"CREATE SOURCE n INTO ^m FROM fake WITH (url = 'x://a')", "42809", "A source writes to a table, or to a stream"},
			{"CREATE SOURCE n INTO ^d FROM fake WITH (url = 'x://a')", "42809", "cannot write"},
			{"CREATE SOURCE n INTO s FROM fake WITH (url = 'x://a') AS SELECT ^nothing", "42703", "nothing"},
			{"CREATE SINK n FROM ^plain INTO fake WITH (url = 'x://a')", "42809", "CREATE MATERIALIZED VIEW"},
			{"CREATE SINK n FROM ^gone INTO fake WITH (url = 'x://a')", "42P01", `relation "gone" does not exist`},
			{sink + "(url = 'x://a') SINCE ^BEGINNING", "42601", "SINCE NOW"},
			{sink + "(batch = 1)", "22023", `needs the option "url"`},
			{sink + "(url = 'x://a', ^bach = 1)", "22023", "are: url, password, table, batch"},
			{sink + "(url = 'x://a', ^url = 'x://b')", "22023", "more than once"},
			{sink + "(url = 'x://a', ^batch = -1)", "22023", "between 1 and 100"},
			{sink + "(url = 'x://a', ^batch = 1.5)", "22023", "a whole number"},
			{sink + "(url = 'x://a', ^batch)", "42601", "needs a value"},
			{sink + "(url = 'x://a', table = ^NULL::text)", "22023", "cannot be null"},
			{sink + "(url = 'x://a', ^password = Sesame)", "22023", "string constant or SECRET name"},
			{sink + "(url = 'x://a', password = SECRET ^gone)", "42704", `secret "gone" does not exist`},
			{sink + "(batch = 1, ^url = 'a')", "22023", "must be a URL"},
			{sink + "(url = 'x://a', ^key = 'z')", "42703", `"z"`},
			{"ALTER SINK k SET (^table = 'other')", "42P17", `cannot change option "table" of sink "k"`},
			{"ALTER SINK k RESET (^key)", "42P17", `cannot change option "key"`},
			{"ALTER SINK k RESET (^url)", "22023", "is required"},
			{"ALTER SINK k SET (batch = 1), RESET (^batch)", "22023", "more than once"},
			{"CREATE OR REPLACE SINK k FROM ^m INTO fake WITH (url = 'x://a', key = 'k')", "42P17", "cannot change"},
			{"CREATE OR REPLACE SINK k FROM t INTO fake WITH (url = 'x://a')", "42P17", `cannot change option "key"`},
			{"CREATE OR REPLACE SINK k FROM t INTO fake WITH (url = 'x://a', key = 'k') SINCE NOW", "42P17", "SINCE NOW"},
			{"CREATE OR REPLACE SOURCE src INTO ^t FROM fake WITH (url = 'x://a')", "42P17", "the target"},
			{"CREATE OR REPLACE SOURCE src INTO s FROM ^generator WITH (rate = 1) AS SELECT 'a'", "42P17", "the kind"},
			{"TABLE ^k", "42809", "is a sink"},
		} {
			refuseAt(t, f.Conn, c[0], c[1], c[2])
		}
	})
}

func TestShowCreateMakesTheSameConnector(t *testing.T) {
	f := startFake(t)
	f.SQL("CREATE SECRET \"a b\" AS 'sesame'")
	for given, shown := range map[string]string{
		"SINK k FROM m INTO fake SINCE NOW WITH (key = k, table = 'it''s', verify, wait = INTERVAL '1 minute', batch = 2 * 3, url = 'x://a')": "" +
			"SINK k FROM m INTO fake WITH (url = 'x://a', table = 'it''s', batch = '6', wait = '00:01:00', verify = 'true', key = 'k') SINCE NOW",
		`SOURCE k INTO t FROM fake WITH (url = 'x://a', password = SECRET "a b") AS SELECT topic, 1`: "",
		"SOURCE k FROM copies WITH (url = 'x://a')":                                                  "",
	} {
		if shown == "" {
			shown = given
		}
		kind, _, _ := strings.Cut(given, " ")
		f.SQL("CREATE " + given)
		f.Restart()
		f.Expect("SHOW CREATE "+kind+" k", "k|CREATE "+shown)
		f.expectProbes(t, 0, func() { f.SQL("CREATE OR REPLACE " + shown) })
		f.SQL("DROP " + kind + " k CASCADE")
	}
}

func TestAStatementProbesOnce(t *testing.T) {
	f := startFake(t)
	other := f.Connect("aurora")
	f.expectProbes(t, 1, func() {
		f.SQL("BEGIN; CREATE SINK k FROM s INTO fake WITH (url = 'x://notice')")
		other.SQL("CREATE TABLE meanwhile (a int)")
		f.SQL("SAVEPOINT a; CREATE TABLE undone (a int); ROLLBACK TO a; COMMIT")
	})
	if got := strings.Join(f.Notices, "\n"); got != "it is an old version" {
		t.Errorf("the notices are %q", got)
	}
	identity := f.lastRun().Identity
	f.expectProbes(t, 0, func() {
		f.SQL("ALTER SINK k PAUSE; ALTER SINK k RESUME; ALTER SINK k SET (url = 'x://notice'); ALTER SINK k RESET (batch)")
		f.SQL("COMMENT ON SINK k IS 'c'; CREATE SINK IF NOT EXISTS k FROM s INTO fake WITH (url = 'x://down')")
	})
	f.expectProbes(t, 1, func() { f.SQL("ALTER SINK k SET (batch = 5, table = 'main')") })
	f.expectProbes(t, 1, func() { f.SQL("CREATE OR REPLACE SINK k FROM s INTO fake WITH (url = 'x://b', verify = on)") })
	if spec := f.lastRun(); spec.Identity != identity || len(identity) != 16 || spec.Options.Int("batch") != 10 || !spec.Options.Bool("verify") {
		t.Errorf("%s was replaced by %+v", identity, spec)
	}
	f.SQL("DROP SINK k; CREATE SINK k FROM s INTO fake WITH (url = 'x://a')")
	if f.lastRun().Identity == identity {
		t.Error("a new sink has the identity of the one that was dropped")
	}

	// A statement that had no cause to probe cannot begin to under the lock.
	f.expectProbes(t, 0, func() {
		f.SQL("BEGIN; CREATE TABLE more (a int); CREATE SINK IF NOT EXISTS k FROM s INTO fake WITH (url = 'x://b')")
		other.SQL("DROP SINK k")
		f.Refuse("COMMIT", "40001", "concurrent change")
	})
}

func TestAFailedProbeFailsItsStatement(t *testing.T) {
	f := startFake(t)
	f.Refuse("CREATE SINK k FROM s INTO fake WITH (url = 'x://down')", "08001", "could not connect to fake: connection refused")
	f.Refuse("CREATE SINK k FROM s INTO fake WITH (url = 'x://panic')", "XX000", "a bug in a library")
	f.SQL("CREATE SINK k FROM s INTO fake WITH (url = 'x://a')")
	f.Refuse("ALTER SINK k SET (url = 'x://down')", "08001", "connection refused")
	f.Expect("SHOW CREATE SINK k", "k|CREATE SINK k FROM s INTO fake WITH (url = 'x://a')")
}

func TestAProbeThatHangsHoldsUpNoOtherDDL(t *testing.T) {
	f := startFake(t)
	waiter := f.Connect("aurora")
	pid := waiter.SQL("SELECT pg_backend_pid()")
	f.SQL("CREATE SINK k FROM s INTO fake WITH (url = 'x://a')")
	bySQL := func() string {
		_, err := waiter.Try("CREATE SINK n FROM s INTO fake WITH (url = 'x://hang')")
		return sqlerr.From(err).Message
	}
	byEditor := func() string { return f.request(t, "PATCH", "/connectors/k", `{"options": {"url": "x://hang"}}`) }
	timeOut := func() { f.Clock.Advance(10 * time.Second) }
	for _, c := range []struct {
		statement func() string
		end       func()
		want      string
	}{
		{bySQL, timeOut, "no answer from fake within 10s"},
		{byEditor, timeOut, "no answer from fake within 10s"},
		{bySQL, func() { f.SQL("SELECT pg_cancel_backend(" + pid + ")") }, "57014"},
	} {
		failure := make(chan string)
		go func() { failure <- c.statement() }()
		<-f.hung
		f.SQL("CREATE TABLE meanwhile (a int)")
		f.SQL("DROP TABLE meanwhile")
		c.end()
		if got := <-failure; !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestConnectorsNeedPrivileges(t *testing.T) {
	f := startFake(t)
	ann, bob := f.user("ann", "aurora_connect"), f.user("bob", "pg_read_server_files")
	f.expectProbes(t, 0, func() {
		bob.Refuse("CREATE SINK k FROM s INTO fake WITH (url = 'x://a')", "42501", "role aurora_connect")
		bob.Refuse("CREATE SINK k FROM s INTO fake WITH (url = 'file:///a')", "42501", "role pg_write_server_files")
		ann.Refuse("CREATE SOURCE k INTO s FROM fake WITH (url = 'file:///a')", "42501", "role pg_read_server_files")
		f.SQL("REVOKE SELECT ON m FROM ann; REVOKE DELETE ON t FROM ann")
		ann.Refuse("CREATE SINK k FROM m INTO fake WITH (url = 'x://a')", "42501", "permission denied for materialized view m")
		ann.Refuse("CREATE SOURCE k INTO t FROM fake WITH (url = 'x://a', envelope = 'upsert')", "42501", "permission denied for table t")
	})
	bob.SQL("CREATE SOURCE local INTO s FROM fake WITH (url = 'file:///a')")
	bob.Refuse("ALTER SOURCE local SET (url = 'x://a')", "42501", "role aurora_connect")
	ann.SQL("CREATE SINK k FROM s INTO fake WITH (url = 'x://a')")
	f.Refuse("ALTER SINK k OWNER TO bob", "42501", `role "bob" could not run sink "k"`)

	const state = "SELECT state, last_error LIKE 'permission denied to connect%' FROM aurora.connectors WHERE name = 'k'"
	f.SQL("REVOKE aurora_connect FROM ann")
	f.Await(state, "failed|t")
	ann.SQL("ALTER SINK k PAUSE; ALTER SINK k RESUME")
	f.SQL("GRANT aurora_connect TO ann")
	f.Await(state, "running|t")

	f.Refuse("ALTER ROLE aurora_connect LOGIN", "42939", "reserved")
	f.Refuse("ALTER ROLE aurora_connect RENAME TO other", "42939", "reserved")
	f.Refuse("DROP ROLE aurora_connect", "2BP01", "required by the database system")
}

func TestMirroredTablesFollowTheirSource(t *testing.T) {
	f := startFake(t)
	f.user("ann", "aurora_connect")
	f.Refuse("CREATE SOURCE up FROM copies WITH (url = 'x://a', table = 't')", "42P07", `"t" already exists`)
	f.SQL("CREATE SOURCE up FROM copies WITH (url = 'x://a'); ALTER SOURCE up SET (batch = 1); ALTER SOURCE up OWNER TO ann")
	f.Expect("SELECT tableowner FROM pg_tables WHERE tablename = 'main'", "ann")
	f.SQL("DROP SOURCE up CASCADE")
	f.Refuse("TABLE main", "42P01", "does not exist")
}

func TestARelationCannotBeChangedUnderItsConnector(t *testing.T) {
	f := startFake(t)
	f.SQL("CREATE SINK k FROM m INTO fake WITH (url = 'x://a', key = 'k')")
	f.Refuse("DROP MATERIALIZED VIEW m", "2BP01", "sink k")
	f.Refuse("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT sum(v) FROM t", "42703", `because of sink "k"`)
	f.SQL("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT k, sum(v), count(*) FROM t GROUP BY k")
	f.SQL("CREATE SOURCE by_name INTO s FROM fake WITH (url = 'x://a')")
	f.Refuse("ALTER STREAM s ADD COLUMN b bytea", "0A000", `because of source "by_name"`)
	f.SQL("CREATE SOURCE src INTO s FROM fake WITH (url = 'x://a') AS SELECT topic, 1")
	f.Refuse("ALTER STREAM s ADD COLUMN w int NOT NULL", "23502", `because of source "src"`)
}

func TestConnectorsAreMonitored(t *testing.T) {
	f := startFake(t)
	f.SQL("CREATE SINK good FROM s INTO fake WITH (url = 'x://a'); CREATE SOURCE bad INTO s FROM fake WITH (url = 'x://echo-outage')")
	f.Expect("SELECT name, kind, state, bytes, failures FROM aurora.connectors", "good|fake sink|running|7|0\nbad|fake source|failed|0|1")
	metrics := f.request(t, "GET", "/metrics", "")
	for _, line := range []string{`aurora_connector_bytes_total{connector="good"} 7`, `aurora_connector_failures_total{connector="bad"} 1`} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	const isHidden = "SELECT last_error = '<insufficient privilege>' FROM aurora.connectors WHERE name = 'bad'"
	ann := f.user("ann")
	ann.Expect(isHidden, "t")
	f.SQL("GRANT SELECT ON SOURCE bad TO ann")
	ann.Expect(isHidden, "f")
	f.SQL("REVOKE SELECT ON s FROM ann")
	ann.Expect(isHidden, "t")
}

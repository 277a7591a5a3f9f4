package ddl_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestASecretIsNoRelation(t *testing.T) {
	f := startFake(t)
	f.SQL("CREATE SECRET t AS $$one$$; CREATE SECRET IF NOT EXISTS t AS 'two'; COMMENT ON SECRET t IS 'for the shop'")
	f.SQL("CREATE SECRET u AS ''; CREATE TABLE u (a int); DROP SECRET u; DROP SECRET IF EXISTS u; ALTER SECRET IF EXISTS u AS 'a'")
	f.SQL("CREATE SINK k FROM t INTO fake WITH (url = 'x://a', password = SECRET t)")
	f.SQL("BEGIN; ALTER SECRET t AS 'undone'; ROLLBACK")
	f.Restart()
	f.Expect("TABLE aurora.secrets", "t|aurora|1|for the shop|public")
	f.Expect("SELECT count(*) FROM pg_class WHERE relname IN ('t', 'u')", "2")
	f.Expect("SHOW CREATE SECRET t", "t|CREATE SECRET t AS '********';\nCOMMENT ON SECRET t IS 'for the shop'")
	for _, c := range [][3]string{
		{"CREATE SECRET t AS 'a'", "42710", "already exists"},
		{"CREATE OR REPLACE SECRET t AS ^'********'", "22023", "SHOW CREATE hides"},
		{"CREATE SECRET n AS ^NULL", "42601", "string constant"},
		{"CREATE SECRET n ^'a'", "42601", "string constant"},
		{"CREATE SECRET n AS 'a' ^|| 'b'", "42601", "syntax error"},
		{"CREATE SECRET n AS ^'" + strings.Repeat("a", 1<<20+1) + "'", "54000", "can be at most"},
		{"ALTER SECRET ^s AS 'a'", "42704", `secret "s" does not exist`},
		{"GRANT SELECT ON SECRET t TO PUBLIC", "0LP01", "invalid privilege type SELECT for secret"},
		{"DROP SECRET t", "2BP01", "sink k depends on secret t"},
	} {
		refuseAt(t, f.Conn, c[0], c[1], c[2])
	}
	f.SQL("ALTER SINK k RESET (password); DROP SECRET t; CREATE SECRET t AS 'a'; ALTER SINK k SET (password = SECRET t)")
	f.SQL("DROP SECRET t CASCADE")
	f.Expect("SELECT (SELECT count(*) FROM aurora.connectors), (SELECT count(*) FROM t)", "0|0")
}

func TestANewValueReachesTheConnectorsOfASecret(t *testing.T) {
	f := startFake(t)
	f.SQL("CREATE SECRET pw AS 'one'; CREATE SECRET place AS 'x://a'; CREATE SECRET name AS 'main'")
	f.SQL("CREATE SINK k FROM s INTO fake WITH (url = SECRET place, password = SECRET pw, table = SECRET name)")
	password := func() string { return f.lastRun().Options.Text("password") }
	f.Eventually("one", password)
	f.expectProbes(t, 0, func() { f.SQL("ALTER SECRET pw AS 'two'") })
	f.Eventually("two", password)
	f.SQL("CREATE OR REPLACE SECRET pw AS 'three'")
	f.Eventually("three", password)
	f.Refuse("ALTER SECRET place AS 'nowhere'", "22023", `because of sink "k": option "url" must be a URL`)
	f.Refuse("ALTER SECRET place AS ''", "22023", "cannot be empty")
	f.Refuse("ALTER SECRET name AS 'other'", "42P17", `cannot change option "table"`)
}

func TestUsingASecretNeedsUsage(t *testing.T) {
	f := startFake(t)
	f.SQL("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC; CREATE SECRET pw AS 'a'")
	ann := f.user("ann", "aurora_connect", "pg_read_all_data", "pg_write_all_data")
	f.SQL("GRANT ALL ON ALL TABLES IN SCHEMA public TO ann")
	const create = "CREATE SINK k FROM s INTO fake WITH (url = 'x://a', password = SECRET pw)"
	ann.Refuse(create, "42501", "permission denied for secret pw")
	ann.Expect("TABLE aurora.secrets", "")
	f.SQL(create)
	f.Refuse("ALTER SINK k OWNER TO ann", "42501", "permission denied for secret pw")
	f.SQL("GRANT USAGE ON SECRET pw TO ann; ALTER SINK k OWNER TO ann")
	ann.Expect("SELECT name FROM aurora.secrets", "pw")
	ann.Refuse("ALTER SECRET pw AS 'b'", "42501", "must be owner of secret pw")
	ann.Refuse("CREATE OR REPLACE SECRET pw AS 'a'", "42501", "must be owner of secret pw")
	f.SQL("REVOKE ALL ON SECRET pw FROM ann")
	f.Await("SELECT state, last_error FROM aurora.connectors", "failed|permission denied for secret pw")
	ann.Refuse("ALTER SINK k SET (url = 'x://mine')", "42501", "permission denied for secret pw")

	f.SQL("ALTER SECRET pw OWNER TO ann; CREATE USER bob")
	f.Await("SELECT state FROM aurora.connectors", "running")
	f.Refuse("DROP ROLE ann", "2BP01", "owner of secret pw")
	f.SQL("REASSIGN OWNED BY ann TO bob")
	f.Expect("SELECT owner FROM aurora.secrets", "bob")
	f.SQL("DROP OWNED BY bob")
	f.Expect("TABLE aurora.secrets", "")
}

func TestAPasswordGoesOnlyWhereItsGiverSendsIt(t *testing.T) {
	f := startFake(t)
	ann := f.user("ann", "aurora_connect")
	ann.SQL("CREATE SECRET place AS 'x://a'")
	f.SQL("CREATE SINK k FROM s INTO fake WITH (url = SECRET place, password = 'sesame'); ALTER SINK k OWNER TO ann")
	const denied = `permission denied for the password in option "password"`
	ann.Refuse("ALTER SINK k SET (url = 'x://mine')", "42501", denied)
	ann.Refuse("CREATE OR REPLACE SINK k FROM s INTO fake WITH (url = 'x://mine', password = '********')", "42501", denied)
	ann.Refuse("ALTER SECRET place AS 'x://mine'", "42501", denied)
	ann.SQL("ALTER SINK k PAUSE; ALTER SINK k RESUME; CREATE OR REPLACE SINK k FROM s INTO fake WITH (url = SECRET place, password = '********')")
	ann.Refuse("ALTER SINK k SET (url = 'x://mine')", "42501", denied)
	ann.SQL("ALTER SINK k SET (url = 'x://b', password = 'sesame')")
	ann.SQL("ALTER SINK k SET (url = 'x://c')")

	f.SQL("CREATE SECRET pw AS 'a'; CREATE SINK two FROM s INTO fake WITH (url = SECRET place, password = SECRET pw)")
	ann.Refuse("ALTER SECRET place AS 'x://mine'", "42501", "permission denied for secret pw")
}

func TestAHiddenPasswordIsNeverStored(t *testing.T) {
	f := startFake(t)
	f.SQL("CREATE SINK k FROM s INTO fake WITH (url = 'x://me:sesame@a', password = 'open')")
	const shown = "FROM s INTO fake WITH (url = 'x://********@a', password = '********'"
	f.Expect("SHOW CREATE SINK k", "k|CREATE SINK k "+shown+")")
	f.Refuse("CREATE SINK copy "+shown+")", "22023", "SHOW CREATE hides passwords")
	f.Refuse("ALTER SINK k SET (url = 'x://********@b')", "22023", "SHOW CREATE hides passwords")
	f.SQL("CREATE OR REPLACE SINK k " + shown + ", batch = 3)")
	if got := fmt.Sprint(f.lastRun().Options.Given); got != "map[batch:3 password:open url:x://me:sesame@a]" {
		t.Errorf("the options are %s", got)
	}
}

func TestPasswordsAreNeverShown(t *testing.T) {
	f := startFake(t)
	watcher := f.Connect("aurora")
	check := func(what, shown string) {
		t.Helper()
		if strings.Contains(strings.ToLower(shown), "sesame") {
			t.Errorf("%s shows a password: %s", what, shown)
		}
	}
	const sink = "CREATE SINK n FROM s INTO fake WITH "
	for _, sql := range []string{
		"SELECT 1; create /* a */ secret pw AS 'sesame-1'",
		"ALTER SECRET pw AS E'sesame-2'",
		"CREATE SINK later FROM s INTO fake WITH (url = 'x://echo-later', password = 'sesame-3', table = SECRET pw)",
		"CREATE SINK outage FROM s INTO fake WITH (url = 'x://echo-outage', password = SECRET pw)",
		"CREATE SOURCE src INTO s FROM fake WITH (url = 'x://me:sesame@a')",
		"ALTER SOURCE src SET (url = 'x://sesame@a')",
		// The rest fail.
		sink + "(url = 'x://echo', password = 'sesame-4', table = SECRET pw)",
		sink + "(url = 'x://a', key = SECRET pw)",
		sink + "(url = 'x://a', batch = SECRET pw)",
		sink + "(url = 'x://a', password = 'sesame'::int)",
		sink + "(url = 'x://a', pasword = 'sesame')",
		sink + "(url = 'x://a', password 'sesame')",
		sink + "(url = 'x://a, password = 'sesame')",
		"CREATE SINC n FROM s INTO fake WITH (url = 'x://me:sesame@a')",
		"CREATE SECRET n 'sesame'",
		"CREATE SECRET n AS sesame",
		"CREATE SECRET n AS 'sesame",
		"CREATE SECERT n AS 'sesame'",
		"CRATE SECRET n AS 'sesame'",
		"SELECT 'stray; CREATE SECRET n AS 'sesame'",
		"PREPARE p AS CREATE SECRET n AS 'sesame'",
		"EXPLAIN CREATE SECRET n AS 'sesame'",
	} {
		_, err := f.Try(sql)
		check("the error of "+sql, fmt.Sprintf("%#v", err))
		check("pg_stat_activity after "+sql, watcher.SQL("TABLE pg_stat_activity"))
		check("the editor's opening of "+sql, f.request(t, "POST", "/open", fmt.Sprintf(`{"sql": %q}`, sql)))
	}
	f.Await("SELECT count(*) FROM aurora.connectors WHERE last_error LIKE '******** is not the password%'", "2")
	for _, sql := range []string{"TABLE aurora.connectors", "TABLE aurora.secrets", "SHOW CREATE SINK later", "SHOW CREATE SOURCE src"} {
		check(sql, f.SQL(sql))
	}
	check("the editor's answer", f.request(t, "PATCH", "/connectors/src", `{"options": {"password": "sesame"}}`))
	for _, path := range []string{"/catalog", "/network", "/network/figures", "/metrics"} {
		check(path, f.request(t, "GET", path, ""))
	}
	check("the log", fmt.Sprint(f.Notices, f.Log()))
}

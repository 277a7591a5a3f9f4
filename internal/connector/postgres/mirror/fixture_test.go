package mirror_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/server"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// fixture is a server, and a database of its own in a shared cluster.
type fixture struct {
	*testbed.Server
	t   *testing.T
	pg  *testbed.Conn
	dsn string
}

// scenarios are subtests, which share a cluster.
type scenarios map[string]func(*fixture)

func startPostgres(t *testing.T, settings ...string) *testbed.Postgres {
	return testbed.StartPostgres(t, append(settings, "wal_level=logical", "max_replication_slots=100", "autovacuum=off", "shared_buffers=16MB")...)
}

func (all scenarios) run(t *testing.T, adjustments ...func(*server.Config)) {
	cluster := startPostgres(t)
	admin := cluster.Connect()
	for name, scenario := range all {
		t.Run(name, func(t *testing.T) {
			database := strings.ToLower(name)
			admin.SQL("CREATE DATABASE " + database)
			dsn := testbed.DSN(cluster.Address) + " dbname=" + database
			scenario(&fixture{testbed.Start(t, adjustments...), t, testbed.Connect(t, dsn), dsn})
		})
	}
}

// source is the statement that creates source s, with more options.
func (f *fixture) source(options ...string) string {
	return fmt.Sprintf("CREATE SOURCE s FROM postgres WITH (%s)", strings.Join(append(options, "dsn = '"+f.dsn+"'"), ", "))
}

// mirror makes some tables in PostgreSQL, and mirrors them.
func (f *fixture) mirror(setup string, options ...string) {
	f.t.Helper()
	f.pg.SQL(setup)
	f.SQL(f.source(options...))
}

// equal checks that queries give the same on both sides.
func (f *fixture) equal(queries ...string) {
	f.t.Helper()
	for _, sql := range queries {
		f.Expect(sql, f.pg.SQL(sql))
	}
}

// after runs statements in PostgreSQL, and waits until queries give the same on both sides.
func (f *fixture) after(statements string, queries ...string) {
	f.t.Helper()
	f.pg.SQL(statements)
	for _, sql := range queries {
		f.Await(sql, f.pg.SQL(sql))
	}
}

// awaitProblem waits until the source is in a state, and its error has some text.
func (f *fixture) awaitProblem(state, text string) {
	f.t.Helper()
	f.Await("SELECT state, CASE WHEN strpos(last_error, $$"+text+"$$) = 0 THEN last_error END FROM aurora.connectors WHERE last_error <> ''", state+"|NULL")
}

func (f *fixture) awaitUpstream(sql, want string) {
	f.t.Helper()
	f.Eventually(want, func() string { return f.pg.SQL(sql) })
}

func (f *fixture) expectNotice(text string) {
	f.t.Helper()
	if all := strings.Join(f.Notices, "\n"); !strings.Contains(all, text) {
		f.t.Fatalf("no notice has %q:\n%s", text, all)
	}
}

// expectCopies checks how often the source has found that it had to copy a table again.
func (f *fixture) expectCopies(want int) {
	f.t.Helper()
	if got := strings.Count(f.Log(), "is to be copied again"); got != want {
		f.t.Fatalf("tables were copied again %d times, want %d", got, want)
	}
}

const (
	ourSlot = "pg_replication_slots WHERE database = current_database()"
	// large is a value that PostgreSQL stores out of line.
	large = "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 200))"
)

func (f *fixture) useDatabase(name string) {
	f.dsn += " dbname=" + name
	f.pg = testbed.Connect(f.t, f.dsn+" client_encoding=UTF8")
}

// expand puts the name of the source's publication in place of $ours.
func (f *fixture) expand(sql string) string {
	return strings.ReplaceAll(sql, "$ours", f.pg.SQL("SELECT pubname FROM pg_publication"))
}

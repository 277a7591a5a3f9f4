// Package dump_test takes dumps with DUMP and pg_dump, and restores them with psql and pg_restore.
package dump_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/conformance/testbed"
)

func url(user, address string) string {
	return "postgres://" + user + "@" + address + "/aurora?sslmode=disable"
}

// try runs one of PostgreSQL's programs, and gives its output and its messages.
func try(t *testing.T, input, program string, args ...string) (output, messages string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	defer cancel()
	var out, errs bytes.Buffer
	command := exec.CommandContext(ctx, testbed.Find(t, "/usr/lib/postgresql/15/bin/"+program, program), args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &out, &errs
	err = command.Run()
	return out.String(), errs.String(), err
}

func run(t *testing.T, input, program string, args ...string) (output, messages string) {
	t.Helper()
	output, messages, err := try(t, input, program, args...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, messages)
	}
	return output, messages
}

func psql(t *testing.T, dsn, script string, args ...string) (messages string) {
	t.Helper()
	_, messages = run(t, script, "psql", append(args, "-Xq", "-vON_ERROR_STOP=1", "-d", dsn)...)
	return messages
}

// start runs a server on which some scripts of testdata have been run.
func start(t *testing.T, scripts ...string) (s *testbed.Server, dsn string) {
	t.Helper()
	s = testbed.Start(t)
	dsn = url("aurora", s.Address)
	s.SQL("CREATE ROLE clerk LOGIN")
	for _, name := range scripts {
		psql(t, dsn, "", "-f", "testdata/"+name+".sql")
	}
	return s, dsn
}

func tryDump(t *testing.T, dsn, statement string) (string, error) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), dsn)
	testbed.Check(t, err)
	defer conn.Close(t.Context())
	var script strings.Builder
	_, err = conn.CopyTo(t.Context(), &script, statement)
	return script.String(), err
}

// restored dumps a server, and gives a new one on which the script has been run.
func restored(t *testing.T, dsn, statement string, args ...string) (s *testbed.Server, script string) {
	t.Helper()
	script, err := tryDump(t, dsn, statement)
	testbed.Check(t, err)
	s = testbed.Start(t)
	psql(t, url("aurora", s.Address), script, args...)
	return s, script
}

func expectSame(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\nthe end", "\n"), strings.Split(want+"\nthe end", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is\n%s\nwant\n%s", i+1, gotLines[i], wantLines[i])
		}
	}
}

func expectIn(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q is not in:\n%s", part, text)
	}
}

func TestADumpRestoresToAServerWithTheSameDump(t *testing.T) {
	_, dsn := start(t, "ordinary", "streaming")
	for _, statement := range []string{"DUMP TO STDOUT", "DUMP SCHEMA TO STDOUT"} {
		copied, script := restored(t, dsn, statement)
		again, err := tryDump(t, url("aurora", copied.Address), statement)
		testbed.Check(t, err)
		expectSame(t, again, script)
		if hasRows := strings.Contains(script, "COPY "); hasRows != (statement == "DUMP TO STDOUT") {
			t.Errorf("%s: it has rows: %v", statement, hasRows)
		}
	}
}

func TestARestoredServerGoesOnAsTheOriginalDoes(t *testing.T) {
	original, dsn := start(t, "ordinary", "streaming")
	original.Await("SELECT count(*) FROM history.copies", "2")
	copied, _ := restored(t, dsn, "DUMP TO STDOUT")
	copied.Restart()
	for _, s := range []*testbed.Server{original, copied} {
		s.SQL(`INSERT INTO "Raw Data".sales (t, item) VALUES (27, 'tea'), (2, 'rum'), (65, 'rum'); INSERT INTO readings VALUES ('2020-01-01 20:00+00', 40)`)
		s.SQL(`INSERT INTO "Raw Data".sales VALUES (1, 'tea', 1)`) // a duplicate
		s.Expect("SELECT string_agg(price::text, ' ') FROM history.priced", "2 9 2 2 2 3 9 9")
		s.Await("SELECT count(*) FROM history.copies", "3")
	}
	for _, sql := range []string{
		"TABLE history.twenties", "SELECT window_start FROM history.tens", "TABLE sold ORDER BY 1", "TABLE days ORDER BY 1", "TABLE stamps", "TABLE sliced",
		"TABLE shop.customers", "TABLE everything", "INSERT INTO shop.orders (customer) VALUES (1) RETURNING id", "SELECT nextval('shop.tickets')",
		"SELECT relname, relowner::regrole, relacl FROM pg_class WHERE oid >= 16384 ORDER BY 1, relnamespace::regnamespace::text",
		"SELECT conname, convalidated, pg_get_constraintdef(oid) FROM pg_constraint ORDER BY 1", "SHOW CREATE TABLE shop.orders",
	} {
		copied.Expect(sql, original.SQL(sql))
	}
}

func TestRestoredRowsCloseNoWindowThatTheClockHeldOpen(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM s (ts timestamptz); CREATE STREAM d AS SELECT count(*) FROM s WINDOW TUMBLE (SIZE '1 second')`)
	original.SQL("INSERT INTO s SELECT now() + n * interval '1 second' FROM generate_series(-5, 5) n")
	script, err := tryDump(t, dsn, "DUMP TO STDOUT")
	testbed.Check(t, err)
	copied := testbed.Start(t)
	copied.Clock.Advance(time.Hour)
	psql(t, url("aurora", copied.Address), script)
	copied.SQL("ADVANCE STREAM s TO now()")
	copied.Expect("SELECT count(*), sum(count) FROM history.d", "11|11")
}

func TestSecretsAreAskedForAndConnectorsPaused(t *testing.T) {
	original, dsn := start(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	original.SQL(`CREATE SCHEMA vault; CREATE SECRET vault.address AS '` + receiver.URL + `/hidden'; CREATE STREAM s (n int)`)
	original.SQL("CREATE SINK out FROM s INTO webhook WITH (url = SECRET vault.address)")
	withPassword := strings.Replace(receiver.URL, "//", "//me:hidden@", 1)
	original.SQL("CREATE SINK other FROM s INTO webhook WITH (url = '" + withPassword + "')")
	copied, script := restored(t, dsn, "DUMP TO STDOUT", "-vsecret_vault_address="+receiver.URL, "-voption_other_url="+withPassword)
	if strings.Contains(script, "hidden") {
		t.Fatalf("a password is in:\n%s", script)
	}
	copied.Expect("SELECT name, state FROM aurora.connectors ORDER BY 1", "other|paused\nout|paused")

	empty := testbed.Start(t)
	_, messages, err := try(t, script, "psql", "-Xq", "-d", url("aurora", empty.Address))
	if expectIn(t, messages, "-v secret_vault_address=VALUE"); err == nil {
		t.Error("the script succeeded without its variables")
	}
	psql(t, url("aurora", empty.Address), script, "-vconnectors=off") // so it had changed nothing
	empty.Expect("SELECT count(*) FROM aurora.connectors", "0")
}

func TestADumpNeedsTheRightToReadEverything(t *testing.T) {
	s, _ := start(t, "ordinary", "streaming")
	_, err := tryDump(t, url("clerk", s.Address), "DUMP TO STDOUT")
	expectIn(t, fmt.Sprint(err), "42501")
	s.SQL("GRANT pg_read_all_data TO clerk")
	script, err := tryDump(t, url("clerk", s.Address), "DUMP TO STDOUT")
	testbed.Check(t, err)
	if expectIn(t, script, "the passwords of roles are not dumped"); strings.Contains(script, "SCRAM") {
		t.Error("the dump has a verifier")
	}
	s.Refuse("BEGIN; DUMP TO STDOUT", "25001", "transaction block")
}

func TestSentRowsMustFitTheStream(t *testing.T) {
	s, _ := start(t)
	s.SQL("CREATE STREAM s (t int) WITH (event_time = t); CREATE STREAM texts (t text); CREATE STREAM numbers (t int, is_mark bool, watermark bigint); GRANT CREATE ON SCHEMA public TO clerk")
	s.SQL("GRANT SELECT ON s TO clerk")
	create := func(options string) string { return "CREATE STREAM d WITH (" + options + ") AS SELECT t FROM s" }
	s.Refuse(create("sent_rows = 'texts'"), "22023", "cannot give")
	s.Refuse(create("sent_rows = 'numbers'")+"; DROP STREAM numbers", "55006", "in the transaction")
	s.Refuse(create("sent_rows = 'numbers'")+"; INSERT INTO numbers DEFAULT VALUES", "55006", "in the transaction")
	s.Connect("clerk").Refuse(create("sent_rows = 'numbers'"), "42501", "numbers")
}

func TestAnOuterJoinsRowsWithoutATimeAreRestored(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM a (t int) WITH (event_time = t); CREATE STREAM b (t int) WITH (event_time = t);
		CREATE STREAM d AS SELECT b.t FROM a LEFT JOIN b ON b.t BETWEEN a.t AND a.t + 1`)
	original.SQL("INSERT INTO a VALUES (1), (100); INSERT INTO b VALUES (100)")
	const timeless = "SELECT count(*) FROM history.d WHERE t IS NULL"
	original.Expect(timeless, "1")
	restoredEqual(t, dsn).Expect(timeless, "1")
}

func TestADumpIsOfOneCommit(t *testing.T) {
	original, dsn := start(t)
	original.SQL(`CREATE STREAM s (t int) WITH (event_time = t); CREATE TABLE last (t int); INSERT INTO last VALUES (0);
		CREATE STREAM d AS SELECT window_start, count(*) FROM s WINDOW TUMBLE (SIZE 3)`)
	const step = "UPDATE last SET t = t + 1; INSERT INTO s TABLE last"
	original.SQL(step)
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stop()
	writer := original.Connect("aurora")
	writing.Go(func() {
		for ctx.Err() == nil {
			_, _ = writer.Try(step) // each is whole or nothing
		}
	})
	for range 3 {
		copied, _ := restored(t, dsn, "DUMP TO STDOUT")
		last := copied.SQL("TABLE last")
		copied.SQL("ADVANCE STREAM s TO 1000000000")
		copied.Expect("SELECT (SELECT count(*) FROM history.s), sum(count) FROM history.d", last+"|"+last)
	}
}

func TestARestoredMirrorHasASlotOfItsOwn(t *testing.T) {
	postgres := testbed.StartPostgres(t, "wal_level=logical")
	there := postgres.Connect()
	there.SQL("CREATE TABLE shops (id int PRIMARY KEY, name text); INSERT INTO shops VALUES (1, 'north')")
	original, dsn := start(t)
	original.SQL("CREATE SOURCE shop FROM postgres WITH (dsn = '" + testbed.DSN(postgres.Address) + "')")
	original.Await("TABLE shops", "1|north")
	original.SQL("CREATE STREAM sales (id int); CREATE STREAM named AS SELECT name FROM sales JOIN shops USING (id); GRANT SELECT ON shops TO clerk")
	copied, script := restored(t, dsn, "DUMP TO STDOUT", "-vstart_mirrors=on")
	there.SQL("INSERT INTO shops VALUES (2, 'south')")
	for _, s := range []*testbed.Server{original, copied} {
		s.Await("SELECT count(*) FROM shops", "2")
	}
	_, messages, err := try(t, script, "psql", "-Xq", "-vstart_mirrors=off", "-d", url("aurora", testbed.Start(t).Address))
	if expectIn(t, messages, "-v start_mirrors=on"); err == nil {
		t.Error("the script started a mirror unasked")
	}
}

package conformance

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

func (s *testServer) urlAs(user, password string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/aurora?sslmode=disable", user, password, s.Addr().Port)
}

// connectAs opens a connection that lasts as long as the test.
func (s *testServer) connectAs(t *testing.T, user, password string) *client {
	t.Helper()
	c := connect(t, s.urlAs(user, password))
	t.Cleanup(c.close)
	return c
}

func TestLosingAPrivilegeStopsWhatIsWaiting(t *testing.T) {
	for _, loss := range []string{"REVOKE ALL ON ticks FROM staff", "REVOKE staff FROM ann", "DROP ROLE ann", "ALTER ROLE ann NOINHERIT"} {
		t.Run(loss, func(t *testing.T) {
			server := startServer(t)
			admin := server.connect(t)
			admin.query(t, createTicks+"; CREATE USER ann; CREATE ROLE staff ROLE ann; GRANT ALL ON ticks TO staff")
			reader, fetcher, writer := server.connectAs(t, "ann", ""), server.connectAs(t, "ann", ""), server.connectAs(t, "ann", "")

			reader.send(t, &pgproto3.Query{String: "SELECT v FROM ticks"})
			expect(t, messageName(reader.receive(t)), "RowDescription")
			writer.send(t, &pgproto3.Query{String: "COPY ticks FROM STDIN WITH (streaming)"}, &pgproto3.CopyData{Data: []byte("1\t1\n")})
			expect(t, messageName(reader.receive(t)), "DataRow")
			fetcher.query(t, "DECLARE c CURSOR WITH HOLD FOR SELECT v FROM ticks")
			fetcher.send(t, &pgproto3.Query{String: "FETCH 1 FROM c WITH (timeout = '1 hour')"})
			check(t, server.clock.AwaitTimer(bounded(t), time.Hour))

			admin.query(t, loss)
			for _, c := range []*client{reader, fetcher, writer} {
				c.style.codesOnly = true
				expect(t, c.answer(t), "ERROR 42501\n")
			}
			expect(t, admin.query(t, "SELECT v FROM history.ticks"), "v\n1\nSELECT 1\n")
		})
	}
}

// gatedDisk holds up the engine as it starts a persistent query, which is after the commit that defines that.
type gatedDisk struct {
	vfs.FS
	armed         atomic.Bool
	reached, open chan struct{}
}

func (d *gatedDisk) Open(path string) (vfs.File, error) {
	if d.armed.Load() && strings.HasSuffix(path, "-query.state") {
		d.reached <- struct{}{}
		<-d.open
	}
	return d.FS.Open(path)
}

func TestRowsCommittedWithARevocationAreWithheld(t *testing.T) {
	disk := &gatedDisk{reached: make(chan struct{}, 1), open: make(chan struct{})}
	s := startServer(t, func(config *server.Config) { disk.FS, config.FS = config.FS, disk })
	open := sync.OnceFunc(func() { close(disk.open) })
	defer open()
	admin := s.connect(t)
	admin.query(t, createTicks+`; CREATE STREAM notes (v int); CREATE VIEW shared AS SELECT v FROM notes;
		CREATE STREAM failing AS SELECT 1 / (v - 1) FROM ticks;
		CREATE USER ann; GRANT ALL ON ticks, shared TO ann; GRANT CREATE ON SCHEMA public TO ann`)
	asAnn := func(sql string) *client {
		c := s.connectAs(t, "ann", "")
		c.style.codesOnly = true
		c.query(t, sql)
		return c
	}
	cursor, viaView := asAnn("BEGIN; DECLARE c CURSOR FOR SELECT v FROM ticks"), asAnn("BEGIN; DECLARE c CURSOR FOR SELECT v FROM shared")
	afterDDL, late := asAnn("BEGIN; CREATE TABLE own (v int); DECLARE c CURSOR FOR SELECT v FROM ticks"), asAnn("")

	disk.armed.Store(true)
	admin.send(t, &pgproto3.Query{String: `REVOKE SELECT ON ticks FROM ann; CREATE OR REPLACE VIEW shared AS SELECT v FROM notes WHERE v > 1;
		INSERT INTO ticks VALUES (1, 1); INSERT INTO notes VALUES (1), (2); CREATE STREAM gated AS SELECT v FROM notes`})
	<-disk.reached
	afterDDL.send(t, &pgproto3.Query{String: "FETCH 1 FROM c"})
	expect(t, cursor.query(t, "FETCH 1 FROM c"), "ERROR 42501\n")
	expect(t, viaView.query(t, "FETCH 1 FROM c"), "ERROR 72000\n")
	expect(t, s.connect(t).query(t, "BEGIN; CREATE TABLE other (v int); ROLLBACK"), "BEGIN\nCREATE TABLE\nROLLBACK\n")
	const countRejects = "SELECT count(*) FROM aurora.rejects"
	witness := s.connect(t)
	witness.query(t, "TABLE history.failing") // which waits for it to reject the row
	expect(t, witness.query(t, countRejects), "count\n1\nSELECT 1\n")
	expect(t, late.query(t, countRejects), "count\n0\nSELECT 1\n")
	late.query(t, "SET statement_timeout = '1h'") // its timer shows that the next statement has begun
	late.send(t, &pgproto3.Query{String: "SELECT v FROM shared SINCE BEGINNING LIMIT 1"})
	check(t, s.clock.AwaitTimer(bounded(t), time.Hour))
	open()
	expect(t, late.answer(t), "v\n2\nSELECT 1\n")
	expect(t, afterDDL.answer(t), "ERROR 42501\n")
	expect(t, admin.answer(t), "REVOKE\nCREATE VIEW\nINSERT 0 1\nINSERT 0 2\nCREATE STREAM\n")
}

func TestAnUpsertReturnsNoRowThatIsNewerThanARevocation(t *testing.T) {
	s := startServer(t)
	admin := s.connect(t)
	admin.query(t, "CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t VALUES (1, '1'), (2, '2'); CREATE USER ann")
	for _, shown := range []string{"v", "v::int"} {
		admin.query(t, "GRANT ALL ON t TO ann; UPDATE t SET v = k")
		ann := s.connectAs(t, "ann", "")
		ann.style.codesOnly = true
		ann.send(t, &pgproto3.Query{String: "INSERT INTO t VALUES (1), (2) ON CONFLICT (k) DO UPDATE SET v = t.v RETURNING pg_sleep(2 - k), " + shown})
		check(t, s.clock.AwaitTimer(bounded(t), time.Second))
		admin.query(t, "REVOKE ALL ON t FROM ann; UPDATE t SET v = 'secret' WHERE k = 2")
		s.clock.Advance(time.Second)
		expect(t, ann.answer(t), "ERROR 42501\n")
	}
}

// startFailure is why a server does not start.
func startFailure(t *testing.T, config server.Config) string {
	t.Helper()
	config.DataDir, config.FS, config.Clock = "data", &vfs.Memory{}, clock.NewManual(startOfTests)
	config.Logger = slog.New(slog.DiscardHandler)
	s, err := server.Start(t.Context(), config)
	if err == nil {
		check(t, s.Shutdown(t.Context()))
		t.Fatal("the server started")
	}
	return err.Error()
}

func TestListeningBeyondLoopbackNeedsAPassword(t *testing.T) {
	for _, config := range []server.Config{{Listen: ":0"}, {Listen: "0.0.0.0:0"}, {Listen: "127.0.0.1:0", HTTP: "0.0.0.0:0"}} {
		if message := startFailure(t, config); !strings.Contains(message, "AURORA_PASSWORD") {
			t.Errorf("%+v: %s", config, message)
		}
	}
}

func TestRemovingThePasswordDoesNotOpenAnExposedServer(t *testing.T) {
	password := rand.Text()
	s := startServer(t, func(config *server.Config) { config.Listen, config.Password = "0.0.0.0:0", password })
	expect(t, s.connectAs(t, "aurora", password).query(t, "ALTER ROLE aurora PASSWORD NULL"), "ALTER ROLE\n")
	for _, user := range []string{"aurora", "stranger"} {
		_, err := tryConnect(t, s.urlAs(user, password))
		expectCode(t, err, "28P01")
	}
	s.restart(t, true) // which sets it again
	expect(t, s.connectAs(t, "aurora", password).query(t, selectOne), justOne)
}

func TestInitScriptErrorsQuoteNoPassword(t *testing.T) {
	for _, sql := range []string{
		"CREATE USER ann PASSWORD hunter2", "CREATE USER ann PASSWORD 'hunter2", "CREATE USER ann PASSWORD 2hunter2",
		"CREATE USER ann PASSWORD 'a' 'hunter2'", "SELECT 'a;\nALTER ROLE aurora PASSWORD 'hunter2'; --'", "CREATE USER aurora PASSWORD 'hunter2'",
	} {
		message := startFailure(t, server.Config{Listen: "127.0.0.1:0", Init: server.Script{Name: "init.sql", SQL: sql}})
		if !strings.HasPrefix(message, "init.sql") || strings.Contains(message, "hunter2") {
			t.Errorf("%s: %s", sql, message)
		}
	}
}

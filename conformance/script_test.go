package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

func TestDialect(t *testing.T) {
	datadriven.Walk(t, "testdata/dialect", func(t *testing.T, path string) {
		server := startServer(t)
		(&script{server: server, url: server.url}).run(t, path)
	})
}

func TestAgreesWithPostgres(t *testing.T) {
	if flag.Lookup("rewrite").Value.String() == "true" {
		t.Skip("only TestRecordings may write these scripts")
	}
	datadriven.Walk(t, "testdata/postgres", func(t *testing.T, path string) {
		(&script{url: startServer(t).url, style: recordingStyle}).run(t, path)
	})
}

func TestRecordings(t *testing.T) {
	url := postgresURL(t)
	datadriven.Walk(t, "testdata/postgres", func(t *testing.T, path string) {
		(&script{url: func() string { return url }, style: recordingStyle}).run(t, path)
	})
}

var recordingStyle = style{types: true, codesOnly: true}

// postgresURL finds a real PostgreSQL 15, with locale C.UTF-8 and time zone UTC, or skips the test.
func postgresURL(t *testing.T) string {
	url := os.Getenv("AURORA_TEST_POSTGRES")
	if url == "" {
		t.Skip("set AURORA_TEST_POSTGRES to the URL of a PostgreSQL 15")
	}
	return url
}

// script runs the commands that the package comment lists.
type script struct {
	server  *testServer // nil if the script may only talk to it
	url     func() string
	style   style
	clients map[string]*client
}

func (s *script) run(t *testing.T, path string) {
	defer s.disconnect()
	s.clients = map[string]*client{}
	datadriven.RunTest(t, path, s.command)
}

func (s *script) command(t *testing.T, d *datadriven.TestData) string {
	switch d.Cmd {
	case "sql":
		return s.client(t, d).query(t, d.Input)
	case "copy":
		sql, data, _ := strings.Cut(d.Input+"\n", "\n")
		return s.client(t, d).copyIn(t, sql, data)
	case "send":
		return s.send(t, d)
	case "start":
		c := s.client(t, d)
		if c.send(t, &pgproto3.Query{String: d.Input}); d.HasArg("blocked") {
			s.awaitBlocked(t, c)
		}
	case "blocked":
		s.awaitBlocked(t, s.client(t, d))
	case "leave":
		name, _ := s.connection(t, d)
		s.client(t, d).close()
		delete(s.clients, name)
	case "finish":
		return s.client(t, d).answer(t)
	case "login":
		return s.login(t, d)
	case "clock":
		s.advanceClock(t, d)
	case "disk":
		return s.server.diskCommand(t, d)
	case "http":
		return s.server.httpCommand(t, d)
	case "log":
		return s.server.log.command(d)
	case "upgrade":
		s.disconnect()
		s.server.upgradeCommand(t, d)
	case "backup":
		return s.server.backupCommand(t)
	case "restore":
		s.disconnect()
		s.server.restoreCommand(t)
	case "restart":
		s.server.takeLimits(t, d)
		s.server.restart(t, d.HasArg("crash"))
		s.disconnect()
	default:
		d.Fatalf(t, "unknown command %q", d.Cmd)
	}
	return ""
}

// awaitBlocked asks, until it is so, whether a client's statement waits for a lock.
func (s *script) awaitBlocked(t *testing.T, c *client) {
	ctx := bounded(t)
	observer, err := pgconn.Connect(ctx, s.url())
	check(t, err)
	defer func() { check(t, observer.Close(ctx)) }()
	for blockers := "{}"; blockers == "{}"; {
		results, err := observer.Exec(ctx, fmt.Sprintf("SELECT pg_blocking_pids(%d)", c.PID)).ReadAll()
		check(t, err)
		blockers = string(results[0].Rows[0][0])
	}
}

// connection gives the name of a command's connection, and the URL by which to open it.
func (s *script) connection(t *testing.T, d *datadriven.TestData) (name, address string) {
	var user, password, database string
	for key, value := range map[string]*string{"conn": &name, "user": &user, "password": &password, "database": &database} {
		d.MaybeScanArgs(t, key, value)
	}
	parsed, err := url.Parse(s.url())
	check(t, err)
	if user != "" {
		parsed.User = url.UserPassword(user, password)
	}
	parsed.Path = cmp.Or(database, parsed.Path)
	return cmp.Or(name, user), parsed.String()
}

func (s *script) login(t *testing.T, d *datadriven.TestData) string {
	name, address := s.connection(t, d)
	c, err := tryConnect(t, address)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		out := transcript{style: s.style}
		out.addReport(&pgproto3.ErrorResponse{Severity: refusal.Severity, Code: refusal.Code, Message: refusal.Message, Detail: refusal.Detail})
		return out.String()
	}
	check(t, err)
	if old := s.clients[name]; old != nil {
		old.close()
	}
	s.clients[name] = c
	return "ok\n"
}

func (s *script) client(t *testing.T, d *datadriven.TestData) *client {
	name, address := s.connection(t, d)
	if s.clients[name] == nil {
		s.clients[name] = connect(t, address)
	}
	c := s.clients[name]
	c.style = style{types: s.style.types || d.HasArg("types"), codesOnly: s.style.codesOnly, brief: d.HasArg("brief"), protocol: d.Cmd == "send"}
	return c
}

func (s *script) disconnect() {
	for _, c := range s.clients {
		c.close()
	}
	clear(s.clients)
}

func (s *script) advanceClock(t *testing.T, d *datadriven.TestData) {
	var text string
	d.ScanArgs(t, "by", &text)
	by, err := time.ParseDuration(text)
	check(t, err)
	if d.HasArg("awaited") {
		check(t, s.server.clock.AwaitTimer(bounded(t), by))
	}
	s.server.clock.Advance(by)
}

// send sends all its messages at once, then reads an answer for each Sync and Query.
func (s *script) send(t *testing.T, d *datadriven.TestData) (output string) {
	var messages []pgproto3.FrontendMessage
	for line := range strings.Lines(d.Input) {
		messages = append(messages, parseMessage(t, strings.TrimSpace(line)))
	}
	c := s.client(t, d)
	c.send(t, messages...)
	for _, message := range messages {
		switch message.(type) {
		case *pgproto3.Sync, *pgproto3.Query:
			output += c.answer(t)
		}
	}
	return output
}

func parseMessage(t *testing.T, line string) pgproto3.FrontendMessage {
	name, fields, hasFields := strings.Cut(line, " ")
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Query{}, &pgproto3.Parse{}, &pgproto3.Bind{}, &pgproto3.Describe{}, &pgproto3.Execute{},
		&pgproto3.Close{}, &pgproto3.Flush{}, &pgproto3.Sync{}, &pgproto3.CopyFail{},
	} {
		if messageName(message) == name {
			if hasFields {
				check(t, json.Unmarshal([]byte(fields), message))
			}
			return message
		}
	}
	t.Fatalf("unknown message %q", name)
	return nil
}

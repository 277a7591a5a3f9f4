// Package sessiontest runs sessions for tests, on a database in memory with a manual clock.
package sessiontest

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/rowformat"
)

// NewServer opens a database on a disk, with a memory budget or 0 for none. It is closed when the test ends.
func NewServer(t testing.TB, disk *vfs.Memory, budget int64) session.Config {
	t.Helper()
	clk := clock.NewManual(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))
	db, err := database.Open(disk, "data", memory.NewBudget(budget), clk, slog.New(slog.DiscardHandler), tuning.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() }) // the test may have made the disk fail
	return session.Config{Database: db, Registry: activity.NewRegistry(100, db.Catalog), Clock: clk}
}

// Session is a session whose client records what it is sent.
type Session struct {
	*session.Session
	Client *Client
	Server session.Config
	t      testing.TB
}

// New opens a session of the first superuser on a new database, and runs some statements.
func New(t testing.TB, statements ...string) *Session {
	t.Helper()
	return Open(t, NewServer(t, &vfs.Memory{}, 0), access.BootstrapSuperuserName).Run(statements...)
}

// Open opens a role's session, which is closed when the test ends.
func Open(t testing.TB, server session.Config, user string) *Session {
	t.Helper()
	role, err := server.Database.Policy().Lookup(user)
	if err != nil {
		t.Fatal(err)
	}
	pid, _, err := server.Registry.Register(func(error) {}, func(error) {})
	if err != nil {
		t.Fatal(err)
	}
	client := &Client{}
	opened, err := session.Open(server, client, session.Login{PID: pid, Role: role.ID, Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	return &Session{opened, client, server, t}
}

// Connect opens another session on the same database.
func (s *Session) Connect(user string) *Session {
	s.t.Helper()
	return Open(s.t, s.Server, user)
}

// Try runs a text, and aborts the transaction if that fails, as a connection would.
func (s *Session) Try(sql string) error {
	s.Client.Lines, s.Client.Notices = nil, nil
	err := s.Query(s.t.Context(), sql)
	if err != nil {
		s.Fail()
	}
	return err
}

// Run runs texts that must succeed.
func (s *Session) Run(statements ...string) *Session {
	s.t.Helper()
	for _, sql := range statements {
		if err := s.Try(sql); err != nil {
			s.t.Fatalf("%s: %v", sql, err)
		}
	}
	return s
}

// Expect checks the rows of a text, given as lines of CSV that are joined by spaces.
func (s *Session) Expect(sql, want string) {
	s.t.Helper()
	if got := strings.Join(s.Run(sql).Client.Lines, " "); got != want {
		s.t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
	}
}

// ExpectError checks that a text fails with a SQLSTATE, and returns a copy of the error.
func (s *Session) ExpectError(sql string, code sqlerr.Code) sqlerr.Error {
	s.t.Helper()
	err := s.Try(sql)
	if !sqlerr.Is(err, code) {
		s.t.Fatalf("%s: got %v, want SQLSTATE %s", sql, err, code)
	}
	return *sqlerr.From(err)
}

// Client is a frontend.Client that records a session's output.
type Client struct {
	frontend.Discard
	Lines   []string // the rows, as CSV
	Tag     string   // of the last statement that completed
	Notices []sqlerr.Code
	Input   string // the data for COPY FROM STDIN

	format result.Format
}

// Rows implements frontend.Client.
func (c *Client) Rows(_ []result.Column, format result.Format) frontend.RowWriter {
	c.format = format
	return c
}

// WriteRows implements frontend.RowWriter.
func (c *Client) WriteRows(rows result.Rows) error {
	for row := rows.Start; row < rows.End; row++ {
		c.Lines = append(c.Lines, string(rowformat.AppendCSV(nil, rows.Train, row, c.format.Zone)))
	}
	return nil
}

// Complete implements frontend.Client.
func (c *Client) Complete(tag string) { c.Tag = tag }

// Notify implements frontend.Client.
func (c *Client) Notify(_ frontend.Severity, notice *sqlerr.Error) {
	c.Notices = append(c.Notices, notice.Code)
}

// CopyIn implements frontend.Client.
func (c *Client) CopyIn(context.Context, int, bool) (frontend.CopySource, error) {
	return input{strings.NewReader(c.Input)}, nil
}

type input struct{ *strings.Reader }

func (input) Ready() bool               { return true }
func (input) Charset() *charset.Charset { return charset.UTF8 }

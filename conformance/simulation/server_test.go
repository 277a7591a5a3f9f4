package simulation

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

const (
	dataDir  = "data"
	patience = 30 * time.Second // turns a hang into a failure
)

var epoch = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// machine is a server with its disk, its clock and one client.
type machine struct {
	t      *testing.T
	disk   *vfs.Memory
	clock  *clock.Manual
	server *server.Server
	conn   *pgconn.PgConn
	adjust []func(*server.Config)
}

func newMachine(t *testing.T, disk *vfs.Memory, now time.Time, adjust ...func(*server.Config)) *machine {
	m := &machine{t: t, disk: disk, clock: clock.NewManual(now), adjust: adjust}
	t.Cleanup(m.stop)
	check(t, m.start())
	return m
}

func (m *machine) start() (err error) {
	config := server.Config{DataDir: dataDir, Listen: "127.0.0.1:0", FS: m.disk, Clock: m.clock, Logger: slog.New(slog.DiscardHandler)}
	for _, adjust := range m.adjust {
		adjust(&config)
	}
	if m.server, err = server.Start(m.t.Context(), config); err != nil {
		return err
	}
	m.conn, err = pgconn.Connect(m.t.Context(), "postgres://aurora@"+m.server.Addr().String()+"/aurora?sslmode=disable")
	check(m.t, err)
	return nil
}

func (m *machine) stop() {
	if m.server == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = m.conn.Close(ctx)
	_ = m.server.Shutdown(ctx) // its disk may have failed
	check(m.t, ctx.Err())
	m.server = nil
}

// run gives the sorted rows of each statement. An error that is not the server's fails the test.
func (m *machine) run(sql string) (results []string, failure *pgconn.PgError) {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	all, err := m.conn.Exec(ctx, sql).ReadAll()
	if failure, ok := err.(*pgconn.PgError); ok { //nolint:errorlint // pgconn returns it bare
		return nil, failure
	} else if err != nil {
		m.t.Fatalf("%s: %v", sql, err)
	}
	for _, result := range all {
		var rows []string
		for _, row := range result.Rows {
			rows = append(rows, string(bytes.Join(row, []byte("|"))))
		}
		slices.Sort(rows)
		results = append(results, strings.Join(rows, "\n"))
	}
	return results, nil
}

func (m *machine) must(sql string) []string {
	m.t.Helper()
	results, failure := m.run(sql)
	if failure != nil {
		m.t.Fatalf("%s: %v", sql, failure)
	}
	return results
}

// agree holds some reads to those of another machine.
func (m *machine) agree(twin *machine, reads []string) {
	m.t.Helper()
	sql := strings.Join(reads, ";")
	got, want := m.must(sql), twin.must(sql)
	for i, read := range reads {
		if got[i] != want[i] {
			m.t.Fatalf("%s gives\n%s\nbut without faults\n%s", read, got[i], want[i])
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

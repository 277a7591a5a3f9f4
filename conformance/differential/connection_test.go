package differential

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

// patience is how long a statement may take before it counts as a hang.
const patience = 30 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type connection struct{ *pgconn.PgConn }

func connect(t *testing.T, url string) connection {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	check(t, err)
	return connection{conn}
}

func (c connection) close() { _ = c.Conn().Close() }

// run sends statements as one message, and gives the last result that has columns.
func (c connection) run(sql string) (result, error) {
	o := c.exec(sql)
	return o.result, o.err
}

// outcome is the answer to a message: its last result that has columns, its command tags, and its error.
type outcome struct {
	result
	tags []string
	err  error
}

func (c connection) exec(sql string) outcome {
	if err := c.Conn().SetDeadline(time.Now().Add(patience)); err != nil {
		return outcome{err: err}
	}
	var last result
	var tags []string
	results := c.Exec(context.Background(), sql)
	for results.NextResult() {
		reader := results.ResultReader()
		if fields := reader.FieldDescriptions(); len(fields) > 0 {
			last = result{types: lists.Map(fields, func(f pgconn.FieldDescription) uint32 { return f.DataTypeOID })}
		}
		for reader.NextRow() {
			last.rows = append(last.rows, strings.Join(lists.Map(reader.Values(), showValue), separator))
		}
		tag, _ := reader.Close() // results.Close reports the same error
		tags = append(tags, tag.String())
	}
	return outcome{last, tags, results.Close()}
}

func showValue(value []byte) string {
	if value == nil {
		return "NULL"
	}
	return string(value)
}

// subject is a server in this process, with its disk in memory and a clock that moves only when told.
type subject struct {
	connection
	server *server.Server
	disk   *vfs.Memory
	clock  *clock.Manual
}

var startOfTrial = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// complaints fails a test with whatever the server logs.
type complaints struct{ t *testing.T }

func (c complaints) Write(line []byte) (int, error) {
	c.t.Errorf("the server logs: %s", line)
	return len(line), nil
}

func startSubject(t *testing.T, disk *vfs.Memory, now time.Time, tuned tuning.Options) *subject {
	t.Helper()
	manual := clock.NewManual(now)
	s, err := server.Start(t.Context(), server.Config{
		DataDir: "data", Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", FS: disk, Clock: manual, Tuning: tuned,
		Logger: slog.New(slog.NewTextHandler(complaints{t}, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	check(t, err)
	return &subject{connectTo(t, s), s, disk, manual}
}

func connectTo(t *testing.T, s *server.Server) connection {
	t.Helper()
	return connect(t, "postgres://aurora@"+s.Addr().String()+"/aurora?sslmode=disable")
}

func (s *subject) stop(t *testing.T) {
	t.Helper()
	s.close()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if err := s.server.Shutdown(ctx); err != nil {
		t.Error("shutting down:", err)
	}
}

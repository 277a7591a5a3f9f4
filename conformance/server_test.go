package conformance

import (
	"context"
	"testing"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

// patience is how long a test waits for something that should happen at once.
const patience = 20 * time.Second

var startOfTests = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// testServer is a server in this process, with its disk in memory and a manual clock.
type testServer struct {
	*server.Server
	disk        *vfs.Memory
	clock       *clock.Manual
	log         serverLog
	backup      map[string][]byte // the files of the last one, by name
	adjustments []func(*server.Config)
}

func startServer(t testing.TB, adjustments ...func(*server.Config)) *testServer {
	t.Helper()
	s := &testServer{disk: &vfs.Memory{}, clock: clock.NewManual(startOfTests), adjustments: adjustments}
	s.start(t)
	t.Cleanup(func() { s.stop(t) })
	return s
}

func (s *testServer) start(t testing.TB) {
	t.Helper()
	logger := s.log.logger(t)
	config := server.Config{DataDir: "data", Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", FS: s.disk, Clock: s.clock, Logger: logger}
	for _, adjust := range s.adjustments {
		adjust(&config)
	}
	var err error
	s.Server, err = server.Start(t.Context(), config)
	check(t, err)
}

func (s *testServer) stop(t testing.TB) {
	t.Helper()
	if s.Server == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	defer cancel()
	check(t, s.Shutdown(ctx))
}

func (s *testServer) restart(t *testing.T, crash bool) {
	t.Helper()
	if crash {
		s.disk = s.disk.Crash(nil) // the old server shuts down onto a disk that nobody will read
	}
	s.stop(t)
	s.start(t)
}

func (s *testServer) url() string { return urlOf(s.Addr().String()) }

func urlOf(address string) string { return "postgres://aurora@" + address + "/aurora?sslmode=disable" }

// bounded is a context that turns a hang into a failure.
func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got:\n%v\nwant:\n%v", got, want)
	}
}

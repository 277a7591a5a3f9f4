// Package testbed is what the tests of connectors and of tools share: a server that can be killed, a proxy that cuts connections, and
// ways to wait for what happens in another system.
package testbed

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

// Server is an aurora-sql server, which lasts as long as its test. Its ports change when it is restarted.
type Server struct {
	*Conn // the superuser's, which is replaced at each start
	// Address and HTTPAddress are those of the SQL and HTTP listeners.
	Address, HTTPAddress string
	// Clock is nil for a server in a process of its own.
	Clock *clock.Manual

	t     testing.TB
	log   lockedBuffer
	start func() (stop func())
	stop  func()
}

// Start runs a server in this process, with its disk in memory and a manual clock, which Eventually moves.
func Start(t testing.TB, adjustments ...func(*server.Config)) *Server {
	t.Helper()
	s := &Server{t: t, Clock: clock.NewManual(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))}
	config := configure("data", &vfs.Memory{}, s.Clock, &s.log)
	for _, adjust := range adjustments {
		adjust(&config)
	}
	s.start = func() func() {
		running, err := server.Start(t.Context(), config)
		Check(t, err)
		s.Address, s.HTTPAddress = running.Addr().String(), running.HTTPAddr().String()
		return func() {
			ctx, cancel := context.WithTimeout(context.Background(), Patience)
			defer cancel()
			Check(t, running.Shutdown(ctx))
		}
	}
	return s.begin()
}

// dataVariable tells a copy of the test's program to be a server, and where its data is.
const dataVariable = "AURORA_TESTBED_DATA"

// StartProcess runs a server in a process of its own, with a real disk and clock, so that Stop can kill it. The
// package's TestMain must call Main.
func StartProcess(t testing.TB) *Server {
	t.Helper()
	s, dir := &Server{t: t}, t.TempDir()
	s.start = func() func() {
		process := exec.Command(os.Args[0])
		process.Env, process.Stderr = append(os.Environ(), dataVariable+"="+dir), &s.log
		_, err := process.StdinPipe()
		Check(t, err)
		out, err := process.StdoutPipe()
		Check(t, err)
		Check(t, process.Start())
		kill := func() {
			_ = process.Process.Kill() // it may have ended by itself, which the test finds out
			_ = process.Wait()
		}
		if _, err := fmt.Fscanln(bufio.NewReader(out), &s.Address, &s.HTTPAddress); err != nil {
			kill()
			t.Fatalf("the server did not start: %v", err)
		}
		return kill
	}
	return s.begin()
}

// Main runs a package's tests, or the server that StartProcess has asked for.
func Main(m *testing.M) {
	dir := os.Getenv(dataVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	running, err := server.Start(context.Background(), configure(dir, vfs.OS{}, clock.System{}, os.Stderr))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(running.Addr(), running.HTTPAddr())
	_, _ = io.Copy(io.Discard, os.Stdin) // the pipe closes if the test ends without killing this process
	os.Exit(0)
}

func configure(dir string, fs vfs.FS, clk clock.Clock, log io.Writer) server.Config {
	return server.Config{DataDir: dir, Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", FS: fs, Clock: clk, Logger: slog.New(slog.NewTextHandler(log, nil))}
}

func (s *Server) begin() *Server {
	s.t.Cleanup(func() {
		if s.Stop(); s.t.Failed() {
			log := s.Log()
			s.t.Logf("the end of the server's log:\n%s", log[max(len(log)-4000, 0):])
		}
	})
	s.Resume()
	return s
}

// Stop ends the server. One in a process of its own is killed, with no chance to tidy up.
func (s *Server) Stop() {
	if stop := s.stop; stop != nil {
		s.stop = nil
		stop()
	}
}

// Resume starts a server that has been stopped, on the same data.
func (s *Server) Resume() {
	s.t.Helper()
	s.stop = s.start()
	s.Conn = s.Connect("aurora")
}

// Restart is Stop and then Resume.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	s.Resume()
}

// Connect opens another session.
func (s *Server) Connect(user string) *Conn {
	s.t.Helper()
	return Connect(s.t, "postgres://"+user+"@"+s.Address+"/aurora?sslmode=disable")
}

// Log gives all that the server has logged.
func (s *Server) Log() string { return s.log.String() }

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

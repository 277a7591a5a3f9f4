// Package process starts the servers that the benchmarks measure, each on a directory and a port of its own.
package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Server is a running aurora-sql or PostgreSQL.
type Server struct {
	URL  string
	Conn *pgx.Conn

	dir     string
	command func() *exec.Cmd
	running *exec.Cmd
	exited  chan struct{}
	halt    os.Signal // ends it at once, with its children
}

// Build compiles the server, from the project's root, into a directory that remove deletes.
func Build(ctx context.Context) (binary string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return "", nil, err
	}
	binary, remove = filepath.Join(dir, "aurora-sql"), func() { _ = os.RemoveAll(dir) }
	if _, err := Output(exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/aurora-sql")); err != nil {
		remove()
		return "", nil, err
	}
	return binary, remove, nil
}

// Output runs a command. If that fails, the error has what it printed.
func Output(command *exec.Cmd) (string, error) {
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command.Args[0], err, output)
	}
	return string(output), nil
}

// Aurora starts a binary on a new data directory.
func Aurora(ctx context.Context, binary string) (*Server, error) {
	return launch(ctx, "aurora", syscall.SIGKILL, func(dir, port string) (func() *exec.Cmd, error) {
		return func() *exec.Cmd {
			return exec.Command(binary, "serve", "--data", dir, "--listen", "127.0.0.1:"+port, "--http=")
		}, nil
	})
}

// launch prepares a server in a new directory, and starts it.
func launch(ctx context.Context, database string, halt os.Signal, prepare func(dir, port string) (func() *exec.Cmd, error)) (s *Server, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()
	s = &Server{URL: "postgres://aurora@127.0.0.1:" + port + "/" + database + "?sslmode=disable", halt: halt}
	if s.dir, err = os.MkdirTemp("", "bench-data"); err != nil {
		return nil, err
	}
	if s.command, err = prepare(s.dir, port); err == nil {
		err = s.start(ctx)
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) (err error) {
	command, log, exited := s.command(), &strings.Builder{}, make(chan struct{})
	command.Stderr = log
	if err := command.Start(); err != nil {
		return err
	}
	s.running, s.exited = command, exited
	go func() {
		_ = command.Wait() // it reports the signal
		close(exited)
	}()
	for {
		if s.Conn, err = pgx.Connect(ctx, s.URL); err == nil || ctx.Err() != nil {
			return err
		}
		select {
		case <-exited:
			return errors.New("the server has ended: " + log.String())
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (s *Server) kill() {
	if s.running != nil {
		_ = s.running.Process.Signal(s.halt) // it may have ended
		<-s.exited
	}
}

// Crash kills the server, and starts it again on the same data.
func (s *Server) Crash(ctx context.Context) error {
	s.kill()
	return s.start(ctx)
}

// Stop kills the server, and deletes its data.
func (s *Server) Stop() {
	s.kill()
	_ = os.RemoveAll(s.dir)
}

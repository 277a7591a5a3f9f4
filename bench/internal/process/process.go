// Package process builds and starts the servers that the benchmarks measure, each on a directory and a port of its own.
package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Server is a running aurora-sql, PostgreSQL or Kafka.
type Server struct {
	Address string
	URL     string    // empty for Kafka
	Conn    *pgx.Conn // nil for Kafka

	dir     string
	connect connector
	command func() *exec.Cmd
	running *exec.Cmd
	exited  chan struct{}
	halt    os.Signal // ends it at once, with its children
}

// connector fails until a server is ready.
type connector func(context.Context, *Server) error

func connectTo(database string) connector {
	return func(ctx context.Context, s *Server) (err error) {
		s.URL = "postgres://aurora@" + s.Address + "/" + database + "?sslmode=disable"
		s.Conn, err = pgx.Connect(ctx, s.URL)
		return err
	}
}

// Output runs a command. If that fails, the error has what it printed.
func Output(command *exec.Cmd) (string, error) {
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command.Args[0], err, output)
	}
	return string(output), nil
}

// Aurora starts a binary on a new data directory, with any further flags of serve.
func Aurora(ctx context.Context, binary string, flags ...string) (*Server, error) {
	return launch(ctx, connectTo("aurora"), syscall.SIGKILL, func(dir, port string) (func() *exec.Cmd, error) {
		return func() *exec.Cmd {
			return exec.Command(binary, append([]string{"serve", "--data", dir, "--listen", "127.0.0.1:" + port, "--http="}, flags...)...)
		}, nil
	})
}

// FreePort finds a port of the loopback interface on which nothing listens.
func FreePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// launch prepares a server in a new directory, and starts it.
func launch(ctx context.Context, connect connector, halt os.Signal, prepare func(dir, port string) (func() *exec.Cmd, error)) (s *Server, err error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	s = &Server{Address: "127.0.0.1:" + port, connect: connect, halt: halt}
	if s.dir, err = os.MkdirTemp("", "bench-data"); err != nil {
		return nil, err
	}
	if s.command, err = prepare(s.dir, port); err == nil {
		err = s.start(ctx, s.command())
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, command *exec.Cmd) error {
	log, exited := &strings.Builder{}, make(chan struct{})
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
		if err := s.connect(ctx, s); err == nil || ctx.Err() != nil {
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
	return s.start(ctx, s.command())
}

// CrashOnto is Crash, after which aurora-sql has only the CPUs of a list such as "0,1". It needs taskset.
func (s *Server) CrashOnto(ctx context.Context, cpus string) error {
	s.kill()
	return s.start(ctx, exec.Command("taskset", append([]string{"--cpu-list", cpus}, s.command().Args...)...))
}

// Shutdown has the server end in good order, and waits for that.
func (s *Server) Shutdown() error {
	if err := s.running.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	<-s.exited
	if state := s.running.ProcessState; !state.Success() {
		return fmt.Errorf("the server has ended with %s: %s", state, s.running.Stderr)
	}
	return nil
}

// Stop kills the server, and deletes its data.
func (s *Server) Stop() {
	s.kill()
	_ = os.RemoveAll(s.dir)
}

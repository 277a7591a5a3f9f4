package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"

	"github.com/jackc/pgx/v5"
)

// server is a process with a new data directory and the benchmark's queries.
type server struct {
	url, dir string
	process  *exec.Cmd
	conn     *pgx.Conn
}

var loggedAddress = regexp.MustCompile(`msg=listening address=(\S+)`)

func start(ctx context.Context, binary string, p policy) (s *server, err error) {
	s = &server{}
	if s.dir, err = os.MkdirTemp("", "overload-data"); err != nil {
		return nil, err
	}
	s.process = exec.CommandContext(ctx, binary, "serve", "--data", s.dir, "--listen", "127.0.0.1:0", "--http=")
	log, err := s.process.StderrPipe()
	if err = errors.Join(err, s.process.Start()); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(log).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, log) }()
	if address := loggedAddress.FindStringSubmatch(line); address == nil {
		err = fmt.Errorf("the server logged %q", line)
	} else {
		s.url = "postgres://aurora@" + address[1] + "/aurora?sslmode=disable"
		s.conn, err = pgx.Connect(ctx, s.url)
	}
	if err == nil {
		_, err = s.conn.Exec(ctx, schema(p))
	}
	if err != nil {
		s.stop()
	}
	return s, err
}

func (s *server) stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait() // it reports the signal
	_ = os.RemoveAll(s.dir)
}

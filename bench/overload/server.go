package main

import (
	"context"

	"aurora-sql/bench/internal/process"
)

// server is a process with a new data directory and the benchmark's queries.
type server struct{ *process.Server }

func start(ctx context.Context, binary string, p policy) (*server, error) {
	s, err := process.Aurora(ctx, binary)
	if err != nil {
		return nil, err
	}
	if _, err := s.Conn.Exec(ctx, schema(p)); err != nil {
		s.Stop()
		return nil, err
	}
	return &server{s}, nil
}

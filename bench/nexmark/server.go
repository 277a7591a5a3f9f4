package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"aurora-sql/bench/internal/process"
)

const pollInterval = 20 * time.Millisecond

// server is a process with a new data directory and the three streams.
type server struct{ *process.Server }

func start(ctx context.Context, binary string, flags ...string) (server, error) {
	p, err := process.Aurora(ctx, binary, flags...)
	if err != nil {
		return server{}, err
	}
	s := server{p}
	if err := s.exec(ctx, schema); err != nil {
		s.Stop()
		return server{}, err
	}
	return s, nil
}

func (s server) exec(ctx context.Context, sql string) error {
	_, err := s.Conn.Exec(ctx, sql)
	return err
}

// measure follows the events from COPY, through the durable log and the query, to a reading client.
func (s server) measure(ctx context.Context, q query, batches iter.Seq[batch]) (process.Cost, error) {
	reader, err := s.subscribe(ctx, q.continuous(), receiveBytes)
	if err != nil {
		return process.Cost{}, err
	}
	defer reader.close()
	return process.Measure(s.Usage, func() error {
		if err := s.load(ctx, q.inputs(), batches); err != nil {
			return err
		}
		return s.catchUp(ctx)
	})
}

// load sends the batches, and then closes all their windows.
func (s server) load(ctx context.Context, streams []stream, batches iter.Seq[batch]) error {
	for b := range batches {
		for _, into := range streams {
			sql := "COPY " + streamNames[into] + " FROM STDIN (FORMAT csv)"
			if _, err := s.Conn.PgConn().CopyFrom(ctx, bytes.NewReader(b[into]), sql); err != nil {
				return err
			}
		}
	}
	return s.closeWindows(ctx, streams)
}

func (s server) closeWindows(ctx context.Context, streams []stream) error {
	for _, into := range streams {
		if err := s.exec(ctx, "ADVANCE STREAM "+streamNames[into]+" TO '2026-01-01'"); err != nil {
			return err
		}
	}
	return nil
}

// catchUp waits until the only query has sent the results of every commit. It must have skipped no row.
func (s server) catchUp(ctx context.Context) error {
	for ; ; time.Sleep(pollInterval) {
		var lag, skipped int64
		err := s.Conn.QueryRow(ctx, "SELECT lag, late_rows + error_rows + shed_rows FROM aurora.queries").Scan(&lag, &skipped)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return errors.New("the query has failed before the end of its input")
		case skipped > 0:
			return fmt.Errorf("the query has skipped %d rows", skipped)
		case err != nil || lag == 0:
			return err
		}
	}
}

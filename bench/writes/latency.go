package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	samples = 2000
	oneRow  = "INSERT INTO s VALUES ('a', '2025-01-01 00:00:00', 1)"
)

func latencyTrials() (trials []trial) {
	for _, percent := range []float64{50, 99} {
		trials = append(trials, trial{
			fmt.Sprintf("From an INSERT to another client, p%g", percent), "%.3f ms",
			func(ctx context.Context, c contender) (float64, error) {
				delays, err := c.delays(ctx)
				if err != nil {
					return 0, err
				}
				return quantile(delays, percent/100), nil
			},
		})
	}
	return trials
}

// delays are from sending an INSERT until a second connection has the row or, from PostgreSQL, a NOTIFY.
func (c contender) delays(ctx context.Context) (milliseconds []float64, err error) {
	reader, err := pgconn.Connect(ctx, c.URL)
	if err != nil {
		return nil, err
	}
	defer reader.Close(ctx)
	insert, arrival := oneRow+"; NOTIFY s", func() error { return reader.WaitForNotification(ctx) }
	if c.isPostgres {
		err = reader.Exec(ctx, "LISTEN s").Close()
	} else {
		insert = oneRow
		arrival, err = c.follow(ctx, reader)
	}
	for i := 0; i < samples && err == nil; i++ {
		began := time.Now()
		answer := c.Conn.PgConn().Exec(ctx, insert)
		if err = arrival(); err == nil {
			milliseconds = append(milliseconds, millisecondsSince(began))
			err = answer.Close()
		}
	}
	return milliseconds, err
}

// follow starts a continuous query, and gives a way to wait for its next row.
func (c contender) follow(ctx context.Context, reader *pgconn.PgConn) (arrival func() error, err error) {
	if _, err := c.Conn.Exec(ctx, oneRow); err != nil {
		return nil, err
	}
	result := reader.ExecParams(ctx, "SELECT v + 1 FROM s WHERE v > 0 SINCE BEGINNING", nil, nil, nil, nil)
	arrival = func() error {
		if result.NextRow() {
			return nil
		}
		_, err := result.Close()
		return fmt.Errorf("the query has ended: %w", err)
	}
	return arrival, arrival()
}

package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"aurora-sql/bench/internal/process"
)

// probeInterval is how often a commit is timed.
const probeInterval = 5 * time.Millisecond

// measureLatency times updates of the marker while pgbench runs. Each goes from just before its COMMIT is sent to the
// primary, until a cursor has it from a view that pgbench's own transactions change too.
func measureLatency(ctx context.Context, primary, ours *process.Server) error {
	err := execute(ctx, ours, "ALTER SOURCE bank RESUME",
		"CREATE MATERIALIZED VIEW balance AS SELECT n, sum(bbalance) FROM marker, pgbench_branches GROUP BY n",
		"BEGIN", "DECLARE changes CURSOR FOR SELECT n FROM balance EMIT CHANGES")
	if err != nil {
		return err
	}
	loaded := make(chan error, 1)
	go func() {
		_, err := process.Output(pgbench(ctx, primary, "--no-vacuum", "--protocol", "prepared", "--client", "4", "--rate", strconv.Itoa(*rate), "--time", strconv.Itoa(*seconds)))
		loaded <- err
	}()
	var toCommit, toView []time.Duration
	for n, due := *rounds+1, time.Tick(probeInterval); ; n++ {
		select {
		case err := <-loaded:
			if err == nil {
				fmt.Printf("\n| From sending COMMIT, at %d transactions a second | Median | 99th percentile |\n|---|---|---|\n", *rate)
				printLatency("Until PostgreSQL answers", toCommit)
				printLatency("Until a view's reader has the change", toView)
			}
			return err
		case <-due:
		}
		if err := execute(ctx, primary, fmt.Sprint("BEGIN; UPDATE marker SET n = ", n)); err != nil {
			return err
		}
		began := time.Now()
		if err := execute(ctx, primary, "COMMIT"); err != nil {
			return err
		}
		toCommit = append(toCommit, time.Since(began))
		if err := fetchUntil(ctx, ours, strconv.Itoa(n)); err != nil {
			return err
		}
		toView = append(toView, time.Since(began))
	}
}

func fetchUntil(ctx context.Context, s *process.Server, marker string) error {
	for {
		results, err := s.Conn.PgConn().Exec(ctx, "FETCH 1 changes").ReadAll()
		if err != nil {
			return err
		}
		for _, row := range results[0].Rows {
			if string(row[0]) == marker {
				return nil
			}
		}
	}
}

func printLatency(name string, times []time.Duration) {
	fmt.Printf("| %s | %.2f ms | %.2f ms |\n", name, quantile(times, 0.5).Seconds()*1e3, quantile(times, 0.99).Seconds()*1e3)
}

package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"aurora-sql/bench/internal/process"
)

// contender is a server that copies the primary's tables.
type contender struct {
	*process.Server
	name                  string
	create, pause, resume string
	copied                string // a query that is true once it has the first rows
	// usage gives the means to measure the process that applies the changes, once that is running.
	usage func(context.Context) (func() (process.Usage, error), error)

	elapsed, cpu []time.Duration
}

func mirror(s, primary *process.Server) *contender {
	return &contender{
		Server: s, name: "aurora-sql", copied: "SELECT count(*) = 1 FROM marker",
		create: "CREATE SOURCE bank FROM postgres WITH (dsn = '" + primary.URL + "', publication = 'everything')",
		pause:  "ALTER SOURCE bank PAUSE", resume: "ALTER SOURCE bank RESUME",
		usage: func(context.Context) (func() (process.Usage, error), error) { return s.Usage, nil },
	}
}

func subscriber(s, primary *process.Server) *contender {
	return &contender{
		Server: s, name: "PostgreSQL's subscriber", copied: "SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel",
		create: "CREATE SUBSCRIPTION bank CONNECTION '" + primary.URL + "' PUBLICATION everything",
		pause:  "ALTER SUBSCRIPTION bank DISABLE", resume: "ALTER SUBSCRIPTION bank ENABLE",
		usage: func(ctx context.Context) (func() (process.Usage, error), error) {
			var worker int
			err := s.Conn.QueryRow(ctx, "SELECT pid FROM pg_stat_subscription WHERE relid IS NULL").Scan(&worker)
			return func() (process.Usage, error) { return process.UsageOf(worker) }, err
		},
	}
}

// compare has each contender in turn, with the machine to itself, apply the same backlogs.
func compare(ctx context.Context, primary *process.Server, contenders ...*contender) error {
	for _, c := range contenders {
		if err := execute(ctx, c.Server, c.create); err != nil {
			return err
		}
		if err := await(ctx, c.Server, c.copied); err != nil {
			return err
		}
		if err := c.rest(ctx, primary); err != nil {
			return err
		}
	}
	for round := 1; round <= *rounds; round++ {
		load := pgbench(ctx, primary, "--no-vacuum", "--protocol", "prepared", "--transactions", strconv.Itoa(*transactions))
		load.Env = append(os.Environ(), "PGOPTIONS=--synchronous_commit=off") // only to make the backlog sooner
		if _, err := process.Output(load); err != nil {
			return err
		}
		if err := execute(ctx, primary, fmt.Sprint("UPDATE marker SET n = ", round), "CHECKPOINT"); err != nil {
			return err
		}
		for _, c := range contenders {
			if err := c.catchUp(ctx, primary, round); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	fmt.Print("| Applying a backlog | Transactions a second | Its own CPU for each |\n|---|---|---|\n")
	for _, c := range contenders {
		n := float64(*transactions)
		fmt.Printf("| %s | %.0f | %.1f µs |\n", c.name, n/quantile(c.elapsed, 0.5).Seconds(), quantile(c.cpu, 0.5).Seconds()*1e6/n)
	}
	return nil
}

// catchUp times a contender from when it takes up its slot until a reader sees the last transaction.
func (c *contender) catchUp(ctx context.Context, primary *process.Server, round int) error {
	if err := execute(ctx, c.Server, c.resume); err != nil {
		return err
	}
	if err := await(ctx, primary, "SELECT bool_or(active) FROM pg_replication_slots"); err != nil {
		return err
	}
	usage, err := c.usage(ctx)
	if err != nil {
		return err
	}
	cost, err := process.Measure(usage, func() error { return await(ctx, c.Server, fmt.Sprintf("SELECT n = %d FROM marker", round)) })
	if err != nil {
		return err
	}
	c.elapsed, c.cpu = append(c.elapsed, cost.Elapsed), append(c.cpu, cost.CPU)
	if err := c.verify(ctx, primary); err != nil {
		return err
	}
	return c.rest(ctx, primary)
}

func (c *contender) verify(ctx context.Context, primary *process.Server) error {
	const sums = `SELECT concat_ws(' ', (SELECT sum(abalance::bigint * aid) FROM pgbench_accounts), (SELECT sum(tbalance::bigint * tid) FROM pgbench_tellers),
		(SELECT sum(bbalance) FROM pgbench_branches), (SELECT count(*) FROM pgbench_history))`
	var got, want string
	if err := c.Conn.QueryRow(ctx, sums).Scan(&got); err != nil {
		return err
	}
	if err := primary.Conn.QueryRow(ctx, sums).Scan(&want); err != nil || got == want {
		return err
	}
	return fmt.Errorf("its tables sum to %s, and the primary's to %s", got, want)
}

// rest leaves a contender nothing to do while another has its turn.
func (c *contender) rest(ctx context.Context, primary *process.Server) error {
	if err := execute(ctx, c.Server, c.pause, "CHECKPOINT"); err != nil {
		return err
	}
	return await(ctx, primary, "SELECT NOT bool_or(active) FROM pg_replication_slots")
}

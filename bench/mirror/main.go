// Command mirror measures a mirror of pgbench's tables: how fast it applies a backlog, beside PostgreSQL's own logical
// subscriber, and how soon a commit reaches a view under a steady load. It needs PostgreSQL's programs. Run it from the
// project's root, on a machine that is doing nothing else:
//
//	go run ./bench/mirror
package main

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"aurora-sql/bench/internal/process"
)

var (
	scale        = flag.Int("scale", 10, "pgbench's scale, of 100,000 accounts each")
	transactions = flag.Int("transactions", 100_000, "how many a backlog has")
	rounds       = flag.Int("rounds", 3, "how many backlogs there are; the median counts")
	rate         = flag.Int("rate", 1000, "the transactions a second of the steady load")
	seconds      = flag.Int("seconds", 20, "how long that lasts")
)

// The table marker has one number, which tells how far a copy has got.
const createMarker = "CREATE TABLE marker (id int PRIMARY KEY, n int)"

func main() { process.Main(run) }

func run(ctx context.Context, binary string) error {
	primary, err := process.Postgres(ctx, "--wal_level=logical")
	if err != nil {
		return err
	}
	defer primary.Stop()
	ours, err := process.Aurora(ctx, binary)
	if err != nil {
		return err
	}
	defer ours.Stop()
	theirs, err := process.Postgres(ctx, "--wal_retrieve_retry_interval=100ms")
	if err != nil {
		return err
	}
	defer theirs.Stop()

	if err := initialize(ctx, primary, "dtgvp", "INSERT INTO marker VALUES (1, 0)", "CREATE PUBLICATION everything FOR ALL TABLES"); err != nil {
		return err
	}
	if err := initialize(ctx, theirs, "dtp"); err != nil {
		return err
	}
	if err := compare(ctx, primary, mirror(ours, primary), subscriber(theirs, primary)); err != nil {
		return err
	}
	return measureLatency(ctx, primary, ours)
}

// initialize runs some of pgbench's steps of initialization, and then more statements.
func initialize(ctx context.Context, s *process.Server, steps string, statements ...string) error {
	if _, err := process.Output(pgbench(ctx, s, "--initialize", "--init-steps", steps, "--scale", strconv.Itoa(*scale))); err != nil {
		return err
	}
	return execute(ctx, s, append([]string{createMarker, "ALTER TABLE pgbench_history REPLICA IDENTITY FULL"}, statements...)...)
}

func pgbench(ctx context.Context, s *process.Server, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, process.PostgresProgram("pgbench"), append(args, s.URL)...)
}

func execute(ctx context.Context, s *process.Server, statements ...string) error {
	for _, sql := range statements {
		if _, err := s.Conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}

// await asks a server until a query gives true.
func await(ctx context.Context, s *process.Server, sql string) error {
	for poll := time.Tick(2 * time.Millisecond); ; <-poll {
		var done bool
		if err := s.Conn.QueryRow(ctx, sql, pgx.QueryExecModeSimpleProtocol).Scan(&done); err != nil || done {
			return err
		}
	}
}

func quantile(values []time.Duration, q float64) time.Duration {
	slices.Sort(values)
	return values[int(q*float64(len(values)))]
}

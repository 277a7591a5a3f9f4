// Command writes measures small durable writes beside PostgreSQL's: how soon a row reaches another
// client, and how many INSERTs pgbench gets through. With -tables it measures the indexes, locks and DDL of a
// table instead. It needs PostgreSQL's programs. Run it from the project's root, on a machine that is doing nothing else:
//
//	go run ./bench/writes
package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"time"

	"aurora-sql/bench/internal/process"
)

var (
	seconds = flag.Int("seconds", 5, "how long each run of pgbench lasts")
	rounds  = flag.Int("rounds", 3, "how often the two servers take turns; the median counts")
	tables  = flag.Bool("tables", false, "measure a table's indexes, locks and DDL")
)

// contender is a server with an empty relation s, which has no index.
type contender struct {
	*process.Server
	isPostgres bool
}

// trial gives one figure.
type trial struct {
	name, format string
	run          func(context.Context, contender) (float64, error)
}

func main() { process.Main(run) }

func run(ctx context.Context, binary string) error {
	ours, err := process.Aurora(ctx, binary)
	if err != nil {
		return err
	}
	defer ours.Stop()
	theirs, err := process.Postgres(ctx)
	if err != nil {
		return err
	}
	defer theirs.Stop()

	trials := slices.Concat(latencyTrials(), rateTrials())
	if *tables {
		trials = tableTrials()
	}
	fmt.Print("| Trial | aurora-sql | PostgreSQL | Ratio |\n|---|---|---|---|\n")
	for _, t := range trials {
		var figures [2][]float64
		for range *rounds {
			for i, c := range []contender{{ours, false}, {theirs, true}} {
				figure, err := c.attempt(ctx, t)
				if err != nil {
					return fmt.Errorf("%s: %w", t.name, err)
				}
				figures[i] = append(figures[i], figure)
			}
		}
		a, b := quantile(figures[0], 0.5), quantile(figures[1], 0.5)
		fmt.Printf("| %s | "+t.format+" | "+t.format+" | %.2f |\n", t.name, a, b, a/b)
	}
	return nil
}

// attempt leaves the server nothing to write out while the other has its turn.
func (c contender) attempt(ctx context.Context, t trial) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(*seconds)*time.Second+2*time.Minute)
	defer cancel()
	kind := "STREAM"
	if c.isPostgres {
		kind = "TABLE"
	}
	if err := c.exec(ctx, "CREATE "+kind+" s (k text, ts timestamptz, v int)"); err != nil {
		return 0, err
	}
	figure, err := t.run(ctx, c)
	if err != nil {
		return 0, err
	}
	return figure, c.exec(ctx, "DROP "+kind+" s", "CHECKPOINT")
}

// exec runs each statement in a transaction of its own.
func (c contender) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := c.Conn.PgConn().Exec(ctx, statement).Close(); err != nil {
			return err
		}
	}
	return nil
}

func millisecondsSince(began time.Time) float64 {
	return float64(time.Since(began)) / float64(time.Millisecond)
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)))]
}

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"aurora-sql/bench/internal/process"
	"aurora-sql/bench/nexmark/flink"
)

const rateHeader = "| Query | Events read | Results | Events a CPU-second | CPU-seconds | Seconds | Peak MiB |" +
	" Flink's events a CPU-second | CPU-seconds | Seconds | Peak MiB | CPU ratio |"

func rateCells(events int, c process.Cost) string {
	return fmt.Sprintf("%.0f | %s", float64(events)/c.CPU.Seconds(), costCells(c))
}

// compareOnKafka has the two engines take turns at the same topics of one broker.
func compareOnKafka(ctx context.Context, binary string, queries []query) error {
	broker, err := process.Kafka(ctx)
	if err != nil {
		return err
	}
	defer broker.Stop()
	data, err := produce(ctx, broker.Address, "", generate(*events, *seed))
	if err != nil {
		return err
	}
	if *noFlink {
		return printCosts(queries, func(q query) (process.Cost, error) {
			cost, _, err := measureOnKafka(ctx, binary, q, data)
			return cost, err
		})
	}
	warmUp, err := produce(ctx, broker.Address, "warm-up-", generate(*events/warmUpShare, *seed))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bench-kafka")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	theirs, err := flink.Find(ctx, *flinkDir)
	if err == nil {
		theirs, err = theirs.WithKafka(ctx, filepath.Join(dir, "jars"))
	}
	if err != nil {
		return err
	}

	fmt.Print(rateHeader, "\n|---|---|---|---|---|---|---|---|---|---|---|---|\n")
	for _, q := range queries {
		a, ourRows, err := measureOnKafka(ctx, binary, q, data)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		b, theirRows, err := measureFlinkOnKafka(ctx, theirs, q, warmUp, data, filepath.Join(dir, "results"))
		if err != nil {
			return fmt.Errorf("%s on Flink: %w", q.name, err)
		}
		if ourRows != theirRows {
			return fmt.Errorf("%s: the results differ: %d rows, and %d on Flink", q.name, ourRows.rows, theirRows.rows)
		}
		read := data.eventsOf(q)
		fmt.Printf("| %s | %d | %d | %s | %s | %.1f |\n", q.name, read, ourRows.rows, rateCells(read, a), rateCells(read, b), b.CPU.Seconds()/a.CPU.Seconds())
	}
	return nil
}

func measureFlinkOnKafka(ctx context.Context, theirs flink.Installation, q query, warmUp, data topics, results string) (process.Cost, digest, error) {
	defer os.RemoveAll(results)
	cost, err := theirs.Measure(ctx, flink.Trial{
		Query: q.name, WarmUp: flink.Topics(warmUp.broker, warmUp.prefix), Data: flink.Topics(data.broker, data.prefix), Results: results,
	})
	if err != nil {
		return cost, digest{}, err
	}
	rows, err := digestFiles(results)
	return cost, rows, err
}

// measureOnKafka gives the query a new server. The query is persistent, so that its state is checkpointed as Flink's is.
func measureOnKafka(ctx context.Context, binary string, q query, data topics) (cost process.Cost, rows digest, err error) {
	s, err := start(ctx, binary)
	if err != nil {
		return cost, rows, err
	}
	defer s.Stop()
	cost, err = process.Measure(s.Usage, func() error {
		if err := s.exec(ctx, "CREATE STREAM result AS "+q.sql); err != nil {
			return err
		}
		if err := s.consume(ctx, q, data); err != nil {
			return err
		}
		if err := s.catchUp(ctx); err != nil {
			return err
		}
		return s.exec(ctx, "CHECKPOINT")
	})
	if err == nil {
		rows, err = s.digest(ctx, "TABLE history.result")
	}
	return cost, rows, err
}

// consume reads a query's topics to their end, and then closes all their windows.
func (s server) consume(ctx context.Context, q query, data topics) error {
	var sources string
	for _, into := range q.inputs() {
		sources += fmt.Sprintf("CREATE SOURCE %[1]s_in INTO %[1]s FROM kafka WITH (brokers = '%s', topic = '%s', format = 'json');",
			streamNames[into], data.broker, data.name(into))
	}
	if err := s.exec(ctx, sources); err != nil {
		return err
	}
	for ; ; time.Sleep(5 * pollInterval) { // each answer costs the server CPU time
		var rows int
		var failure *string
		switch err := s.Conn.QueryRow(ctx, "SELECT sum(rows)::bigint, max(last_error) FROM aurora.connectors").Scan(&rows, &failure); {
		case err != nil:
			return err
		case failure != nil:
			return fmt.Errorf("a source has failed: %s", *failure)
		case rows >= data.eventsOf(q):
			return s.closeWindows(ctx, q.inputs())
		}
	}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"

	"aurora-sql/bench/internal/process"
	"aurora-sql/bench/nexmark/flink"
)

// warmUpShare is the part of the events, one in so many, on which Flink's JVM first compiles the query.
const warmUpShare = 5

const costHeader = "| Query | CPU-seconds | Seconds | Peak MiB |"

func costCells(c process.Cost) string {
	return fmt.Sprintf("%.2f | %.2f | %d", c.CPU.Seconds(), c.Elapsed.Seconds(), c.PeakMiB)
}

// compareWithFlink has the two engines take turns, query by query.
func compareWithFlink(ctx context.Context, binary string, queries []query) error {
	batches := inMemory(generate(*events, *seed))
	if *noFlink {
		return printCosts(queries, func(q query) (process.Cost, error) { return measureAlone(ctx, binary, q, batches) })
	}
	theirs, err := flink.Find(ctx, *flinkDir)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bench-events")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	warmUp, full := filepath.Join(dir, "warm-up"), filepath.Join(dir, "full")
	if err := errors.Join(writeFiles(warmUp, generate(*events/warmUpShare, *seed)), writeFiles(full, batches)); err != nil {
		return err
	}

	fmt.Print(costHeader, " Flink's CPU-seconds | Seconds | Peak MiB | CPU ratio |\n|---|---|---|---|---|---|---|---|\n")
	var ratios []float64
	for _, q := range queries {
		a, err := measureAlone(ctx, binary, q, batches)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		b, err := theirs.Measure(ctx, flink.Trial{Query: q.name, WarmUp: flink.Files(warmUp), Data: flink.Files(full)})
		if err != nil {
			return fmt.Errorf("%s on Flink: %w", q.name, err)
		}
		ratio := b.CPU.Seconds() / a.CPU.Seconds()
		ratios = append(ratios, ratio)
		fmt.Printf("| %s | %s | %s | %.1f |\n", q.name, costCells(a), costCells(b), ratio)
	}
	fmt.Printf("| Geometric mean | | | | | | | %.1f |\n", geometricMean(ratios))
	return nil
}

// printCosts is the table without Flink.
func printCosts(queries []query, measure func(query) (process.Cost, error)) error {
	fmt.Print(costHeader, "\n|---|---|---|---|\n")
	var seconds []float64
	for _, q := range queries {
		cost, err := measure(q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		seconds = append(seconds, cost.CPU.Seconds())
		fmt.Printf("| %s | %s |\n", q.name, costCells(cost))
	}
	fmt.Printf("| Geometric mean | %.2f | | |\n", geometricMean(seconds))
	return nil
}

// measureAlone gives the query a new server, so that the peak of memory is its own.
func measureAlone(ctx context.Context, binary string, q query, batches iter.Seq[batch]) (process.Cost, error) {
	s, err := start(ctx, binary)
	if err != nil {
		return process.Cost{}, err
	}
	defer s.Stop()
	return s.measure(ctx, q, batches)
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, v := range values {
		logs += math.Log(v)
	}
	return math.Exp(logs / float64(len(values)))
}

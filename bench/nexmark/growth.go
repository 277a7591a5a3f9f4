package main

import (
	"context"
	"fmt"
	"iter"

	"aurora-sql/bench/internal/process"
)

const (
	growthFactor = 10

	// Each stream keeps only so much of its log. The query is waited for often enough to stay within that.
	keptBytes       = "2 GB"
	batchesPerPause = 100
)

// compareSizes runs each query on more events, and then compares the kinds of window.
func compareSizes(ctx context.Context, binary string, queries []query) error {
	few, many := *events, *events*growthFactor
	fmt.Printf("| Query | CPU ns an event, of %d | Of %d | Ratio | Peak MiB, of %[1]d | Of %[2]d |\n|---|---|---|---|---|---|\n", few, many)
	for _, q := range queries {
		var costs [2]process.Cost
		for i, size := range []int{few, many} {
			var err error
			if costs[i], err = measureCapped(ctx, binary, q, size); err != nil {
				return fmt.Errorf("%s on %d events: %w", q.name, size, err)
			}
		}
		a, b := nanosEach(costs[0], few), nanosEach(costs[1], many)
		fmt.Printf("| %s | %.0f | %.0f | %.2f | %d | %d |\n", q.name, a, b, b/a, costs[0].PeakMiB, costs[1].PeakMiB)
	}
	fmt.Println()
	return compareWindows(ctx, binary)
}

// measureCapped needs no room for all the events, in memory or on disk.
func measureCapped(ctx context.Context, binary string, q query, events int) (process.Cost, error) {
	s, err := start(ctx, binary)
	if err != nil {
		return process.Cost{}, err
	}
	defer s.Stop()
	for _, name := range streamNames {
		if err := s.exec(ctx, "ALTER STREAM "+name+" SET (max_bytes = '"+keptBytes+"')"); err != nil {
			return process.Cost{}, err
		}
	}
	return s.measure(ctx, q, s.paced(ctx, generate(events, *seed)))
}

// paced lets the query catch up now and then. If it has failed, the batches end, and measure reports why.
func (s server) paced(ctx context.Context, batches iter.Seq[batch]) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		sent := 0
		for b := range batches {
			if !yield(b) {
				return
			}
			if sent++; sent%batchesPerPause == 0 && s.catchUp(ctx) != nil {
				return
			}
		}
	}
}

func nanosEach(c process.Cost, count int) float64 { return float64(c.CPU) / float64(count) }

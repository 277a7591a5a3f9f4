package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"aurora-sql/bench/internal/process"
)

// rounds is how often a replay is timed; the median counts.
const rounds = 3

// replay runs a query over the stored commits, with no client at work, and leaves nothing behind.
type replay func(server, context.Context, query) (process.Cost, error)

var replays = []struct {
	name string
	run  replay
}{
	{"A materialized view", server.replayIntoView},
	{"A client that drops it", server.replayToClient},
}

// compareCores loads the events once, and then restarts the server for each run.
func compareCores(ctx context.Context, binary string, queries []query) error {
	first, second, _ := strings.Cut(*cpus, ",")
	if first == "" || second == "" || first == second || strings.ContainsAny(first+second, ",-") {
		return errors.New("-cpus must name two CPUs, as in 0,1")
	}
	s, err := start(ctx, binary)
	if err != nil {
		return err
	}
	defer s.Stop()
	if err := s.load(ctx, []stream{person, auction, bid}, generate(*events, *seed)); err != nil {
		return err
	}
	fmt.Print("| Query | The result goes to | Seconds on one core | On two | Speed-up | CPU-seconds on one | On two |\n|---|---|---|---|---|---|---|\n")
	for _, q := range queries {
		for _, r := range replays {
			one, two, err := s.takeTurns(ctx, r.run, q, first, *cpus)
			if err != nil {
				return fmt.Errorf("%s: %w", q.name, err)
			}
			fmt.Printf("| %s | %s | %.2f | %.2f | %.2f | %.2f | %.2f |\n", q.name, r.name,
				one.Elapsed.Seconds(), two.Elapsed.Seconds(), one.Elapsed.Seconds()/two.Elapsed.Seconds(), one.CPU.Seconds(), two.CPU.Seconds())
		}
	}
	return nil
}

// takeTurns gives the median run on each of two lists of CPUs, after one run that warms the page cache.
func (s server) takeTurns(ctx context.Context, r replay, q query, few, many string) (onFew, onMany process.Cost, err error) {
	if _, err := s.replayOn(ctx, many, r, q); err != nil {
		return onFew, onMany, err
	}
	var runs [2][]process.Cost
	for range rounds {
		for i, list := range []string{few, many} {
			cost, err := s.replayOn(ctx, list, r, q)
			if err != nil {
				return onFew, onMany, err
			}
			runs[i] = append(runs[i], cost)
		}
	}
	elapsed := func(c process.Cost) time.Duration { return c.Elapsed }
	return median(runs[0], elapsed), median(runs[1], elapsed), nil
}

func (s server) replayOn(ctx context.Context, cpus string, r replay, q query) (process.Cost, error) {
	// The checkpoint leaves the next process nothing to recover or to write out.
	if err := s.exec(ctx, "CHECKPOINT"); err != nil {
		return process.Cost{}, err
	}
	if err := s.CrashOnto(ctx, cpus); err != nil {
		return process.Cost{}, err
	}
	return r(s, ctx, q)
}

func (s server) replayIntoView(ctx context.Context, q query) (process.Cost, error) {
	cost, err := process.Measure(s.Usage, func() error { return s.exec(ctx, "CREATE MATERIALIZED VIEW result AS "+q.sql) })
	if err != nil {
		return cost, err
	}
	return cost, s.exec(ctx, "DROP MATERIALIZED VIEW result")
}

func (s server) replayToClient(ctx context.Context, q query) (process.Cost, error) {
	return process.Measure(s.Usage, func() error {
		reader, err := s.subscribe(ctx, q.continuous()+" SINCE POSITION 1", dropBytes)
		if err != nil {
			return err
		}
		defer reader.close()
		return s.catchUp(ctx)
	})
}

func median(runs []process.Cost, by func(process.Cost) time.Duration) process.Cost {
	slices.SortFunc(runs, func(a, b process.Cost) int { return cmp.Compare(by(a), by(b)) })
	return runs[len(runs)/2]
}

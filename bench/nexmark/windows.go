package main

import (
	"context"
	"fmt"
	"iter"
	"time"

	"aurora-sql/bench/internal/process"
)

// windowQueries close windows equally often. In the second, each row is in 1,000 of them.
var windowQueries = []query{
	windowQuery("TUMBLE (SIZE '100 milliseconds')"),
	windowQuery("SLIDE (SIZE '100 seconds', ADVANCE '100 milliseconds')"),
}

func windowQuery(window string) query {
	return query{window, "SELECT window_start, bidder % 10 AS share, count(*), sum(price), max(price) FROM bid GROUP BY share WINDOW " + window}
}

// compareWindows also runs over stored commits, where the cost of COPY does not hide that of the windows.
func compareWindows(ctx context.Context, binary string) error {
	bids := bidsAmong(*events)
	batches := generate(*events, *seed)
	fmt.Print("| Window | CPU ns a row, with COPY | Ratio | Over stored commits | Ratio |\n|---|---|---|---|---|\n")
	var tumbleLive, tumbleStored float64
	for i, q := range windowQueries {
		liveCost, storedCost, err := measureAndReplay(ctx, binary, q, batches)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		live, stored := nanosEach(liveCost, bids), nanosEach(storedCost, bids)
		if i == 0 {
			tumbleLive, tumbleStored = live, stored
		}
		fmt.Printf("| `%s` | %.0f | %.2f | %.0f | %.2f |\n", q.name, live, live/tumbleLive, stored, stored/tumbleStored)
	}
	return nil
}

func measureAndReplay(ctx context.Context, binary string, q query, batches iter.Seq[batch]) (live, stored process.Cost, err error) {
	s, err := start(ctx, binary)
	if err != nil {
		return live, stored, err
	}
	defer s.Stop()
	if live, err = s.measure(ctx, q, batches); err != nil {
		return live, stored, err
	}
	if err := s.exec(ctx, "CHECKPOINT"); err != nil {
		return live, stored, err
	}
	runs := make([]process.Cost, rounds)
	for i := range runs {
		if err := s.Crash(ctx); err != nil {
			return live, stored, err
		}
		if runs[i], err = s.replayToClient(ctx, q); err != nil {
			return live, stored, err
		}
	}
	return live, median(runs, func(c process.Cost) time.Duration { return c.CPU }), nil
}

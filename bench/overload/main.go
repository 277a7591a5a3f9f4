// Command overload offers a server 0.5, 1, 2 and 5 times what it can do, and measures what its outputs
// are worth with shedding, without it, and with rows dropped at random before they are written.
// Run it from the project's root, on a machine that is doing nothing else:
//
//	go run ./bench/overload -chart docs/overload.svg
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"aurora-sql/bench/internal/process"
)

var (
	chartPath = flag.String("chart", "", "where to draw the total utility, as SVG")
	duration  = flag.Duration("time", 6*time.Second, "how long each load lasts")
	loads     = []float64{0.5, 1, 2, 5}
)

// policy is a way to meet overload.
type policy string

const (
	shedding    policy = "shedding"
	noShedding  policy = "no shedding"
	randomDrops policy = "random drops"
)

var policies = []policy{shedding, noShedding, randomDrops}

func main() { process.Main(run) }

func run(ctx context.Context, binary string) error {
	capacity, err := measureCapacity(ctx, binary)
	if err != nil {
		return err
	}
	fmt.Printf("Capacity: %.0f rows a second. Each output has its p99 delay, its share of rows and its utility.\n\n| Load | Policy |", capacity)
	for _, o := range outputs {
		fmt.Printf(" %s |", o.name)
	}
	fmt.Print(" Total utility |\n|---|---|---|---|---|---|---|\n")
	totals := map[policy][]float64{}
	for _, load := range loads {
		for _, p := range policies {
			results, err := runTrial(ctx, binary, p, load, capacity)
			if err != nil {
				return err
			}
			var total float64
			fmt.Printf("| %g | %s |", load, p)
			for _, r := range results {
				fmt.Printf(" %d ms, %.0f%%, %.2f |", r.p99.Milliseconds(), 100*r.share, r.utility)
				total += r.utility
			}
			fmt.Printf(" **%.2f** |\n", total)
			totals[p] = append(totals[p], total)
		}
	}
	if *chartPath == "" {
		return nil
	}
	return os.WriteFile(*chartPath, chart(totals), 0o644)
}

// Command nexmark measures what the Nexmark queries cost, beside Flink, on more cores and on more
// events. Run it from the project's root, on a Linux machine that is doing nothing else:
//
//	go run ./bench/nexmark
//
// bench/README.md has the other modes, and the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"

	"aurora-sql/bench/internal/process"
)

var (
	events   = flag.Int("events", 5_000_000, "how many events the three streams have together")
	seed     = flag.Uint64("seed", 1, "the seed of the events")
	only     = flag.String("queries", "", "which queries to run, such as q0,q5 (default all that suit the mode)")
	flinkDir = flag.String("flink", "", "where Flink is installed (default the user's cache, where micromamba puts it if need be)")
	noFlink  = flag.Bool("no-flink", false, "leave Flink out")

	kafka       = flag.Bool("kafka", false, "compare with Flink on JSON from a Kafka broker")
	cores       = flag.Bool("cores", false, "compare one core with two, over stored commits")
	cpus        = flag.String("cpus", "0,1", "the two CPUs of -cores")
	growth      = flag.Bool("growth", false, "compare -events with ten times as many, and SLIDE with TUMBLE")
	profilePath = flag.String("profile", "", "write the server's CPU profile over all the queries to this `file`")
)

// mode prints a table for a build of the server.
type mode struct {
	run     func(ctx context.Context, binary string, queries []query) error
	queries string // unless -queries names others
}

func main() { process.Main(run) }

func run(ctx context.Context, binary string) error {
	m, err := chosenMode()
	if err != nil {
		return err
	}
	queries, err := findQueries(cmp.Or(*only, m.queries))
	if err != nil {
		return err
	}
	return m.run(ctx, binary, queries)
}

func chosenMode() (mode, error) {
	var chosen []mode
	if *kafka {
		chosen = append(chosen, mode{compareOnKafka, "q1,q5,q8"})
	}
	if *cores {
		chosen = append(chosen, mode{compareCores, "q4,q9,q19"})
	}
	if *growth {
		chosen = append(chosen, mode{compareSizes, "q5,q7,q8,q11,q0,q3,q15,q17,q21"})
	}
	if *profilePath != "" {
		chosen = append(chosen, mode{writeProfile, allQueries})
	}
	switch {
	case flag.NArg() > 0:
		return mode{}, errors.New("there are only flags: name queries as in -queries q0,q5")
	case *events < 1000:
		return mode{}, errors.New("-events must be at least 1000")
	case len(chosen) > 1:
		return mode{}, errors.New("choose one of -kafka, -cores, -growth and -profile")
	case len(chosen) == 1:
		return chosen[0], nil
	}
	return mode{compareWithFlink, allQueries}, nil
}

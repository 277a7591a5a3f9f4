// Command network measures what many queries on one stream cost, where each row concerns one of them.
// Run it from the project's root, on Linux:
//
//	go run ./bench/network
package main

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"aurora-sql/bench/internal/process"
)

var (
	most = flag.Int("queries", 5000, "the size of the largest network; the others are 10 and 100 times smaller")
	kind = flag.String("kind", "MATERIALIZED VIEW", "what the queries feed: MATERIALIZED VIEW or STREAM")
)

func main() { process.Main(run) }

func run(ctx context.Context, binary string) error {
	sizes := []int{max(*most/100, 1), max(*most/10, 1), *most}
	cells := make([][]string, len(steps))
	for _, size := range sizes {
		server, err := process.Aurora(ctx, binary)
		if err != nil {
			return err
		}
		err = (&network{Server: server, ctx: ctx, size: size}).measure(cells)
		if server.Stop(); err != nil {
			return err
		}
	}
	fmt.Printf("Each step has the server's CPU time, the time that passed, and its memory afterwards.\n\n")
	fmt.Printf("| Step | %d queries | %d queries | %d queries |\n|---|---|---|---|\n", sizes[0], sizes[1], sizes[2])
	for i, s := range steps {
		fmt.Printf("| %s | %s |\n", s.name, strings.Join(cells[i], " | "))
	}
	return nil
}

// measure adds a cell to each step's row.
func (n *network) measure(cells [][]string) error {
	for i, s := range steps {
		before, err := n.Usage()
		if err != nil {
			return err
		}
		began := time.Now()
		if err := s.run(n); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		passed := time.Since(began)
		after, err := n.Usage()
		if err != nil {
			return err
		}
		if !s.restarts {
			after.CPU -= before.CPU
		}
		cells[i] = append(cells[i], fmt.Sprintf("%.2f s, %.2f s, %d MiB", after.CPU.Seconds(), passed.Seconds(), after.MiB))
	}
	return nil
}

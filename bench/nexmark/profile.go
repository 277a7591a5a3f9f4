package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"aurora-sql/bench/internal/process"
)

// writeProfile profiles a server for each query, and merges the profiles.
func writeProfile(ctx context.Context, binary string, queries []query) error {
	dir, err := os.MkdirTemp("", "bench-profiles")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	batches := inMemory(generate(*events, *seed))
	var profiles []string
	err = printCosts(queries, func(q query) (process.Cost, error) {
		path := filepath.Join(dir, q.name)
		profiles = append(profiles, path)
		s, err := start(ctx, binary, "--cpu-profile", path)
		if err != nil {
			return process.Cost{}, err
		}
		defer s.Stop()
		cost, err := s.measure(ctx, q, batches)
		if err != nil {
			return cost, err
		}
		return cost, s.Shutdown()
	})
	if err != nil {
		return err
	}
	merge := append([]string{"tool", "pprof", "-proto", "-output", *profilePath}, profiles...)
	_, err = process.Output(exec.CommandContext(ctx, "go", merge...))
	return err
}

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"aurora-sql/bench/internal/process"
)

// writeProfile profiles a server for each query and one that takes JSON, and merges the profiles.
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
	jsonProfile := filepath.Join(dir, "json")
	if err := profileJSON(ctx, binary, jsonProfile, batches); err != nil {
		return err
	}
	merge := append([]string{"tool", "pprof", "-proto", "-output", *profilePath, jsonProfile}, profiles...)
	_, err = process.Output(exec.CommandContext(ctx, "go", merge...))
	return err
}

// profileJSON sends the events over HTTP, which has the same decoder as the sources and needs no broker.
func profileJSON(ctx context.Context, binary, path string, batches iter.Seq[batch]) error {
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	s, err := start(ctx, binary, "--cpu-profile", path, "--http", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	defer s.Stop()
	for b := range batches {
		for into, name := range streamNames {
			lines := bytes.Join(slices.Collect(b.objects(stream(into))), []byte("\n"))
			if err := post(ctx, "http://127.0.0.1:"+port+"/api/v1/streams/"+name+"/rows", lines); err != nil {
				return err
			}
		}
	}
	return s.Shutdown()
}

func post(ctx context.Context, url string, lines []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(lines))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-ndjson")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	answer, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		return fmt.Errorf("POST %s: %s: %s", url, reply.Status, answer)
	}
	return err
}

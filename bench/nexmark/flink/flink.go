// Package flink runs the Nexmark queries on a local Flink cluster, from CSV files into a sink that
// discards its rows.
package flink

import (
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"aurora-sql/bench/internal/process"
)

var (
	//go:embed tables.sql
	tables string
	//go:embed queries
	queries embed.FS
)

// Measure runs a query on a new cluster twice, on the files in warmUp and then on those in data.
// The cost is the TaskManager's in the second run, and its time is that for which the job was RUNNING.
func (i Installation) Measure(ctx context.Context, query, warmUp, data string) (process.Cost, error) {
	c, err := i.start(ctx)
	if err != nil {
		return process.Cost{}, err
	}
	defer c.stop()
	if _, err := c.run(query, warmUp); err != nil {
		return process.Cost{}, c.explain(err)
	}
	var running time.Duration
	cost, err := process.Measure(c.usage, func() (err error) {
		running, err = c.run(query, data)
		return err
	})
	if err != nil {
		return cost, c.explain(err)
	}
	cost.Elapsed = running
	return cost, nil
}

// Script is the statements of a query's job. The query's file has any settings first.
func Script(query, data string) (string, error) {
	text, err := queries.ReadFile("queries/" + query + ".sql")
	if err != nil {
		return "", err
	}
	statements := strings.SplitAfter(string(text), ";\n")
	last := len(statements) - 1
	return strings.Join(statements[:last], "") +
		strings.ReplaceAll(tables, "${data}", strings.ReplaceAll(data, "'", "''")) +
		"CREATE TABLE sink WITH ('connector' = 'blackhole') AS\n" + statements[last], nil
}

// run waits for a job to finish, and tells for how long it was RUNNING.
func (c *cluster) run(query, data string) (time.Duration, error) {
	script, err := Script(query, data)
	if err != nil {
		return 0, err
	}
	path := filepath.Join(c.dir, "job.sql")
	if err := os.WriteFile(path, []byte(script), 0o644); err != nil {
		return 0, err
	}
	if _, err := fmt.Fprintln(c.scripts, path); err != nil {
		return 0, err
	}
	var id string
	if _, err := fmt.Fscanln(c.finished, &id); err != nil {
		return 0, fmt.Errorf("the job has failed: %w", err)
	}
	var job struct{ Timestamps map[string]int64 }
	err = c.get("/jobs/"+id, &job)
	return time.Duration(job.Timestamps["FINISHED"]-job.Timestamps["RUNNING"]) * time.Millisecond, err
}

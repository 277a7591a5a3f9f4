// Package flink runs the Nexmark queries on a local Flink cluster, from CSV files or from Kafka, into a sink that
// discards its rows.
package flink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"aurora-sql/bench/internal/process"
)

// Trial is what to measure.
type Trial struct {
	Query        string
	WarmUp, Data Input
	Results      string // if set, one more run, which is not measured, writes them to this directory
}

// Measure runs a query on a new cluster twice, on the warm-up and then on the data.
// The cost is the TaskManager's in the second run, and its time is that for which the job was RUNNING.
func (i Installation) Measure(ctx context.Context, t Trial) (process.Cost, error) {
	c, err := i.start(ctx)
	if err != nil {
		return process.Cost{}, err
	}
	defer c.stop()
	if _, err := c.run(Job{Query: t.Query, Input: t.WarmUp}); err != nil {
		return process.Cost{}, c.explain(err)
	}
	var running time.Duration
	cost, err := process.Measure(c.usage, func() (err error) {
		running, err = c.run(Job{Query: t.Query, Input: t.Data})
		return err
	})
	if err == nil && t.Results != "" {
		_, err = c.run(Job{Query: t.Query, Input: t.Data, Results: t.Results})
	}
	if err != nil {
		return cost, c.explain(err)
	}
	cost.Elapsed = running
	return cost, nil
}

// run waits for a job to finish, and tells for how long it was RUNNING.
func (c *cluster) run(j Job) (time.Duration, error) {
	script, err := j.Script()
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
	if j.Input.checkpointed {
		if err := c.requireCheckpoint(id); err != nil {
			return 0, err
		}
	}
	var job struct{ Timestamps map[string]int64 }
	err = c.get("/jobs/"+id, &job)
	return time.Duration(job.Timestamps["FINISHED"]-job.Timestamps["RUNNING"]) * time.Millisecond, err
}

func (c *cluster) requireCheckpoint(id string) error {
	var checkpoints struct{ Counts struct{ Completed int } }
	if err := c.get("/jobs/"+id+"/checkpoints", &checkpoints); err != nil || checkpoints.Counts.Completed > 0 {
		return err
	}
	return errors.New("the job has completed no checkpoint")
}

package main

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// batchEvents is also the size of Flink's mini-batch.
const batchEvents = 50_000

// batch is consecutive events, as CSV for each stream. Each stream's part is one commit.
type batch [len(streamNames)][]byte

// generate makes batches as they are asked for. Each is valid until the next.
func generate(events int, seed uint64) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		g := newGenerator(seed)
		var b batch
		for left := events; left > 0; left -= batchEvents {
			for s := range b {
				b[s] = b[s][:0]
			}
			for range min(left, batchEvents) {
				s, line := g.next()
				b[s] = append(b[s], line...)
			}
			if !yield(b) {
				return
			}
		}
	}
}

// inMemory makes all the batches now, so that the generator does not compete with the server.
func inMemory(batches iter.Seq[batch]) iter.Seq[batch] {
	var kept []batch
	for b := range batches {
		for s := range b {
			b[s] = slices.Clone(b[s])
		}
		kept = append(kept, b)
	}
	return slices.Values(kept)
}

// writeFiles makes a directory with a CSV file for each stream.
func writeFiles(dir string, batches iter.Seq[batch]) (err error) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	var files [len(streamNames)]*os.File
	for s, name := range streamNames {
		if files[s], err = os.Create(filepath.Join(dir, name+".csv")); err != nil {
			return err
		}
		// The sync keeps write-back out of the timings.
		defer func() { err = errors.Join(err, files[s].Sync(), files[s].Close()) }()
	}
	for b := range batches {
		for s, rows := range b {
			if _, err := files[s].Write(rows); err != nil {
				return err
			}
		}
	}
	return nil
}

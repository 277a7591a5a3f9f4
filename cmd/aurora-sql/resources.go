package main

import (
	"bufio"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"runtime/pprof"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/memory"
)

const (
	// assumedMemory stands for a machine that does not say what it has.
	assumedMemory = 4 << 30
	// leastHeap keeps the collector from running without pause under a very low limit.
	leastHeap = 48 << 20
)

// limitMemory reads --memory, and has the collector keep the process within it.
func limitMemory(flag string) (size int64, err error) {
	if flag == "" {
		available, known := memory.Available(os.DirFS("/"))
		if !known {
			available = assumedMemory
		}
		size = available / 4 * 3 &^ (1<<20 - 1)
	} else if size, err = bytesize.Parse(flag); err != nil || size < 1<<20 {
		return 0, fmt.Errorf("--memory %q is not a size of 1MB or more, such as 512MB or 8GB", flag)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(size-size/8, leastHeap)) // the program's text and the C parser are outside it
	}
	if os.Getenv("GOGC") == "" {
		memory.PaceCollector()
	}
	return size, nil
}

// profileCPU samples the process until finish, which completes the file.
func profileCPU(path string) (finish func() error, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriter(file) // keeps the error of a failed write, which pprof drops
	if err := pprof.StartCPUProfile(out); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return errors.Join(out.Flush(), file.Close())
	}, nil
}

// logging is the flags of the server's log, which goes to standard error.
type logging struct {
	LogFormat string     `default:"text" enum:"text,json" help:"Form of the log: text or json."`
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"Least level to log: debug, info, warn or error (default ${default})."`
}

func (l logging) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: l.LogLevel}
	if l.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(stderr, options))
	}
	return slog.New(slog.NewTextHandler(stderr, options))
}

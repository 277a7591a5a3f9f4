package main

import (
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"aurora-sql/internal/bytesize"
	"aurora-sql/internal/memory"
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

// logging is the flags of the server's log, which goes to standard error.
type logging struct {
	LogFormat string     `default:"text" enum:"text,json" help:"Form of the log: text or json."`
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"Least level to log: debug, info, warn or error (default ${default})."`
}

func (l logging) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: l.LogLevel}
	if l.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

package process

import (
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
)

// Main is the main function of a benchmark: it parses the flags, builds the server, and calls run with the binary.
// Ctrl-C cancels the context and lets run return, so that its servers and their data are removed.
func Main(run func(ctx context.Context, binary string) error) {
	flag.Parse()
	if err := buildAndRun(run); err != nil {
		log.Fatal(err)
	}
}

func buildAndRun(run func(ctx context.Context, binary string) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	binary, remove, err := Build(ctx)
	if err != nil {
		return err
	}
	defer remove()
	return run(ctx, binary)
}

// Build compiles the server, from the project's root, into a directory that remove deletes.
func Build(ctx context.Context) (binary string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return "", nil, err
	}
	binary, remove = filepath.Join(dir, "aurora-sql"), func() { _ = os.RemoveAll(dir) }
	if _, err := Output(exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/aurora-sql")); err != nil {
		remove()
		return "", nil, err
	}
	return binary, remove, nil
}

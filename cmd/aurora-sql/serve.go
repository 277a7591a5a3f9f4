package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"aurora-sql/internal/clock"
	"aurora-sql/internal/server"
	"aurora-sql/internal/vfs"
)

// shutdownGrace is how long sessions get to notice that the server is stopping.
const shutdownGrace = 10 * time.Second

type serveCommand struct {
	Data   string `default:"./aurora-data" placeholder:"DIR" help:"Data directory, made if missing (default ${default})."`
	Listen string `default:"127.0.0.1:5454" help:"Address for PostgreSQL clients."`
	HTTP   string `default:"127.0.0.1:8454" help:"Address for the health check at /healthz; empty for none."`
	Init   string `placeholder:"FILE.sql" help:"SQL script to run at each start."`
}

func (c *serveCommand) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))

	config := server.Config{DataDir: c.Data, Listen: c.Listen, HTTP: c.HTTP, FS: vfs.OS{}, Clock: clock.System{}, Logger: logger}
	if c.Init != "" {
		script, err := os.ReadFile(c.Init)
		if err != nil {
			return err
		}
		config.Init = server.Script{Name: c.Init, SQL: string(script)}
	}
	s, err := server.Start(ctx, config)
	if err != nil {
		return err
	}
	logger.Info("listening", "address", s.Addr().String(), "data", c.Data,
		"connect", fmt.Sprintf("psql -h %s -p %d -U aurora aurora", s.Addr().IP, s.Addr().Port))

	select {
	case <-ctx.Done():
	case err = <-s.Failed():
	}
	stop() // a second signal ends the process at once
	logger.Info("shutting down")
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	return errors.Join(err, s.Shutdown(grace))
}

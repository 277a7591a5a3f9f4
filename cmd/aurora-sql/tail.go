package main

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/term"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/client/tail"
)

type tailCommand struct {
	Query  string `arg:"" help:"A SELECT, or the name of a stream, a view or a table."`
	Format string `default:"table" enum:"table,csv,json" help:"How to print rows: table, csv, or json for an object on each line."`
	connection
}

func (*tailCommand) Help() string {
	return `If the connection is lost it connects again, and misses no row and repeats none. Ctrl-C ends it.

Examples:

  aurora-sql tail readings
  aurora-sql tail --format json "SELECT * FROM readings WHERE temp > 30 SINCE '1 hour' AGO"`
}

func (c *tailCommand) Run(ctx context.Context) error {
	var out io.Writer = os.Stdout // a program that reads CSV needs the values exactly
	if term.IsTerminal(int(os.Stdout.Fd())) {
		out = stdout
	}
	err := tail.Run(ctx, tail.Options{Query: c.Query, Format: c.Format, Connect: c.connect, Clock: clock.System{}, Out: out, Err: stderr})
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	return err
}

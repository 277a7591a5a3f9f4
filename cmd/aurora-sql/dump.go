package main

import (
	"context"
	"io"
	"os"

	"golang.org/x/term"
)

type dumpCommand struct {
	SchemaOnly bool `short:"s" help:"Write the definitions alone, without rows or the values of sequences."`
	connection
}

func (*dumpCommand) Help() string {
	return `The script goes to standard output. Writers go on meanwhile.

Example:

  aurora-sql dump > all.sql
  psql -h new-server -p 5454 -U aurora -f all.sql`
}

func (c *dumpCommand) Run(ctx context.Context) error {
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := conn.Exec(ctx, "SET statement_timeout = 0; SET client_min_messages = warning").Close(); err != nil {
		return err
	}
	statement, out := "DUMP TO STDOUT", io.Writer(os.Stdout)
	if c.SchemaOnly {
		statement = "DUMP SCHEMA TO STDOUT"
	}
	if term.IsTerminal(int(os.Stdout.Fd())) {
		out = stdout
	}
	_, err = conn.CopyTo(ctx, out, statement)
	return err
}

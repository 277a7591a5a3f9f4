package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"aurora-sql/internal/server"
)

//go:embed demo.sql
var demoScript string

// demoTour takes the psql command. Its indented lines can be pasted all at once. A terminal hands psql
// a paste as one line, so each of psql's own commands has to be ended by \\.
const demoTour = `Five simulated sensors are writing 100 rows a second to the stream "readings", and the queries
"averages", "hot" and "latest" are running on it. In another terminal:

    %s

Then paste:

    -- Have psql print rows as they come.
    \set FETCH_COUNT 1 \pset pager off \\
    -- A query on a stream runs on. Without FOR, until Ctrl-C.
    SELECT * FROM averages FOR '3 seconds';
    -- A window of your own.
    SELECT window_end, max(temp) FROM readings WINDOW SLIDE (SIZE '5 seconds', ADVANCE '1 second') FOR '3 seconds';
    \unset FETCH_COUNT \\
    -- A materialized view is right at every commit.
    SELECT * FROM latest ORDER BY sensor;
    -- This query says what its rows are worth, in case of overload. See its boxes, and turn up the load.
    SHOW CREATE STREAM hot;
    EXPLAIN STREAM hot;
    ALTER SOURCE sensors SET (rate = 10000);
    SELECT name, state, rows FROM aurora.connectors;

Ctrl-C here stops the server and deletes its data.
`

type demoCommand struct {
	addresses
}

func (c *demoCommand) Run(ctx context.Context) (err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // so that closing the terminal leaves nothing either
	defer stop()
	dir, err := os.MkdirTemp("", "aurora-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	serve := serveCommand{Data: dir, addresses: c.addresses, MaxConnections: server.DefaultMaxConnections, logging: logging{LogLevel: slog.LevelWarn}}
	return serve.run(ctx, server.Script{Name: "demo.sql", SQL: demoScript}, func(psql, editor string) {
		if editor != "" {
			fmt.Printf("The editor is at %s\n\n", editor)
		}
		fmt.Printf(demoTour, psql)
	})
}

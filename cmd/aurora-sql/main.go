// Command aurora-sql is a streaming SQL server that speaks the PostgreSQL protocol.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/terminal"
	"aurora-sql/internal/client/tabular"
)

// The exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitNoServer    = 3
	exitBadInput    = 4
	exitRefused     = 5
	exitInterrupted = 130
)

// Messages and the log quote users' text, so all that the commands print goes through these.
var stdout, stderr = terminal.Writer{Out: os.Stdout}, terminal.Writer{Out: os.Stderr}

const description = `A streaming SQL server that speaks the PostgreSQL protocol.

Examples:

  aurora-sql demo
  aurora-sql serve
  aurora-sql load --create readings readings.csv
  aurora-sql tail "SELECT sensor, avg(temp) FROM readings GROUP BY sensor WINDOW TUMBLE (SIZE '1 minute')"

Exit codes: 0 success, 2 wrong usage, 3 no connection, 4 input that is wrong or unclear, 5 refused by the server, 130 interrupted, 1 anything else.`

func main() {
	var commands struct {
		Version kong.VersionFlag `help:"Print the version."`
		Demo    demoCommand      `cmd:"" help:"Run a throwaway server with live data, and print what to try."`
		Serve   serveCommand     `cmd:"" help:"Run the server."`
		Load    loadCommand      `cmd:"" help:"Load CSV, TSV or JSON into a stream."`
		Tail    tailCommand      `cmd:"" help:"Print the rows of a query as they come."`
		Backup  backupCommand    `cmd:"" help:"Copy the data of a running server to a directory."`
		Dump    dumpCommand      `cmd:"" help:"Write all that a server has as a script for psql."`
	}
	// A second signal ends the process at once.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	cli := kong.Parse(&commands,
		kong.Name("aurora-sql"),
		kong.Description(description),
		kong.Vars{"version": "aurora-sql " + version()},
		kong.PostBuild(nameVariables),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Exit(func(code int) { os.Exit(min(code, exitUsage)) }),
	)
	if err := cli.Run(); err != nil {
		report(err)
		os.Exit(exitCode(ctx, err))
	}
}

// nameVariables gives each of the server's flags an AURORA_… variable. The others differ from run to run.
func nameVariables(cli *kong.Kong) error {
	for _, command := range cli.Model.Children {
		for _, flag := range command.Flags {
			if command.Name == "serve" || flag.Name == "dsn" {
				flag.Envs = []string{"AURORA_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}
				flag.Tag.Envs = flag.Envs
			}
		}
	}
	return nil
}

func report(err error) {
	fmt.Fprintln(stderr, "aurora-sql:", err)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		explain(refusal)
	}
}

func exitCode(ctx context.Context, err error) int {
	_, noServer := errors.AsType[*pgconn.ConnectError](err)
	_, badInput := errors.AsType[tabular.Fault](err)
	_, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case noServer:
		return exitNoServer
	case badInput:
		return exitBadInput
	case refused:
		return exitRefused
	}
	return exitFailure
}

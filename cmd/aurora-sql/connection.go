package main

import (
	"context"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/catalog/access"
)

// connection is how the client commands find a server.
type connection struct {
	DSN string `help:"The server, as a URL or as key=value pairs. The PG… variables fill in the rest; by default it is the one that serve starts."`
}

// clientDefaults stand in for libpq's, which would find a PostgreSQL.
var clientDefaults = map[string]string{"PGHOST": "127.0.0.1", "PGPORT": "5454", "PGUSER": "aurora", "PGDATABASE": "aurora"}

func (c connection) connect(ctx context.Context) (*pgconn.PgConn, error) {
	for name, value := range clientDefaults {
		if os.Getenv(name) == "" {
			if err := os.Setenv(name, value); err != nil {
				return nil, err
			}
		}
	}
	config, err := pgconn.ParseConfig(c.DSN)
	if err != nil {
		return nil, err
	}
	config.Password = access.PreparePassword(config.Password) // the driver normalizes less than the server and libpq do
	// The commands send and print UTF-8, whatever the role's settings or PGOPTIONS ask for.
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		fmt.Fprintf(stderr, "%s: %s\n", notice.Severity, notice.Message)
		explain((*pgconn.PgError)(notice))
	}
	return pgconn.ConnectConfig(ctx, config)
}

// explain prints what the server has said besides its message.
func explain(report *pgconn.PgError) {
	if report.Detail != "" {
		fmt.Fprintln(stderr, "DETAIL:", report.Detail)
	}
	if report.Hint != "" {
		fmt.Fprintln(stderr, "HINT:", report.Hint)
	}
}

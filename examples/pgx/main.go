// Command pgx writes rows, reads a result that never ends, and stops.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, "postgres://aurora@127.0.0.1:"+cmp.Or(os.Getenv("PGPORT"), "5454")+"/aurora")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)"); err != nil {
		return err
	}
	readings := [][]any{{"attic", 20.5}, {"cellar", 11.5}, {"attic", 21.5}}
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"temps"}, []string{"sensor", "temp"}, pgx.CopyFromRows(readings)); err != nil {
		return err
	}

	// pgx hands over each row as it comes.
	rows, err := conn.Query(ctx, "SELECT sensor, temp FROM temps WHERE temp > $1 SINCE BEGINNING", 15)
	for seen := 0; err == nil && seen < 2 && rows.Next(); seen++ {
		var sensor string
		var temp float64
		if err = rows.Scan(&sensor, &temp); err == nil {
			fmt.Println(sensor, temp)
		}
	}
	if err != nil {
		return err
	}

	// Close would wait for the last row, so the query is canceled first. The connection stays usable.
	if err := conn.PgConn().CancelRequest(ctx); err != nil {
		return err
	}
	rows.Close()
	if failure, ok := errors.AsType[*pgconn.PgError](rows.Err()); !ok || failure.Code != "57014" {
		return rows.Err()
	}
	_, err = conn.Exec(ctx, "DROP STREAM temps")
	return err
}

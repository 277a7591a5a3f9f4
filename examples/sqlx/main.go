// Command sqlx writes rows, reads a result that never ends, and stops, through database/sql.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
)

type reading struct {
	Sensor string
	Temp   float64
}

func main() {
	db := sqlx.MustConnect("pgx", "postgres://aurora@127.0.0.1:"+cmp.Or(os.Getenv("PGPORT"), "5454")+"/aurora")
	db.MustExec("CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)")
	_, err := db.NamedExec("INSERT INTO temps (sensor, temp) VALUES (:sensor, :temp)", []reading{{"attic", 20.5}, {"cellar", 11.5}, {"attic", 21.5}})
	if err == nil {
		err = follow(db)
	}
	if err != nil {
		log.Fatal(err)
	}
	db.MustExec("DROP STREAM temps")
}

func follow(db *sqlx.DB) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	rows, err := db.QueryxContext(ctx, "SELECT sensor, temp FROM temps WHERE temp > $1 SINCE BEGINNING", 15)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer stop() // before Close, which would wait for the last row
	for seen := 0; seen < 2 && rows.Next(); seen++ {
		var r reading
		if err := rows.StructScan(&r); err != nil {
			return err
		}
		fmt.Println(r.Sensor, r.Temp)
	}
	return rows.Err()
}

package conformance

import (
	"database/sql"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
)

func TestSqlxWritesStructsAndFetchesWindows(t *testing.T) {
	type reading struct {
		Sensor string
		At     time.Time
		Temp   sql.NullFloat64
	}
	degrees := func(temp float64) sql.NullFloat64 { return sql.NullFloat64{Float64: temp, Valid: true} }

	ctx, start := bounded(t), startOfTests.Add(-time.Hour)
	db, err := sqlx.ConnectContext(ctx, "pgx", startServer(t).url())
	check(t, err)
	defer db.Close()
	db.MustExecContext(ctx, "CREATE STREAM readings (sensor text, at timestamptz, temp float8)")

	tx := db.MustBeginTx(ctx, nil)
	tx.MustExecContext(ctx, `
		DECLARE minutes CURSOR FOR
		SELECT sensor, window_start AS at, avg(temp) AS temp FROM readings GROUP BY sensor WINDOW TUMBLE (SIZE '1 minute')`)
	_, err = db.NamedExecContext(ctx, "INSERT INTO readings (sensor, at, temp) VALUES (:sensor, :at, :temp)", []reading{
		{"attic", start, degrees(20)},
		{"attic", start.Add(time.Second), sql.NullFloat64{}},
		{"attic", start.Add(59 * time.Second), degrees(23)},
		{"attic", start.Add(time.Minute), degrees(99)},
	})
	check(t, err)

	var minute reading
	check(t, tx.GetContext(ctx, &minute, "FETCH 1 FROM minutes"))
	minute.At = minute.At.UTC()
	expect(t, minute, reading{"attic", start, degrees(21.5)})
	check(t, tx.Commit())
}

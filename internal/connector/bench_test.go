package connector_test

import (
	"log/slog"
	"testing"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// BenchmarkGenerator makes commits of 10,000 rows, each synced to a real disk, as fast as it can.
func BenchmarkGenerator(b *testing.B) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	manual := clock.NewManual(time.Now())
	db, err := database.Open(vfs.OS{}, b.TempDir(), memory.NewBudget(0), manual, slog.Default(), tuning.Options{})
	check(err)
	defer func() { check(db.Close()) }()
	zone, err := datetime.LoadZone("UTC")
	check(err)
	statements, err := sqlfront.Parse(`CREATE STREAM readings (sensor text, ts timestamptz, temp float8);
		CREATE SOURCE g INTO readings FROM generator WITH (rate = 1000000, sources = 100, arrivals = 'poisson')
		AS SELECT 's' || source, now(), random_walk(20, 0.5, 0, 40)`)
	check(err)
	caller := staging.Caller{Identity: access.As(access.BootstrapSuperuser), Zone: zone, Notify: func(*sqlerr.Error) {}}
	check(db.Apply(b.Context(), caller, database.Batch{Statements: statements}))
	for b.Loop() {
		manual.Advance(10 * time.Millisecond)
	}
	b.ReportMetric(float64(db.Connectors()[0].Rows)/b.Elapsed().Seconds(), "rows/s")
}

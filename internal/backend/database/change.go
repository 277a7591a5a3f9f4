package database

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// newChange begins to stage DDL on top of some definitions.
func (db *Database) newChange(ctx context.Context, caller staging.Caller, before *catalog.Snapshot) *staging.Change {
	host := staging.Host{
		Engine: db.engine, Documents: db.Documents, IDs: &db.ids, Clock: db.clock, Logger: db.logger,
		LastValue: db.lastValue,
		HasRows:   db.HasStoredRows,
		CheckResume: func(ctx context.Context, plan *translate.Plan) error {
			return db.checkResume(ctx, plan, plan.Graph, true)
		},
	}
	return staging.New(ctx, host, caller, before, datetime.FromTime(db.clock.Now()))
}

// Forecast begins a forecast with the committed definitions.
func (db *Database) Forecast(caller staging.Caller) *ddl.Forecast {
	return ddl.NewForecast(db.newChange(context.Background(), caller, db.Catalog()))
}

// HasStoredRows reports whether the log has any rows of a relation.
func (db *Database) HasStoredRows(id uint64) bool {
	stream := db.log.Stream(id)
	return stream != nil && stream.Rows() != 0
}

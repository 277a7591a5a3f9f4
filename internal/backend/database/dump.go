package database

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/pipeline"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/value/train"
)

// What a dump reads that no query can, and what its restore writes that no INSERT can.

// WithoutDDL runs a function while no DDL can commit.
func (db *Database) WithoutDDL(ctx context.Context, run func() error) error {
	release, err := db.engine.HoldDefinitions(ctx)
	if err != nil {
		return err
	}
	defer release()
	return run()
}

// WatermarkAt gives that of a stream's time column after a position. A derived stream must have got that far.
func (db *Database) WatermarkAt(stream *catalog.Relation, column int, position int64) int64 {
	if s := db.log.Stream(stream.ID); s != nil {
		return s.WatermarkAt(position, stream.Slot(column))
	}
	return train.NoWatermark
}

// Unrepeatable says why a persistent query could not come by the state that it had at a position, by reading the rows that its
// inputs had then. It names a relation whose history has expired, or else one that has changed since rows were looked up in it.
func (db *Database) Unrepeatable(r *catalog.Relation, query pipeline.Query, position int64) (expired, changed string) {
	readFrom, lookedUpFrom := stored.ReadFrom(r, query.Since), map[uint64]int64{}
	for id, from := range readFrom {
		readFrom[id] = db.engine.FirstRowsBetween(id, from, position+1)
	}
	for _, id := range query.Graph.LookedUp() {
		lookedUpFrom[id] = r.Query.LookedUpFrom(id)
	}
	plan := db.engine.PlanReplayAt(position, r, query, readFrom, lookedUpFrom)
	for _, id := range query.Graph.LookedUp() {
		from, isNeeded := plan.Lookups[id]
		hasChanged := isNeeded && db.engine.FirstRowsBetween(id, from+1, position+1) <= position
		if table := db.Catalog().ByID(id); table != nil && (hasChanged || table.Name == plan.Expired) { // it is changes that expire
			return "", table.Label()
		}
	}
	return plan.Expired, ""
}

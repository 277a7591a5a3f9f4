package database

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
)

// CheckErasures fails if a commit on top of some definitions could not rebuild the queries that have read erased rows.
func (db *Database) CheckErasures(ctx context.Context, caller staging.Caller, among *catalog.Snapshot, erasures rebuild.Erasures) error {
	change := db.newChange(ctx, caller, among)
	defer change.Unlock()
	return rebuild.AfterErasures(change, erasures)
}

// VacuumFull removes from the data directory the values that have been deleted from some relations, and those of dropped
// ones. It includes the persistent queries downstream, whose state and changes are made of those values.
func (db *Database) VacuumFull(ctx context.Context, relations []*catalog.Relation) error {
	var ids []uint64
	for _, r := range slices.Concat(relations, db.Catalog().Dependents(relations...)) {
		if ids = append(ids, r.ID); r.Mirror != nil {
			ids = append(ids, r.Mirror.Source)
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	err := db.engine.VacuumFull(ctx, ids)
	if ctx.Err() != nil {
		return err
	}
	isVacuumed := func(id uint64) bool { return slices.Contains(ids, id) }
	db.connectors.ForgetErrors(isVacuumed)
	return cmp.Or(err, db.connectors.DropSavedRejects(), db.log.Purge(isVacuumed))
}

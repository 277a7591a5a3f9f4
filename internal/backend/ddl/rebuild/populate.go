package rebuild

import (
	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
)

// Populate lets clients read a materialized view that has been WITH NO DATA. If it looks rows up, it is computed again
// from the tables as they are now, as far as its history allows: pg_dump creates a view before it fills those tables.
func Populate(c *staging.Change, old *catalog.Relation) error {
	view := old.Copy()
	view.Unpopulated = false
	if plan, _, err := stored.Plan(view, c.Catalog()); err == nil && len(plan.Graph.LookedUp()) > 0 && plan.Since.Kind != graph.SinceNow {
		again, err := prepareRestart(c, view, plan)
		if err != nil {
			return err
		}
		if !sqlerr.Is(planReplay(c, again), sqlerr.SnapshotTooOld) {
			return redefine(c, again, staging.Rebuilt)
		}
	}
	c.Put(view)
	return nil
}

package database

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/translate"
)

const startAfresh = "Discard the copy, and start again without SINCE POSITION."

// stamp tells the definitions that a commit stores from which position they can be followed.
func (c *change) stamp(changed []*catalog.Relation, position int64) {
	for _, r := range changed {
		if old := c.before.ByID(r.ID); r.Continues(old) {
			r.Defined = old.Defined
		} else {
			r.Defined = position
		}
	}
	c.db.upcoming.Store(c.catalog)
}

// Upcoming is Catalog, except that it has a commit's definitions before any reader can reach its position.
func (db *Database) Upcoming() *catalog.Snapshot { return cmp.Or(db.upcoming.Load(), db.Catalog()) }

// CheckResume refuses a SINCE POSITION unless the position before it is one that a reader of the same query
// on this server can have reached. The engine finds out whether the rows are still retained.
func (db *Database) CheckResume(plan *translate.Plan) error {
	had := plan.Since.Position - 1
	if plan.Since.Kind != graph.SincePosition || had < 1 { // a reader that has nothing can start anywhere
		return nil
	}
	head, err := db.Engine.Newest()
	if err != nil {
		return err
	}
	refusal := sqlerr.New(sqlerr.SnapshotTooOld, "cannot resume from position %d", plan.Since.Position).WithHint(startAfresh)
	if had > head {
		return refusal.WithDetail("The server has not reached the position before it.")
	}
	if last, skipped := db.log.Skipped(had); skipped {
		return refusal.WithDetail("This server was restored or copied at position %d, and does not have the commits that followed.", last)
	}
	committed := db.Catalog()
	for _, r := range plan.Catalog.Expanded(plan.Uses) {
		switch now := committed.ByID(r.ID); {
		case !r.Continues(now):
			return refusal.WithDetail(`The definition of %s "%s" is not the committed one.`, r.Kind, r.Name)
		case now.Defined > had:
			return refusal.WithDetail(`The %s "%s" was created or replaced at position %d.`, r.Kind, r.Name, now.Defined)
		}
	}
	return nil
}

// CheckFollowed fails once a plain view or a block that a running query was made from has been replaced or
// dropped. If the query went on, it would give positions from which a resumed one sends other changes.
func CheckFollowed(plan *translate.Plan, now *catalog.Snapshot) error {
	for _, r := range plan.Catalog.Expanded(plan.Uses) {
		if !r.IsStored() && !r.Continues(now.ByID(r.ID)) {
			return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" has been replaced or dropped`, r.Kind, r.Name).WithHint(startAfresh)
		}
	}
	return nil
}

package database

import (
	"context"
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// stamp gives the definitions that a commit stores what readers and replays have to know of the earlier ones.
// Each result is to be called as soon as the commit has been made or has failed.
func (c *change) stamp(changed []*catalog.Relation, position int64) (settlers []func(committed bool)) {
	for _, r := range changed {
		old := c.before.ByID(r.ID)
		if r.Succeed(old, position); old == nil || !r.HasContents() {
			continue
		}
		if c.starts(r) {
			r.Query.Failures = c.db.engine.Failures(r, r.Query.Position)
		}
		if r.Options.SkipErrors != old.Options.SkipErrors {
			settlers = append(settlers, c.db.engine.AnnounceOnError(r, position))
		}
	}
	return settlers
}

// CheckResume refuses a cursor's SINCE POSITION unless the position before it is one that a reader of the same query
// on this server can have reached, and the optimized graph can go on from there. The engine finds out later
// whether the rows are still retained.
func (db *Database) CheckResume(ctx context.Context, plan *translate.Plan, g *graph.Graph) error {
	return db.checkResume(ctx, plan, g, false)
}

// checkResume is CheckResume for a persistent query that is about to start.
func (c *change) checkResume(plan *translate.Plan) error {
	return c.db.checkResume(c.ctx, plan, plan.Graph, true)
}

func (db *Database) checkResume(ctx context.Context, plan *translate.Plan, g *graph.Graph, persistent bool) error {
	had := plan.Since.Position - 1
	if plan.Since.Kind != graph.SincePosition || had < 1 { // a reader that has nothing can start anywhere
		return nil
	}
	head, err := db.engine.Newest()
	if err != nil {
		return err
	}
	refusal := exec.ErrCannotResume(plan.Since.Position)
	if had > head {
		return refusal.WithDetail("The server has not reached the position before it.")
	}
	if last, skipped := db.log.Skipped(had); skipped {
		return refusal.WithDetail("This server was restored or copied at position %d, and does not have the commits that followed.", last)
	}
	committed := db.Catalog()
	for _, r := range plan.Catalog.Expanded(plan.Uses) {
		now := committed.ByID(r.ID)
		switch {
		case !r.Continues(now), !r.SameShape(now) && !meansTheSame(plan, now):
			return refusal.WithDetail(`The definition of %s "%s" is not the committed one.`, r.Kind, r.Name)
		case now.Defined > had:
			return refusal.WithDetail(`The %s "%s" was created or replaced at position %d.`, r.Kind, r.Name, now.Defined)
		}
		for _, shape := range slices.Backward(now.Shapes) {
			if shape.Until > had && !meansTheSame(plan, now.InShape(shape)) {
				return refusal.WithDetail(`The columns that the query reads of stream "%s" changed at position %d.`, r.Name, shape.Until)
			}
		}
	}
	resumption := exec.Resumption{Graph: g, Had: had, Contents: had, SessionCall: plan.SessionCall}
	if persistent { // it starts with the tables as they are now
		resumption.Contents = head
	}
	return db.engine.CheckResume(ctx, resumption)
}

// meansTheSame reports whether a query would have the same columns and boxes if a relation had another definition.
func meansTheSame(plan *translate.Plan, other *catalog.Relation) bool {
	would, err := plan.Again(plan.Catalog.With(other))
	if err != nil {
		return false
	}
	is, err := plan.Again(plan.Catalog) // the plan's own graph may be running
	alike := func(a, b translate.Column) bool { return a.Name == b.Name && a.Type == b.Type }
	return err == nil && slices.EqualFunc(is.Columns, would.Columns, alike) && reflect.DeepEqual(workOf(is), workOf(would))
}

// CheckFollowed fails once the text of a running query has come to mean something else: a plain view or a block
// has been replaced or dropped, or a name or a * stands for other columns. If the query went on, it would give
// positions from which a resumed one sends other changes.
func CheckFollowed(plan *translate.Plan, now *catalog.Snapshot) error {
	for _, r := range plan.Catalog.Expanded(plan.Uses) {
		switch is := now.ByID(r.ID); {
		case !r.IsStored() && !r.Continues(is):
			return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" has been replaced or dropped`, r.Kind, r.Name).WithHint(exec.StartAfresh)
		case is != nil && !r.SameShape(is) && !meansTheSame(plan, is):
			return sqlerr.New(sqlerr.SnapshotTooOld, `the columns that the query reads of %s "%s" have changed`, r.Kind, r.Name).WithHint(exec.StartAfresh)
		}
	}
	return nil
}

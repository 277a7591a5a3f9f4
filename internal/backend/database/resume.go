package database

import (
	"context"
	"slices"

	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/translate"
)

// CheckResume checks a cursor's SINCE POSITION. A reader of the same query on this server must have been able to reach
// the position before it, and the optimized graph must be able to continue from there. The engine checks later that the
// rows are still retained.
func (db *Database) CheckResume(ctx context.Context, plan *translate.Plan, g *graph.Graph) error {
	return db.checkResume(ctx, plan, g, false)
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
	refusal := replay.ErrCannotResume(plan.Since.Position)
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
		case !r.IsCompatibleWith(now), !r.SameShape(now) && !stored.MeansTheSame(plan, now):
			return refusal.WithDetail(`The definition of %s "%s" is not the committed one.`, r.Kind, r.Name)
		case now.NameReused > had && slices.Contains(plan.Uses, r.ID):
			return refusal.WithDetail(`Until position %d, the name of %s "%s" or of one of its columns meant something else.`, now.NameReused, r.Kind, r.Name)
		case now.Defined > had:
			return refusal.WithDetail(`The %s "%s" was created or replaced at position %d.`, r.Kind, r.Name, now.Defined)
		}
		for _, shape := range slices.Backward(now.Shapes) {
			if shape.Until > had && !stored.MeansTheSame(plan, now.InShape(shape)) {
				return refusal.WithDetail(`The columns that the query reads of stream "%s" changed at position %d.`, r.Name, shape.Until)
			}
		}
	}
	resumption := replay.Resumption{Graph: g, Had: had, Contents: had, SessionCall: plan.SessionCall}
	if persistent { // it starts with the tables as they are now
		resumption.Contents = head
	}
	return db.engine.CheckResume(ctx, resumption)
}

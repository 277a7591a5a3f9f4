package session

import (
	"aurora-sql/graph"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// showsPositions is true of a query with EMIT CHANGES, whose client may resume it later.
func showsPositions(plan *translate.Plan) bool {
	return plan.Graph.Output().Spec.(*graph.Output).Changes
}

// checkFollowed ends a continuous query that may not go on under the definitions it was planned with: one that
// would no longer be the same if it were resumed, or one that would show rows which a view now hides.
func (q *queryRows) checkFollowed() error {
	if !q.continuous && !q.showsPositions {
		return nil
	}
	now := q.permit.definitions()
	if now == q.followed {
		return nil
	}
	if q.followed = now; q.showsPositions {
		return database.CheckFollowed(q.permit.plan, now) // which lets no replaced view pass
	}
	if view := now.OutdatedView(q.permit.who.Current, q.permit.plan.Uses, q.permit.plan.Catalog); view != nil {
		return sqlerr.New(sqlerr.SnapshotTooOld, `the definition of %s "%s" has changed`, view.Kind, view.Name).WithHint("Run the query again.")
	}
	return nil
}

package session

import (
	"aurora-sql/internal/database"
	"aurora-sql/internal/graph"
	"aurora-sql/translate"
)

// showsPositions is true of a query with EMIT CHANGES, whose client may resume it later.
func showsPositions(plan *translate.Plan) bool {
	return plan.Graph.Output().Spec.(*graph.Output).Changes
}

// checkFollowed ends such a query once it would no longer be the same if it were resumed.
func (q *queryRows) checkFollowed() error {
	if !q.showsPositions {
		return nil
	}
	now := q.permit.db.Upcoming()
	if staged := q.permit.staged; staged != nil && staged.Catalog() != q.permit.db.Catalog() {
		now = staged.Catalog()
	}
	if now == q.followed {
		return nil
	}
	q.followed = now
	return database.CheckFollowed(q.permit.plan, now)
}

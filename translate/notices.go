package translate

import (
	"slices"

	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
)

// Notices is what the client is to be told of a query that runs as a graph, which package rewrite has made
// of the plan's.
func (p *Plan) Notices(g *graph.Graph) (notices []*sqlerr.Error) {
	if p.pastReason != nil {
		notices = append(notices, p.pastReason)
	}
	if slices.ContainsFunc(g.Boxes, holdsForEver) {
		notices = append(notices, sqlerr.New(sqlerr.SuccessfulCompletion, "a join of streams with no time bound keeps every row").
			WithHint("Its state grows for as long as the query runs. Bound it in time, as in ON … WITHIN '1 minute'."))
	}
	return notices
}

func holdsForEver(box *graph.Box) bool {
	switch join := box.Spec.(type) {
	case *graph.Join:
		left, right := box.Input(graph.Left), box.Input(graph.Right)
		return join.Bound == nil && !join.Lookup && left.Endless && right.Endless && (!left.Retracts || !right.Retracts)
	case *graph.AsOfJoin:
		return join.Other != nil && join.Bound.Low == graph.NoLowerBound && box.Input(graph.Right).Endless
	}
	return false
}

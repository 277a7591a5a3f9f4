package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// Notices is what the client is to be told of a query that runs as a graph, which package rewrite has made
// of the plan's.
func (p *Plan) Notices(g *graph.Graph) (notices []*sqlerr.Error) {
	if p.pastReason != nil {
		notices = append(notices, p.pastReason)
	}
	ofTables, ofStreams := lists.Partition(slices.DeleteFunc(slices.Clone(g.Boxes), func(box *graph.Box) bool { return !holdsForEver(box) }), joinsTable)
	if slices.ContainsFunc(ofTables, func(join *graph.Box) bool { return !slices.ContainsFunc(join.Inputs, hasWindows) }) {
		notices = append(notices, sqlerr.New(sqlerr.SuccessfulCompletion, "an exact join of a stream to a table keeps every row of the stream").
			WithHint("Its state grows for as long as the query runs. LOOKUP JOIN keeps none, and revises no row when the table changes."))
	}
	if len(ofStreams) > 0 {
		notices = append(notices, sqlerr.New(sqlerr.SuccessfulCompletion, "a join of streams with no time bound keeps every row").
			WithHint("Its state grows for as long as the query runs. Bound it in time, as in ON … WITHIN '1 minute'."))
	}
	return notices
}

// joinsTable reports whether a box has an input that is revised as a table or a materialized view changes.
func joinsTable(box *graph.Box) bool {
	return slices.ContainsFunc(box.Inputs, func(input graph.Port) bool {
		return input.Box.Schema.Retracts && slices.ContainsFunc(graph.Upstream(input).Boxes, func(source *graph.Box) bool {
			scan, ok := source.Spec.(*graph.Scan)
			return ok && scan.Contents != nil
		})
	})
}

// hasWindows reports whether the rows at a port are those of a window box, which are few.
func hasWindows(port graph.Port) bool {
	switch port.Box.Spec.(type) {
	case *graph.Map, *graph.Filter, *graph.Restream:
		return hasWindows(port.Box.Inputs[0])
	}
	_, isWindowed := port.Box.Spec.(graph.Windowed)
	return isWindowed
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

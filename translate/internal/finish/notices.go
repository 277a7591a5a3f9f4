package finish

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// StateNotices warns of the joins in an optimized graph that keep every row of a stream. Notices are only
// advice: a kind of box that is not named here gets none, and changes no result.
func StateNotices(g *graph.Graph) (notices []*sqlerr.Error) {
	ofTables, ofStreams := lists.Partition(lists.Filter(g.Boxes, keepsEveryRow), joinsTable)
	if slices.ContainsFunc(ofTables, func(join *graph.Box) bool { return !slices.ContainsFunc(join.Inputs, sendsWindows) }) {
		notices = append(notices, sqlerr.New(sqlerr.SuccessfulCompletion, "an exact join of a stream to a table keeps every row of the stream").
			WithHint("Its state grows for as long as the query runs. LOOKUP JOIN keeps none, and revises no row when the table changes."))
	}
	if len(ofStreams) > 0 {
		notices = append(notices, sqlerr.New(sqlerr.SuccessfulCompletion, "a join of streams with no time bound keeps every row").
			WithHint("Its state grows for as long as the query runs. Bound it in time, as in ON … WITHIN '1 minute'."))
	}
	return notices
}

// keepsEveryRow reports whether a box is a join that never drops the rows of an append-only input.
func keepsEveryRow(box *graph.Box) bool {
	switch join := box.Spec.(type) {
	case *graph.Join:
		left, right := box.Input(graph.Left), box.Input(graph.Right)
		return join.Bound == nil && !join.Lookup && left.Endless && right.Endless && (!left.Retracts || !right.Retracts)
	case *graph.AsOfJoin:
		return join.Other != nil && join.Bound.Low == graph.NoLowerBound && box.Input(graph.Right).Endless
	}
	return false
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

// sendsWindows reports whether the rows at a port are the results of a window box, which are few.
func sendsWindows(port graph.Port) bool {
	box := port.Box
	for graph.Is[*graph.Map](box) || graph.Is[*graph.Filter](box) || graph.Is[*graph.Restream](box) {
		box = box.Inputs[0].Box
	}
	return graph.Is[graph.Windowed](box)
}

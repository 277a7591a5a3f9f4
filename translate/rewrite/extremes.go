package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
)

// joinExtremes rewrites an Over on an endless input whose calls are all like min or max over the whole partition. It
// becomes an Aggregate that is joined back to the input. A row that changes no extreme, as most do not, then costs no
// pass over its partition.
func joinExtremes(g *graph.Graph) {
	for _, box := range g.Boxes {
		over, ok := box.Spec.(*graph.Over)
		if !ok || over.Pace != graph.AtEnd || !box.Schema.Endless ||
			slices.ContainsFunc(over.Calls, func(call graph.OverCall) bool { return !isExtremeOfPartition(call, over) }) {
			continue
		}
		width, keys := len(box.Input(0).Columns), len(over.Partition)
		groups := &graph.Aggregate{Keys: over.Partition}
		for _, call := range over.Calls {
			groups.Calls = append(groups.Calls, call.AggregateCall)
		}
		join := &graph.Join{Keep: slices.Concat(lists.Range(0, width), lists.Range(width+keys, width+keys+len(over.Calls)))}
		for i, column := range over.Partition {
			join.Keys = append(join.Keys, graph.JoinKey{Left: column, Right: i, NullsMatch: true})
		}
		schema := box.Schema
		schema.Columns = slices.Concat(lists.Pick(schema.Columns, over.Partition), schema.Columns[width:])
		grouped := &graph.Box{Spec: groups, Inputs: slices.Clone(box.Inputs), Schema: schema, Barrier: box.Barrier}
		box.Spec, box.Inputs = join, []graph.Port{box.Inputs[0], {Box: grouped}}
	}
}

func isExtremeOfPartition(call graph.OverCall, over *graph.Over) bool {
	frame := call.Frame
	allArePeers := len(over.Order) == 0 && frame.Unit != graph.Rows && frame.End.Kind == graph.CurrentRow
	return slices.Contains([]string{"min", "max", "bool_and", "bool_or", "every"}, call.Name) &&
		frame.Start.Kind == graph.UnboundedPreceding && (frame.End.Kind == graph.UnboundedFollowing || allArePeers)
}

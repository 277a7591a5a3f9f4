package boxtest

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Node places a spec after inputs of the given schemas.
func Node(spec graph.Spec, output graph.Schema, inputs ...graph.Schema) *graph.Box {
	node := &graph.Box{Spec: spec, Schema: output}
	for _, input := range inputs {
		node.Inputs = append(node.Inputs, graph.Port{Box: &graph.Box{Schema: input}})
	}
	return node
}

// JoinNode places a join after two inputs, and works out its schema.
func JoinNode(spec *graph.Join, left, right graph.Schema) *graph.Box {
	output := graph.Schema{Endless: left.Endless || right.Endless, Columns: lists.Pick(slices.Concat(left.Columns, right.Columns), spec.Keep)}
	for i := range output.Columns {
		output.Columns[i].IsTime = output.Columns[i].IsTime && spec.Bound != nil
	}
	return Node(spec, output, left, right)
}

// OverNode places an Over after an input, and works out its schema.
func OverNode(spec *graph.Over, input graph.Schema) *graph.Box {
	output := graph.Schema{Endless: input.Endless, Columns: slices.Clone(input.Columns)}
	for _, call := range spec.Calls {
		output.Columns = append(output.Columns, graph.Column{Name: call.Name, Type: call.Type})
	}
	return Node(spec, output, input)
}

// Trailing is the frame from an offset before the current row up to that row.
func Trailing(unit graph.FrameUnit, offset train.Value) graph.Frame {
	return graph.Frame{Unit: unit, Start: graph.FrameBound{Kind: graph.Preceding, Offset: offset}, End: graph.FrameBound{Kind: graph.CurrentRow}}
}

// TopNNode places a TopN after an input, and works out its schema.
func TopNNode(spec *graph.TopN, input graph.Schema) *graph.Box {
	output := graph.Schema{Endless: input.Endless, Retracts: input.Endless && spec.Pace == graph.AtEnd, Columns: slices.Clone(input.Columns)}
	if spec.Numbered {
		output.Columns = append(output.Columns, graph.Column{Type: types.Int8.Type()})
	}
	return Node(spec, output, input)
}

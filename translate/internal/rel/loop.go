package rel

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
)

// LoopInput is what the step of a recursion reads: the rows of the previous iteration, at first those of a seed.
func (b *Builder) LoopInput(seed Relation) Relation {
	own := lists.Map(seed.Own(), func(id int) int {
		return b.columns.NewOf(b.columns.At(id).Name, b.columns.At(id).Type, b.columns.Ref(id))
	})
	ids := slices.Concat(own, seed.Outer)
	previous := b.Add(&graph.LoopInput{Columns: lists.UpTo[int](len(ids))}, ids, nil)
	previous.Outer = seed.Outer
	return previous
}

// Loop gives the rows of a seed, and those of a step that is repeated until it gives no more. The step
// reads previous, which LoopInput has made of the seed, and has the same columns.
func (b *Builder) Loop(seed, previous, step Relation, distinct bool) Relation {
	ids := previous.IDs
	spec, inputs := &graph.Loop{Args: [][]int{lists.UpTo[int](len(ids))}, Distinct: distinct}, []Relation{seed}
	output := b.Add(&graph.Output{}, ids, nil, step).Box()
	for _, port := range detachInvariants(output, previous.Box()) {
		inputs = append(inputs, Relation{Port: port, Time: graph.None})
		spec.Args = append(spec.Args, lists.UpTo[int](len(port.Box.Schema.Columns)))
	}
	spec.Step = graph.New(output)
	return b.Add(spec, ids, nil, inputs...)
}

// detachInvariants cuts the step of a loop off from the boxes that do not depend on the previous iteration,
// so that those run only once. It puts a LoopInput in place of each port that the step reads from them, and lists the ports.
func detachInvariants(output, previous *graph.Box) (ports []graph.Port) {
	inStep, standIns := map[*graph.Box]bool{previous: true}, map[graph.Port]*graph.Box{}
	for _, box := range graph.New(output).Boxes {
		if box != output && !slices.ContainsFunc(box.Inputs, func(input graph.Port) bool { return inStep[input.Box] }) {
			continue
		}
		inStep[box] = true
		for i, input := range box.Inputs {
			if inStep[input.Box] {
				continue
			}
			if standIns[input] == nil {
				ports = append(ports, input)
				schema := input.Box.Schema
				standIns[input] = &graph.Box{Spec: &graph.LoopInput{Input: len(ports), Columns: lists.UpTo[int](len(schema.Columns))}, Schema: schema}
			}
			box.Inputs[i] = graph.Port{Box: standIns[input]}
		}
	}
	return ports
}

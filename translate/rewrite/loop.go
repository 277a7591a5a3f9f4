package rewrite

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
)

// optimizeLoops optimizes the step of each Loop, and drops from the Loop the columns that the step does not read.
func optimizeLoops(g *graph.Graph) {
	for _, box := range g.Boxes {
		loop, ok := box.Spec.(*graph.Loop)
		if !ok {
			continue
		}
		loop.Step = Optimize(loop.Step)
		for _, source := range loop.Step.Boxes {
			if input, ok := source.Spec.(*graph.LoopInput); ok && input.Input > 0 {
				loop.Args[input.Input], input.Columns = lists.Pick(loop.Args[input.Input], input.Columns), lists.Range(0, len(input.Columns))
			}
		}
	}
}

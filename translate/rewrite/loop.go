package rewrite

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
)

// optimizeLoops rewrites the step of each Loop, which then holds only the columns that it still reads.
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

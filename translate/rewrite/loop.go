package rewrite

import "aurora-sql/graph"

// optimizeLoops rewrites the step of each Loop, which then holds only the columns that it still reads.
func optimizeLoops(g *graph.Graph) {
	for _, box := range g.Boxes {
		loop, ok := box.Spec.(*graph.Loop)
		if !ok {
			continue
		}
		loop.Step = Optimize(loop.Step)
		for _, source := range loop.Step.Boxes {
			if feed, ok := source.Spec.(*graph.Feed); ok && feed.Input > 0 {
				loop.Args[feed.Input], feed.Columns = pick(loop.Args[feed.Input], feed.Columns), span(0, len(feed.Columns))
			}
		}
	}
}

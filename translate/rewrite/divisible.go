package rewrite

import "aurora-sql/graph"

// markDivisible finds the boxes that keep a result current by key. What reads such a result does not depend
// on the order of one commit's changes, so their keys can be shared out.
func markDivisible(g *graph.Graph) {
	for _, box := range g.Boxes {
		switch spec := box.Spec.(type) {
		case *graph.Aggregate:
			box.Divisible = box.Schema.Retracts && box.Schema.Endless && len(spec.Keys) > 0
		case *graph.TopN:
			box.Divisible = box.Schema.Retracts && box.Schema.Endless && len(spec.Partition) > 0
		}
	}
}

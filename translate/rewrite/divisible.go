package rewrite

import "aurora-sql/graph"

// markDivisible finds the boxes that keep a result current by key. What reads such a result does not depend
// on the order of one commit's changes, so their keys can be shared out.
func markDivisible(g *graph.Graph) {
	for _, box := range g.Boxes {
		if spec, ok := box.Spec.(graph.Partitioned); ok {
			box.Divisible = box.Schema.Retracts && box.Schema.Endless && len(spec.PartitionKeys()) > 0
		}
	}
}

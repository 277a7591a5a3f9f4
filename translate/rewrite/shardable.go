package rewrite

import "aurora-sql/graph"

// markShardable marks the boxes that can be sharded by key: those that keep a result up to date for each key. Sharding
// reorders the changes within a commit, and no reader of such a result depends on that order.
func markShardable(g *graph.Graph) {
	for _, box := range g.Boxes {
		if spec, ok := box.Spec.(graph.Partitioned); ok {
			box.Shardable = box.Schema.Retracts && box.Schema.Endless && len(spec.PartitionKeys()) > 0
		}
	}
}

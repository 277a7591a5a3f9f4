package replay

import (
	"sort"

	"aurora-sql/exec/stream"
	"aurora-sql/graph"
)

// Retained gives the first position that each stream under a graph retains at a time, or will once it is created.
func Retained(streams *stream.Registry, g *graph.Graph, now int64) (_ map[uint64]int64, err error) {
	starts := map[uint64]int64{}
	for _, spec := range scans(g) {
		if spec.Contents != nil {
			continue
		}
		if s := streams.Find(spec.Stream); s == nil {
			starts[spec.Stream] = 1
		} else if starts[spec.Stream], err = s.SeekRetained(now); err != nil {
			return nil, err
		}
	}
	return starts, nil
}

// Recent says where a cursor is to start so as to send what the newest so many rows of its streams have caused.
func Recent(registry *stream.Registry, g *graph.Graph, head, rows int64) graph.Since {
	var streams []*stream.Stream
	for _, id := range g.Scanned() {
		if s := registry.Find(id); s != nil && s.Relation().IsStream() { // opening the cursor will report one that is missing
			streams = append(streams, s)
		}
	}
	if len(streams) == 0 || g.Output().Schema.Retracts {
		return graph.Since{} // its present rows come first
	}
	first := sort.Search(int(head), func(position int) bool {
		later := int64(0)
		for _, s := range streams {
			later += s.Stored().RowsAfter(int64(position))
		}
		return later < rows
	})
	if first <= 1 {
		return graph.Since{Kind: graph.SinceBeginning}
	}
	return graph.Since{Kind: graph.SincePosition, Position: int64(first)}
}

package exec

import (
	"sort"

	"aurora-sql/graph"
)

// Recent says where a cursor is to start so as to send what the newest so many rows of its streams have caused.
func (e *Engine) Recent(g *graph.Graph, rows int64) graph.Since {
	var streams []*stream
	for _, id := range g.Scanned() {
		if s, err := e.stream(id, ""); err == nil && s.relation().IsStream() { // opening the cursor will meet any error
			streams = append(streams, s)
		}
	}
	if len(streams) == 0 || g.Output().Schema.Retracts {
		return graph.Since{} // its present rows come first
	}
	first := sort.Search(int(e.log.Head().Position), func(position int) bool {
		later := int64(0)
		for _, s := range streams {
			later += s.stored.RowsAfter(int64(position))
		}
		return later < rows
	})
	if first <= 1 {
		return graph.Since{Kind: graph.SinceBeginning}
	}
	return graph.Since{Kind: graph.SincePosition, Position: int64(first)}
}

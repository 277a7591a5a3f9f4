package pipeline

import (
	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// maxSeeks is the most places at which the values of a join have a scan enter an index. For more it reads on through it.
const maxSeeks = 1 << 14

// probe gathers the values that come to a join in one column of its right input.
type probe struct {
	graph.Probe
	path      int
	direction keys.Direction
	values    map[string]bool // for an equality; nil once there are too many
	widest    graph.Spans     // for any other comparison
	set       graph.Spans     // of the values, once they have all come
}

// startProbes has the joins that choose a scan's keys gather them.
func (s *scan) startProbes() {
	for i, path := range s.spec.Contents.Paths {
		for _, spec := range path.Probes {
			p := &probe{Probe: spec, path: i, direction: keys.DirectionOf(path.Index.Keys[spec.Key]), values: map[string]bool{}, widest: graph.Spans{}}
			s.set.boxes.Nodes()[spec.Join.ID].ObserveRight(p.gather)
			s.probes = append(s.probes, p)
		}
	}
}

func (p *probe) gather(t *train.Train) {
	var key []byte
	for row, column := 0, t.Columns[p.Column]; row < t.Len && p.values != nil; row++ {
		if column.IsNull(row) && !p.NullsMatch {
			continue
		}
		if key = p.direction.Append(key[:0], column, row); p.Op != "=" {
			p.widest = keys.Unite(append(p.widest, p.direction.Compared(p.Op, string(key))))
		} else if p.values[string(key)] = true; len(p.values) > maxSeeks {
			p.values = nil
		}
	}
}

// spans gives the values that the key may have.
func (p *probe) spans() graph.Spans {
	if p.Op != "=" {
		return p.widest
	}
	if p.set == nil && p.values != nil {
		spans := make([]graph.Span, 0, len(p.values))
		for value := range p.values {
			spans = append(spans, keys.Only(value))
		}
		p.set = keys.Unite(spans)
	}
	return p.set
}

// probed narrows a case of a path by those of its probes whose joins have had all their right input.
func (s *scan) probed(path int, c graph.Case) graph.Case {
	nodes := s.set.boxes.Nodes()
	for _, p := range s.probes {
		if p.path == path && nodes[nodes[p.Join.ID].Box.Inputs[graph.Right].Box.ID].Finished() {
			c[p.Key] = keys.Intersect(c[p.Key], p.spans())
		}
	}
	return c
}

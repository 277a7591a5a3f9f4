package pipeline

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// maxSeeks is the most places at which the values of a join have a scan enter an index. For more it reads on through it.
const maxSeeks = 1 << 14

// probe gathers the values that an expression has for the rows on the right input of a join.
type probe struct {
	graph.Probe
	path      int
	direction keys.Direction
	program   *eval.Program
	// values is for an equality, and widest for any other comparison. The first is nil once the probe has given up, because
	// there are too many or one has failed. The boxes then see all the rows, and so meet that error.
	values map[string]bool
	widest graph.Spans
	set    graph.Spans // of the values, once they have all come
}

// startProbes has the joins that choose a scan's keys gather them.
func (s *scan) startProbes() (err error) {
	for i, path := range s.spec.Contents.Paths {
		for _, spec := range path.Probes {
			p := &probe{Probe: spec, path: i, direction: keys.DirectionOf(path.Index.Keys[spec.Key]), values: map[string]bool{}, widest: graph.Spans{}}
			if p.program, err = eval.Compile([]*expr.Expr{spec.Value}, &s.set.query.Env); err != nil {
				return err
			}
			if spec.Join.Spec.(*graph.Join).KeepsUnmatched(graph.Left) {
				p.gather(nullRow(spec.Join.Input(graph.Right)))
			}
			s.set.boxes.Nodes()[spec.Join.ID].ObserveRight(p.gather)
			s.probes = append(s.probes, p)
		}
	}
	return nil
}

// nullRow is what an outer join pairs a row with that has no match.
func nullRow(schema graph.Schema) *train.Train {
	t := train.New(schema.Types())
	for _, column := range t.Columns {
		column.AppendNull()
	}
	t.Len = 1
	return t
}

func (p *probe) gather(t *train.Train) {
	if p.values == nil || t.Len == 0 {
		return
	}
	columns, failures := p.program.Run(t)
	if len(failures) > 0 {
		p.values = nil
	}
	var key []byte
	for row := 0; row < t.Len && p.values != nil; row++ {
		if columns[0].IsNull(row) && !p.NullsMatch {
			continue
		}
		if key = p.direction.Append(key[:0], columns[0], row); p.Op != "=" {
			p.widest = keys.Unite(append(p.widest, p.direction.Compared(p.Op, string(key))))
		} else if p.values[string(key)] = true; len(p.values) > maxSeeks {
			p.values = nil
		}
	}
}

// spans gives the values that the key may have, or nil for any.
func (p *probe) spans() graph.Spans {
	switch {
	case p.values == nil:
		return nil
	case p.Op != "=":
		return p.widest
	case p.set == nil:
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

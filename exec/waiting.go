package exec

import (
	"slices"

	"aurora-sql/boxes"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// need is a watermark that an input stream has yet to reach before a box can send something.
type need struct {
	stream    *stream
	column    int // of the stream, or commitlog.CommitTime
	watermark int64
}

// needs traces what each box waits for back to the input streams. Any goroutine may call it.
func (p *pipeline) needs() []need {
	var t tracer
	for _, n := range p.nodes {
		for port := range n.awaited {
			if watermark := n.awaited[port].Load(); watermark != train.NoWatermark {
				if !p.linear || slices.ContainsFunc(p.live, func(s *scan) bool { return s.stream.producer() != nil }) {
					t.seen = map[traced]int64{}
				}
				t.input(p, n.box, port, n.timeColumn(port), watermark)
			}
		}
	}
	return t.needs
}

// ownNeeds traces what the boxes of a linear pipeline wait for now, and the next promise that its host
// would store, no further than its own scan. The result is lent until the next call.
func (p *pipeline) ownNeeds() []need {
	t := &p.tracer
	if t.needs, t.local = t.needs[:0], true; !p.linear {
		return nil
	}
	for _, n := range p.nodes {
		waiter, ok := n.operator.(boxes.Waiter)
		for port := 0; ok && !n.finished && port < len(n.box.Inputs); port++ {
			if watermark, waiting := waiter.Awaited(port); waiting {
				t.input(p, n.box, port, n.timeColumn(port), watermark)
			}
		}
	}
	columns, marks := p.host.storedMarks()
	for _, column := range columns {
		t.input(p, p.Graph.Output(), 0, column, min(marks.Columns[column].Watermark, never-1)+1)
	}
	return t.needs
}

func (p *pipeline) holdsRows() bool {
	return slices.ContainsFunc(p.nodes, func(n *node) bool {
		return n.awaited[0].Load() != train.NoWatermark || n.awaited[1].Load() != train.NoWatermark
	})
}

// withSources lists a pipeline, and those of the derived streams that it reads, directly or not.
func (p *pipeline) withSources() []*pipeline {
	all, seen := []*pipeline{p}, map[*persistent]bool{}
	for i := 0; i < len(all); i++ {
		for _, s := range all[i].live {
			if source := s.stream.producer(); source != nil && s.node.flows && !seen[source] {
				all, seen[source] = append(all, source.pipeline), true
			}
		}
	}
	return all
}

// timeColumn is the column of an input whose watermark a waiting box looks at.
func (n *node) timeColumn(port int) int { return n.box.Spec.(graph.Timed).TimeColumn(port) }

// tracer follows a wanted watermark upstream. Rows that a box on the way holds back may delay it
// further, but that box then waits for something itself, which is traced in its turn.
type tracer struct {
	needs []need
	seen  map[traced]int64 // the greatest watermark wanted of each column; nil where no two paths meet
	local bool             // it stops at the pipeline's own scans
}

type traced struct {
	box    *graph.Box
	column int
}

func (t *tracer) input(p *pipeline, box *graph.Box, port, column int, watermark int64) {
	from := box.Inputs[port].Box
	if !from.Schema.Endless || column == graph.None {
		return
	}
	if t.seen != nil {
		if wanted, ok := t.seen[traced{from, column}]; ok && wanted >= watermark {
			return
		}
		t.seen[traced{from, column}] = watermark
	}
	if scan, ok := from.Spec.(*graph.Scan); ok {
		t.stream(p.scanAt(from).stream, scan.Columns[column], watermark)
		return
	}
	for _, origin := range from.Spec.Origins(from, column) {
		wanted := watermark
		if origin.Windows != nil {
			wanted = closing(*origin.Windows, origin.IsEnd, wanted)
		}
		t.input(p, from, origin.Port, origin.Column, window.Add(wanted, origin.Lag))
	}
}

// closing is the time that closes all the windows whose start, or end, is before a bound.
func closing(windows graph.Windows, isEnd bool, bound int64) int64 {
	hopping := window.Of(windows)
	span := hopping.Span(window.Sub(bound, 1))
	if isEnd {
		return hopping.End(window.Sub(span.First, 1))
	}
	return hopping.End(span.Last)
}

func (t *tracer) stream(s *stream, column int, watermark int64) {
	switch {
	case !t.local && s.watermark(column) >= watermark:
	case t.local || s.producer() == nil:
		t.needs = append(t.needs, need{s, column, watermark})
	case column == commitlog.CommitTime:
		// A tick of any input reaches a derived stream.
		if root := s.root(); root != nil {
			t.stream(root, column, watermark)
		}
	default:
		t.input(s.producer().pipeline, s.producer().Graph.Output(), 0, column, watermark)
	}
}

func (s *stream) watermark(column int) int64 {
	return s.stored.WatermarkAt(s.stored.Last().Position, column)
}

// scanAt finds the scan of a box, or gives nil if it is another kind.
func (p *pipeline) scanAt(box *graph.Box) *scan {
	for _, s := range p.scans {
		if s.node.box == box {
			return s
		}
	}
	return nil
}

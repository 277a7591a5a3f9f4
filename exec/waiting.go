package exec

import (
	"slices"

	"aurora-sql/boxes"
	"aurora-sql/internal/commitlog"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/train"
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
					t.seen = map[traced]bool{}
				}
				t.input(p, n.box, port, awaitedColumn(n.box.Spec, port), watermark)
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
				t.input(p, n.box, port, awaitedColumn(n.box.Spec, port), watermark)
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
	all := []*pipeline{p}
	for i := 0; i < len(all); i++ {
		for _, s := range all[i].live {
			if source := s.stream.producer(); source != nil && s.node.flows && !slices.Contains(all, source.pipeline) {
				all = append(all, source.pipeline)
			}
		}
	}
	return all
}

// awaitedColumn is the time column whose watermark a waiting box looks at.
func awaitedColumn(spec graph.Spec, port int) int {
	switch spec := spec.(type) {
	case graph.Windowed:
		return spec.Common().Time
	case *graph.Sort:
		return spec.Keys[0].Column
	case *graph.TopN:
		return spec.Partition[0]
	case *graph.Over:
		if spec.Pace == graph.ByPartition {
			return spec.Partition[0]
		}
		return spec.Order[0].Column
	case *graph.Join:
		return [2]int{spec.Bound.Left, spec.Bound.Right}[port]
	case *graph.AsOfJoin:
		return spec.Bound.Right
	case *graph.ResampleJoin:
		return [2]int{spec.Bound.Left, spec.Bound.Right}[port]
	}
	return graph.None
}

// tracer follows a wanted watermark upstream. Rows that a box on the way holds back may delay it
// further, but that box then waits for something itself, which is traced in its turn.
type tracer struct {
	needs []need
	seen  map[traced]bool // nil where no two paths meet
	local bool            // it stops at the pipeline's own scans
}

type traced struct {
	box    *graph.Box
	column int
}

func (t *tracer) input(p *pipeline, box *graph.Box, port, column int, watermark int64) {
	from := box.Inputs[port].Box
	if key := (traced{from, column}); from.Schema.Endless && column != graph.None && !t.seen[key] {
		if t.seen != nil {
			t.seen[key] = true
		}
		t.output(p, from, column, watermark)
	}
}

func (t *tracer) output(p *pipeline, box *graph.Box, column int, watermark int64) {
	switch spec := box.Spec.(type) {
	case *graph.Scan:
		t.stream(p.scanAt(box).stream, spec.Columns[column], watermark)
	case *graph.Filter:
		t.input(p, box, 0, spec.Keep[column], watermark)
	case *graph.Map:
		t.input(p, box, 0, spec.Exprs[column].Index, watermark)
	case *graph.Union:
		for port := range box.Inputs {
			t.input(p, box, port, column, watermark)
		}
	case *graph.Join:
		if kept, leftWidth := spec.Keep[column], len(box.Input(graph.Left).Columns); kept < leftWidth {
			t.input(p, box, graph.Left, kept, watermark)
		} else {
			t.input(p, box, graph.Right, kept-leftWidth, watermark)
		}
	case *graph.AsOfJoin:
		t.input(p, box, graph.Left, spec.Keep[column], watermark)
	case *graph.Label:
		if width := len(box.Input(0).Columns); column >= width {
			column, watermark = spec.Time, closing(spec.Windows, column > width, watermark)
		}
		t.input(p, box, 0, column, watermark)
	case *graph.TimeWindow:
		isEnd := column > len(spec.Keys)
		if !spec.Labelled {
			watermark = closing(spec.Windows, isEnd, watermark)
		} else if isEnd {
			watermark = window.Sub(watermark, spec.Windows.Size)
		}
		t.input(p, box, 0, spec.Time, window.Add(watermark, spec.Slack))
	case *graph.Grid:
		instants := graph.Windows{Size: 1, Advance: spec.Every, Origin: spec.Origin}
		t.input(p, box, 0, spec.Time, sum(closing(instants, false, watermark), spec.Within, spec.Slack))
	case *graph.Session:
		t.input(p, box, 0, spec.Time, window.Add(window.Sub(watermark, spec.Gap), spec.Slack))
	case *graph.RowWindow:
		t.input(p, box, 0, spec.Time, window.Add(watermark, spec.Slack))
	default: // it passes on the columns of its first input
		t.input(p, box, 0, column, watermark)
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

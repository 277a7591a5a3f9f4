package pipeline

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// A shared scan may skip trains, and give several as one, only where no result could show it. This file works
// out where that is, and implements sharedscan.Consumer.

// findKeys works out which rows each live scan can do without, and whether it may take several trains as one.
func (p *Pipeline) findKeys(ordered bool) {
	// Only a scan's own trains may move a deadline, or it would skip the train at which that falls.
	if len(p.timers) > 0 && (len(p.live) > 1 || len(p.settlers) > 0) {
		return
	}
	streams, windowed := 0, false
	p.linear = true
	for _, n := range p.nodes {
		if _, ok := n.box.Spec.(graph.Windowed); ok && n.flows {
			windowed = true
		}
		if n.flows && len(n.box.Inputs) == 0 {
			streams++
		}
		p.linear = p.linear && streams <= 1 && (!n.flows || len(n.arcs) <= 1)
	}
	for _, s := range p.live {
		if s.key = s.findKey(); s.key == nil {
			continue
		}
		s.merges = p.linear && s.node.flows && (windowed || !ordered)
		p.merges = p.merges || s.merges
		for _, column := range s.node.box.Schema.TimeColumns() {
			s.seen = append(s.seen, sharedscan.Mark{Slot: s.spec.Columns[column], Watermark: train.NoWatermark})
		}
		if s.merges {
			s.window = s.findFirstWindow()
		}
	}
}

// findKey gives nil unless all that the scan reads goes to a Filter that demands certain values.
func (s *scan) findKey() *sharedscan.Key {
	if len(s.node.arcs) != 1 {
		return nil
	}
	next := s.node.arcs[0].to
	filter, ok := next.box.Spec.(*graph.Filter)
	if !ok || next.Connected(graph.FalsePort) {
		return nil
	}
	return sharedscan.KeyOf(s.input(), filter.Predicate)
}

func (s *scan) Wake()              { s.node.pipeline.wake() }
func (s *scan) RequestCheckpoint() { s.node.pipeline.host.RequestCheckpoint() }
func (s *scan) IsAwaited() bool    { return s.node.pipeline.isAwaited() }

// CountSkipped shows the rows as read, and dropped by the Filter that gave the scan its key.
func (s *scan) CountSkipped(rows int64) {
	s.node.rowsIn.Add(rows)
	s.node.rowsOut.Add(rows)
	s.node.arcs[0].to.rowsIn.Add(rows)
}

// Marks lists the least watermarks, and the least time of commit, that could make the boxes send a row or a new watermark.
func (s *scan) Marks() []sharedscan.Mark {
	p := s.node.pipeline
	if s.awaited = s.awaited[:0]; s.key == nil {
		return nil
	}
	needs := p.localNeeds()
	for _, seen := range s.seen {
		least := min(seen.Watermark, never-1) + 1
		if p.linear {
			needed := int64(never)
			for _, n := range needs {
				if n.Column == seen.Slot {
					needed = min(needed, n.Watermark)
				}
			}
			least = max(least, needed)
		}
		if least != never {
			s.awaited = append(s.awaited, sharedscan.Mark{Slot: seen.Slot, Watermark: least})
		}
	}
	if at := p.Deadline(); at != never {
		s.awaited = append(s.awaited, sharedscan.Mark{Slot: sharedscan.ClockSlot, Watermark: at})
	}
	return s.awaited
}

// localNeeds traces, as far as the pipeline's own scan, what the boxes of a linear pipeline wait for now, and
// the next watermark that its host would store. The result is valid until the next call.
func (p *Pipeline) localNeeds() []watermark.Need {
	if !p.linear {
		return nil
	}
	t := &p.tracer
	t.Needs, t.Local = t.Needs[:0], true
	for _, n := range p.nodes {
		waiter, ok := n.operator.(operator.Waiter)
		for port := 0; ok && !n.finished && port < len(n.box.Inputs); port++ {
			if awaited, waiting := waiter.Awaited(port); waiting {
				t.Trace(p.inputs, n.box, port, n.box.TimeColumn(port), awaited)
			}
		}
	}
	columns, marks := p.host.StoredWatermarks()
	for _, column := range columns {
		t.Trace(p.inputs, p.query.Graph.Output(), 0, column, min(marks.Columns[column].Watermark, never-1)+1)
	}
	return t.Needs
}

// noteWatermarks is told of each train that a scan with a key pushes.
func (s *scan) noteWatermarks(t *train.Train) {
	for i, seen := range s.seen {
		s.seen[i].Watermark = t.Columns[slices.Index(s.spec.Columns, seen.Slot)].Watermark
	}
}

// firstWindow is a window on time that gets all of a scan's rows, by way of boxes that cannot tell one commit from
// another. Until it closes a window, the scan's rows cause no output.
type firstWindow struct {
	windows window.Hopping
	slack   int64
	seen    *sharedscan.Mark // the scan's watermark for the window's time column
}

// findFirstWindow is for a scan that merges. It gives nil if any other kind of box comes first, and the scan's
// trains are then merged only within a commit.
func (s *scan) findFirstWindow() *firstWindow {
	p := s.node.pipeline
	if len(p.live) > 1 || len(p.timers) > 0 {
		return nil
	}
	varies := func(e *expr.Expr) bool { return builtin.ReadsClock(e) || builtin.VolatilityOf(e) == builtin.Volatile }
	for n := s.node.arcs[0].to; ; n = n.arcs[0].to {
		switch spec := n.box.Spec.(type) {
		case *graph.Filter:
			if varies(spec.Predicate) {
				return nil
			}
		case *graph.Map:
			if slices.ContainsFunc(spec.Exprs, varies) {
				return nil
			}
		case *graph.TimeWindow:
			t := watermark.Tracer{Local: true}
			if t.Trace(p.inputs, n.box, 0, spec.Time, 0); spec.Early || spec.Labelled || len(t.Needs) == 0 {
				return nil
			}
			column := slices.IndexFunc(s.seen, func(seen sharedscan.Mark) bool { return seen.Slot == t.Needs[0].Column })
			return &firstWindow{window.Of(spec.Windows), spec.Slack, &s.seen[column]}
		default:
			return nil
		}
	}
}

// MergeLimit allows merging up to the watermark that closes the next window.
func (s *scan) MergeLimit(next commitlog.Stamp, limit int64) (before sharedscan.Mark, through int64, ok bool) {
	p, w := s.node.pipeline, s.window
	if w == nil || w.seen.Watermark == train.NoWatermark || p.IsReplaying() || next.Position <= p.stamp.Position {
		return sharedscan.Mark{}, 0, false
	}
	if next.Position < p.sendFrom {
		limit = min(limit, p.sendFrom-1)
	}
	first := w.windows.Span(saturating.Sub(w.seen.Watermark, w.slack)).First
	return sharedscan.Mark{Slot: w.seen.Slot, Watermark: saturating.Add(w.windows.End(first), w.slack)}, limit, true
}

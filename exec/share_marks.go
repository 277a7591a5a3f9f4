package exec

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// A member may pass over trains, and take several as one, only where no result could show it. This
// file says where that is.

// findKeys works out what each live scan can do without.
func (p *pipeline) findKeys(ordered bool) {
	// Only a scan's own trains may move a deadline, or it would pass over the train at which that falls.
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
			s.seen = append(s.seen, mark{s.spec.Columns[column], train.NoWatermark})
		}
		if s.merges {
			s.absorber = s.findAbsorber()
		}
	}
}

// marks lists the least watermarks, and the least time of commit, that could make the boxes send
// anything or promise more. They are lent until the next call.
func (s *scan) marks() []mark {
	p := s.node.pipeline
	if s.awaited = s.awaited[:0]; s.key == nil {
		return nil
	}
	needs := p.ownNeeds()
	for _, seen := range s.seen {
		least := min(seen.watermark, never-1) + 1
		if p.linear {
			needed := int64(never)
			for _, n := range needs {
				if n.column == seen.slot {
					needed = min(needed, n.watermark)
				}
			}
			least = max(least, needed)
		}
		if least != never {
			s.awaited = append(s.awaited, mark{seen.slot, least})
		}
	}
	if at := p.deadline(); at != never {
		s.awaited = append(s.awaited, mark{clockSlot, at})
	}
	return s.awaited
}

// noteWatermarks is told of each train that a scan with a key pushes.
func (s *scan) noteWatermarks(t *train.Train) {
	for i, seen := range s.seen {
		s.seen[i].watermark = t.Columns[slices.Index(s.spec.Columns, seen.slot)].Watermark
	}
}

// absorber is a window on time that gets all of a scan's rows, by boxes that cannot tell one commit from another.
type absorber struct {
	windows window.Hopping
	slack   int64
	seen    *mark // of its time column
}

// findAbsorber is for a scan that merges, and gives nil if it has none.
func (s *scan) findAbsorber() *absorber {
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
			t := tracer{local: true}
			if t.input(p, n.box, 0, spec.Time, 0); spec.Early || spec.Labelled || len(t.needs) == 0 {
				return nil
			}
			column := slices.IndexFunc(s.seen, func(seen mark) bool { return seen.slot == t.needs[0].column })
			return &absorber{window.Of(spec.Windows), spec.Slack, &s.seen[column]}
		default:
			return nil
		}
	}
}

// absorbs says how far the scan's rows, from those that peek has found, will bring no output: to before
// the watermark that closes the next window, and through some position within a limit.
func (s *scan) absorbs(limit int64) (closing mark, through int64, ok bool) {
	p, a := s.node.pipeline, s.absorber
	if a == nil || a.seen.watermark == train.NoWatermark || p.presentAt != presented || s.next.Position <= p.stamp.Position {
		return mark{}, 0, false
	}
	if s.next.Position < p.sendFrom {
		limit = min(limit, p.sendFrom-1)
	}
	first := a.windows.Span(window.Sub(a.seen.watermark, a.slack)).First
	return mark{a.seen.slot, window.Add(a.windows.End(first), a.slack)}, limit, true
}

package over

import (
	"aurora-sql/boxes/internal/ordered"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/rowstore"
)

// visibility is how far in one direction the calls of an Over can see from a row, not counting unbounded frames.
type visibility struct {
	direction rowstore.Direction
	rows      int64
	groups    int64 // negative if not even peers are seen
	ranges    []*rangeOffset
}

// influence says which rows a change to a partition can affect.
type influence struct {
	behind, ahead visibility
	onward        bool // a change affects all the rows after it
	whole         bool // a change affects the whole partition
}

func influenceOf(o *evaluator) influence {
	r := influence{
		behind: visibility{direction: rowstore.Backward, rows: o.needs.behind, groups: -1},
		ahead:  visibility{direction: rowstore.Forward, rows: o.needs.ahead, groups: -1},
		whole:  o.needs.ahead == unbounded,
	}
	for _, f := range o.functions {
		r.onward = r.onward || f.kind == rowNumberKind || f.kind == rankKind || f.kind == denseRankKind
	}
	for _, frame := range o.frames {
		r.include(&frame.start)
		r.include(&frame.end)
	}
	return r
}

func (r *influence) include(e *frameEdge) {
	if e.unit != graph.Rows {
		r.behind.groups, r.ahead.groups = max(r.behind.groups, 0), max(r.ahead.groups, 0)
	}
	s, steps := &r.ahead, e.steps
	if e.kind == graph.Preceding {
		s, steps = &r.behind, -e.steps
	}
	switch {
	case e.kind == graph.UnboundedPreceding:
		r.onward = true
	case e.kind == graph.UnboundedFollowing:
		r.whole = true
	case e.distance != nil:
		s.ranges = append(s.ranges, e.distance)
	case e.unit == graph.Rows:
		s.rows = max(s.rows, steps)
	default:
		s.groups = max(s.groups, steps)
	}
}

// count walks from a node in direction d, and counts rows up to a limit. In the visibility's own direction it
// counts the rows that the node can see. In the other direction it counts those that can see the node.
func (s *visibility) count(p *ordered.Partitions, from rowstore.Node, d rowstore.Direction, limit int32) int32 {
	if s.groups < 0 {
		return int32(min(s.rows, int64(limit)))
	}
	groups, previous := int64(0), from
	for rows := range limit {
		n := p.Step(previous, d)
		if groups <= s.groups && !p.ArePeers(previous, n) {
			groups++
		}
		viewer, seen := from, n
		if d != s.direction {
			viewer, seen = n, from
		}
		if int64(rows) >= s.rows && groups > s.groups && !s.inRange(p, viewer, seen) {
			return rows
		}
		previous = n
	}
	return limit
}

func (s *visibility) inRange(p *ordered.Partitions, viewer, seen rowstore.Node) bool {
	if len(s.ranges) == 0 {
		return false
	}
	from, to := partitionRowOf(p.Store(), p.Order(), p.Ref(viewer)), partitionRowOf(p.Store(), p.Order(), p.Ref(seen))
	if from.null || to.null {
		return false
	}
	for _, reach := range s.ranges {
		reach.setLimit(p.Store(), &from)
		if order := reach.compare(p.Store(), &to); order == 0 || order < 0 == (s.direction == rowstore.Forward) {
			return true
		}
	}
	return false
}

// affected appends the spans of a partition whose results may have changed, given its touched positions.
func (r *influence) affected(spans []ordered.Span, p *ordered.Partitions, key int32, touched []int32) []ordered.Span {
	size, covered := p.Len(key), int32(0)
	if r.whole {
		return append(spans, ordered.Span{Start: 0, End: size})
	}
	for i, position := range touched {
		n, next := p.At(key, position), size
		start := position - r.ahead.count(p, n, rowstore.Backward, position-covered)
		if r.onward {
			return append(spans, ordered.Span{Start: start, End: size})
		}
		if i+1 < len(touched) {
			next = touched[i+1]
		}
		// The walk can stop at the next touched row: any row beyond it that sees this one also sees that one.
		end := position + 1 + r.behind.count(p, n, rowstore.Forward, next-position-1)
		if i > 0 && start == covered {
			spans[len(spans)-1].End = end
		} else {
			spans = append(spans, ordered.Span{Start: start, End: end})
		}
		covered = end
	}
	return spans
}

// needed widens a span by the rows that its calls can see, and by one more before those, where a frame may end.
func (r *influence) needed(p *ordered.Partitions, key int32, rows ordered.Span) ordered.Span {
	before := r.behind.count(p, p.At(key, rows.Start), rowstore.Backward, rows.Start)
	after := r.ahead.count(p, p.At(key, rows.End-1), rowstore.Forward, p.Len(key)-rows.End)
	return ordered.Span{Start: max(rows.Start-before-1, 0), End: rows.End + after}
}

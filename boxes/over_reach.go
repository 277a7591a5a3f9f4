package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/storage/rowstore"
)

// sight is how far in one direction the calls of an Over look from a row, unbounded frames apart.
type sight struct {
	direction rowstore.Direction
	rows      int64
	groups    int64 // negative if not even peers are seen
	ranges    []*rangeReach
}

// overReach says which rows a change to a partition can affect.
type overReach struct {
	behind, ahead sight
	onward        bool // all those after it
	whole         bool // all
}

func reachOf(o *over) overReach {
	r := overReach{
		behind: sight{direction: rowstore.Backward, rows: o.needs.behind, groups: -1},
		ahead:  sight{direction: rowstore.Forward, rows: o.needs.ahead, groups: -1},
		whole:  o.needs.ahead == forEver,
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

func (r *overReach) include(e *frameEdge) {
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
	case e.reach != nil:
		s.ranges = append(s.ranges, e.reach)
	case e.unit == graph.Rows:
		s.rows = max(s.rows, steps)
	default:
		s.groups = max(s.groups, steps)
	}
}

// count walks from a node in a direction, and counts up to a limit the rows that are in sight of it.
// Along the sight's direction those are the rows that it sees, and against it those that see it.
func (s *sight) count(l *lineup, from rowstore.Node, d rowstore.Direction, limit int32) int32 {
	if s.groups < 0 {
		return int32(min(s.rows, int64(limit)))
	}
	groups, previous := int64(0), from
	for rows := range limit {
		n := l.Step(previous, d)
		if groups <= s.groups && !l.arePeers(previous, n) {
			groups++
		}
		viewer, seen := from, n
		if d != s.direction {
			viewer, seen = n, from
		}
		if int64(rows) >= s.rows && groups > s.groups && !s.inRange(l, viewer, seen) {
			return rows
		}
		previous = n
	}
	return limit
}

func (s *sight) inRange(l *lineup, viewer, seen rowstore.Node) bool {
	if len(s.ranges) == 0 {
		return false
	}
	from, to := overRowOf(l.store, l.order, l.members[viewer].ref), overRowOf(l.store, l.order, l.members[seen].ref)
	if from.null || to.null {
		return false
	}
	for _, reach := range s.ranges {
		reach.aim(l.store, &from)
		if order := reach.compare(l.store, &to); order == 0 || order < 0 == (s.direction == rowstore.Forward) {
			return true
		}
	}
	return false
}

// affected appends the stretches of a partition whose results may differ, given its touched positions.
func (r *overReach) affected(spans []span, l *lineup, s *rowstore.Sequence, touched []int32) []span {
	size, covered := l.Len(s), int32(0)
	if r.whole {
		return append(spans, span{0, size})
	}
	for i, position := range touched {
		n, next := l.At(s, position), size
		start := position - r.ahead.count(l, n, rowstore.Backward, position-covered)
		if r.onward {
			return append(spans, span{start, size})
		}
		if i+1 < len(touched) {
			next = touched[i+1]
		}
		// A row past the next touched one that sees this one sees that one too.
		end := position + 1 + r.behind.count(l, n, rowstore.Forward, next-position-1)
		if i > 0 && start == covered {
			spans[len(spans)-1].end = end
		} else {
			spans = append(spans, span{start, end})
		}
		covered = end
	}
	return spans
}

// needed widens a stretch by the rows that it sees, and by one before those, where a frame may end.
func (r *overReach) needed(l *lineup, s *rowstore.Sequence, rows span) span {
	before := r.behind.count(l, l.At(s, rows.start), rowstore.Backward, rows.start)
	after := r.ahead.count(l, l.At(s, rows.end-1), rowstore.Forward, l.Len(s)-rows.end)
	return span{max(rows.start-before-1, 0), rows.end + after}
}

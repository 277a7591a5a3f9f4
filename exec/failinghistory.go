package exec

import (
	"slices"

	"aurora-sql/catalog"
)

// A read of a view goes by the on_error that the view has now. The lookup of a persistent query goes by the
// definitions at its row's position, so that the query computes the same output when it is replayed.

// announcement is a view's new on_error, in a commit that is being made.
type announcement struct {
	view      *catalog.Relation
	position  int64
	settled   chan struct{}
	committed bool // set before settled is closed
}

// AnnounceOnError is called within the commit that changes a view's on_error, since queries may reach that
// position before the engine is given the definition. They wait there until settle is called.
func (e *Engine) AnnounceOnError(view *catalog.Relation, position int64) (settle func(committed bool)) {
	a := &announcement{view: view, position: position, settled: make(chan struct{})}
	if s := e.findStream(view.ID); s != nil {
		s.announced.Store(a)
	}
	return func(committed bool) {
		a.committed = committed
		close(a.settled)
	}
}

func (s *stream) skippedErrorsAt(position int64) bool {
	if a := s.announced.Load(); a != nil && position >= a.position {
		if <-a.settled; a.committed {
			return a.view.SkippedErrorsAt(position)
		}
	}
	return s.relation().SkippedErrorsAt(position)
}

// failureAt says why a view could not be looked up at a position, or gives nil. It passes over the views already seen.
func (s *stream) failureAt(position int64, seen map[*stream]bool) *catalog.Failure {
	q := s.producer()
	if q == nil || seen[s] || !s.relation().HasContents() {
		return nil
	}
	if seen[s] = true; q.definition.Generation > 0 && position <= q.definition.Position {
		return q.definition.FailureAt(position)
	}
	if span, found := q.spans.first(position, position); found && !s.skippedErrorsAt(position) {
		return &catalog.Failure{View: s.relation().Name, Code: span.failure.code}
	}
	for _, input := range q.scans {
		if f := input.stream.failureAt(position, seen); f != nil {
			return f
		}
	}
	return nil
}

// failureBounds lists, in no order, the positions at which the answer of failureAt may change.
func (s *stream) failureBounds(seen map[*stream]bool) []int64 {
	q := s.producer()
	if q == nil || seen[s] || !s.relation().HasContents() {
		return nil
	}
	seen[s] = true
	bounds := slices.Concat(s.relation().OnErrorChanges, q.spans.bounds(), []int64{q.definition.Position + 1})
	for _, f := range q.definition.Failures {
		bounds = append(bounds, f.From, f.Until)
	}
	for _, input := range q.scans {
		bounds = append(bounds, input.stream.failureBounds(seen)...)
	}
	return bounds
}

// Failures lists when a view could not be looked up, through the position at which its query has been retired.
// The next query cannot work that out again, so it is stored with its definition.
func (e *Engine) Failures(view *catalog.Relation, through int64) (list []catalog.Failure) {
	s := e.findStream(view.ID)
	if s == nil {
		return nil
	}
	bounds := append(s.failureBounds(map[*stream]bool{}), through+1)
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	for i := 0; bounds[i] <= through; i++ {
		switch f, last := s.failureAt(bounds[i], map[*stream]bool{}), len(list)-1; {
		case f == nil:
		case last >= 0 && list[last].Until == bounds[i] && list[last].View == f.View && list[last].Code == f.Code:
			list[last].Until = bounds[i+1]
		default:
			list = append(list, catalog.Failure{From: bounds[i], Until: bounds[i+1], View: f.View, Code: f.Code})
		}
	}
	if excess := len(list) - maxSpans; excess > 0 { // the oldest become one, as in failingSpans
		list[excess].From, list = list[0].From, list[excess:]
	}
	return list
}

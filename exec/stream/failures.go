package stream

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/failing"
)

// A read of a view goes by the on_error that the view has now. A persistent query that looks a view up goes by
// the definitions at its row's position, so that it computes the same output when it is replayed.

// ViewFailure is a failing row of a materialized view.
type ViewFailure struct {
	failing.Span
	View *catalog.Relation
}

// FirstFailure finds the earliest failure, from one position through another, that a read of the inputs would
// meet: that of a view whose on_error is 'fail', or of such a view beneath one. It gives nil for none.
// Redefined, unless it or its result is nil, gives a view's definition in the reader's transaction.
func (in Inputs) FirstFailure(from, through int64, redefined func(id uint64) *catalog.Relation) (first *ViewFailure) {
	var seen map[Producer]bool
	for open := []Inputs{in}; len(open) > 0; open = open[1:] {
		for _, input := range open[0] {
			q := input.Stream.Producer()
			if q == nil || input.Spec.Contents == nil || seen[q] {
				continue
			}
			if seen == nil {
				seen = map[Producer]bool{}
			}
			seen[q], open = true, append(open, q.Inputs())
			view := input.Stream.Relation()
			if redefined != nil {
				view = cmp.Or(redefined(view.ID), view)
			}
			if span, found := q.Failures().First(from, through); found && !view.Options.SkipErrors && (first == nil || span.From < first.From) {
				span.Row = q.Inputs().quotable(span.Row)
				first = &ViewFailure{span, view}
			}
		}
	}
	return first
}

// quotable gives a failing row of the query that has these inputs, without its stored row if that has since lost a column.
func (in Inputs) quotable(row *failing.Row) *failing.Row {
	if slices.ContainsFunc(in, func(input Input) bool { return failing.SourceOf(input.Stream.Relation()).HasColumnsOf(row.Source) }) {
		return row
	}
	return row.Untraced()
}

// announcement is a view's new on_error, in a commit that is being made.
type announcement struct {
	view      *catalog.Relation
	position  int64
	settled   chan struct{}
	committed bool // set before settled is closed
}

// AnnounceOnError is called within the commit that changes a view's on_error, since queries may reach that
// position before the stream is given the definition. They wait there until settle is called.
func (r *Registry) AnnounceOnError(view *catalog.Relation, position int64) (settle func(committed bool)) {
	a := &announcement{view: view, position: position, settled: make(chan struct{})}
	if s := r.Find(view.ID); s != nil {
		s.announced.Store(a)
	}
	return func(committed bool) {
		a.committed = committed
		close(a.settled)
	}
}

func (s *Stream) skippedErrorsAt(position int64) bool {
	if a := s.announced.Load(); a != nil && position >= a.position {
		if <-a.settled; a.committed {
			return a.view.SkippedErrorsAt(position)
		}
	}
	return s.Relation().SkippedErrorsAt(position)
}

// FailureAt says why a persistent query could not look the view up at a position, or gives nil.
func (s *Stream) FailureAt(position int64) *catalog.Failure {
	return s.failureAt(position, map[*Stream]bool{})
}

// failureAt skips the views that have been seen by way of another path.
func (s *Stream) failureAt(position int64, seen map[*Stream]bool) *catalog.Failure {
	q := s.Producer()
	if q == nil || seen[s] || !s.Relation().HasContents() {
		return nil
	}
	if seen[s] = true; q.Definition().Generation > 0 && position <= q.Definition().Position {
		return q.Definition().FailureAt(position)
	}
	if span, found := q.Failures().First(position, position); found && !s.skippedErrorsAt(position) {
		return &catalog.Failure{View: s.Relation().Name, Code: span.Row.Code}
	}
	for _, input := range q.Inputs() {
		if f := input.Stream.failureAt(position, seen); f != nil {
			return f
		}
	}
	return nil
}

// failureBounds lists, in no order, the positions at which the answer of failureAt may change.
func (s *Stream) failureBounds(seen map[*Stream]bool) []int64 {
	q := s.Producer()
	if q == nil || seen[s] || !s.Relation().HasContents() {
		return nil
	}
	seen[s] = true
	bounds := slices.Concat(s.Relation().OnErrorChanges, q.Failures().Bounds(), []int64{q.Definition().Position + 1})
	for _, f := range q.Definition().Failures {
		bounds = append(bounds, f.From, f.Until)
	}
	for _, input := range q.Inputs() {
		bounds = append(bounds, input.Stream.failureBounds(seen)...)
	}
	return bounds
}

// FailuresThrough lists when the view could not be looked up, through the position at which its query has been
// retired. The next query cannot work that out again, so the list is stored with its definition.
func (s *Stream) FailuresThrough(through int64) (list []catalog.Failure) {
	bounds := append(s.failureBounds(map[*Stream]bool{}), through+1)
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	for i := 0; bounds[i] <= through; i++ {
		switch f, last := s.FailureAt(bounds[i]), len(list)-1; {
		case f == nil:
		case last >= 0 && list[last].Until == bounds[i] && list[last].View == f.View && list[last].Code == f.Code:
			list[last].Until = bounds[i+1]
		default:
			list = append(list, catalog.Failure{From: bounds[i], Until: bounds[i+1], View: f.View, Code: f.Code})
		}
	}
	if excess := len(list) - failing.MaxSpans; excess > 0 { // the oldest become one, as in a failing.History
		list[excess].From, list = list[0].From, list[excess:]
	}
	return list
}

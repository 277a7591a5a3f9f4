package exec

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/state"
)

const (
	// detailedSpans is how many of a view's newest spans keep their rows. Older ones keep only the SQLSTATE.
	detailedSpans = 32
	// maxSpans bounds them all. Past it the oldest two become one, so a read between them gets an error too.
	maxSpans = 8192
)

// failingSpan is some positions at which a materialized view had a failing row.
type failingSpan struct {
	from, until int64 // until is the first position that is not in it, or never
	failure     *rowFailure
	inputs      []uint64 // the relations that the row may have come from
}

// failingSpans is the history of a view's failures, whatever its on_error says. A checkpoint has it, and
// replay adds the rest. Any goroutine may use it.
type failingSpans struct {
	mu    sync.Mutex
	spans []failingSpan
}

// record says which row fails from a position on, or nil for none.
func (h *failingSpans) record(position int64, failure *rowFailure, inputs []uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := len(h.spans) - 1; last >= 0 && h.spans[last].until == never {
		if failure != nil && *failure == *h.spans[last].failure {
			return
		}
		if h.spans[last].until = position; position <= h.spans[last].from {
			h.spans = h.spans[:last]
		}
	}
	if failure != nil {
		h.spans = append(h.spans, failingSpan{position, never, failure, inputs})
		h.forget()
	}
}

// forget bounds the memory of the history after a span has been added.
func (h *failingSpans) forget() {
	if i := len(h.spans) - 1 - detailedSpans; i >= 0 {
		old := &h.spans[i]
		old.failure, old.inputs = &rowFailure{code: old.failure.code}, nil
		if i > 0 && h.spans[i-1].until == old.from {
			h.spans[i-1].until = old.until
			h.spans = slices.Delete(h.spans, i, i+1)
		}
	}
	if len(h.spans) > maxSpans {
		h.spans[1].from, h.spans = h.spans[0].from, h.spans[1:]
	}
}

// first finds the earliest span that has some position from one through another.
func (h *failingSpans) first(from, through int64) (span failingSpan, found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := sort.Search(len(h.spans), func(i int) bool { return h.spans[i].until > from })
	if i == len(h.spans) || h.spans[i].from > through {
		return span, false
	}
	return h.spans[i], true
}

// bounds lists the positions at which the spans begin and end.
func (h *failingSpans) bounds() (positions []int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, span := range h.spans {
		positions = append(positions, span.from, span.until)
	}
	return positions
}

// inherit takes the history of the query that ran through a position.
func (h *failingSpans) inherit(old *failingSpans, position int64) {
	old.mu.Lock()
	defer old.mu.Unlock()
	for _, span := range old.spans {
		if span.until = min(span.until, position+1); span.from <= position {
			h.spans = append(h.spans, span)
		}
	}
}

// archive needs no lock, since only the goroutine that archives a query changes its history.
func (h *failingSpans) archive(a *state.Archive) {
	state.Each(a, &h.spans, func(span *failingSpan) {
		if a.Loading() {
			span.failure = &rowFailure{}
		}
		state.Int(a, &span.from, &span.until)
		state.Numbers(a, &span.inputs)
		span.failure.archive(a)
	})
}

// holdOutput has nothing to do: a view stores its sound rows, and its readers are given the error.
func (*persistent) holdOutput() error { return nil }

func (q *persistent) showFailing(int64) error {
	if !q.failing.changed {
		return nil
	}
	// A member of a feed may have taken several commits as one, and all that a new view has is of one position.
	position := min(max(q.failing.since, q.began.position+1), q.stamp.Position)
	q.spans.record(position, q.failing.example(), q.scanned())
	q.derived.alertReaders(position, map[*stream]bool{})
	return nil
}

// alertReaders has the cursors downstream of a view run up to a position, though it may bring them no rows.
func (s *stream) alertReaders(position int64, seen map[*stream]bool) {
	seen[s] = true
	for key := range s.followers.Range {
		p := key.(*scan).node.pipeline
		if q, ok := p.host.(*persistent); !ok {
			p.demand(position)
			p.wake()
		} else if !seen[q.derived] && q.derived.relation().HasContents() {
			q.derived.alertReaders(position, seen)
		}
	}
}

// viewFailure is a failing row of a view.
type viewFailure struct {
	failingSpan
	view *catalog.Relation
}

// firstFailure finds the earliest failure, from one position through another, that a query would read by
// way of some scans: that of a view whose on_error is 'fail', or of such a view beneath one. It gives nil for none.
func (p *pipeline) firstFailure(scans []*scan, from, through int64) (first *viewFailure) {
	var seen map[*persistent]bool
	for open := [][]*scan{scans}; len(open) > 0; open = open[1:] {
		for _, s := range open[0] {
			q := s.stream.producer()
			if q == nil || s.spec.Contents == nil || seen[q] || s.pending != nil && s.pending.whole { // a preview finds its own
				continue
			}
			if seen == nil {
				seen = map[*persistent]bool{}
			}
			seen[q], open = true, append(open, q.scans)
			view := s.stream.relation()
			if p.overlay != nil {
				view = cmp.Or(p.overlay.txn.redefined(view.ID), view)
			}
			if span, found := q.spans.first(from, through); found && !view.Options.SkipErrors && (first == nil || span.from < first.from) {
				first = &viewFailure{span, view}
			}
		}
	}
	return first
}

// KnowsFailingRows is false of a view that has to be rebuilt to tell whether any of its rows fail, because
// its state comes from a checkpoint that did not count them. If that had seen none fail, and a rebuild is
// not possible or would make its lookups anew, it is taken at its word.
func (e *Engine) KnowsFailingRows(relation *catalog.Relation) bool {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil || s.producer() == nil {
		return true
	}
	q := s.producer()
	return q.failing != nil && (!q.failing.presumed || len(q.Graph.LookedUp()) > 0 || e.PlanReplay(relation, q.planned, relation.Query.Starts, nil).Expired != "")
}

func (q *persistent) describeFailing(status *QueryStatus) {
	view := q.derived.relation()
	if status.SkipsErrors = view.IsStream() || view.Options.SkipErrors; !status.SkipsErrors {
		if span, found := q.spans.first(never-1, never); found {
			status.RowFailure = span.failure.describe(view.Name, true).Message
		}
	}
}

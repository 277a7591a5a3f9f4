package failing

import (
	"slices"
	"sort"
	"sync"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/state"
)

const (
	// detailedSpans is how many of a view's newest spans keep their rows. Older ones keep only the SQLSTATE.
	detailedSpans = 32
	// MaxSpans bounds a history. Past it the oldest two spans become one, so a read between them gets an error too.
	MaxSpans = 8192
)

// Span is a range of positions at which a materialized view had a failing row.
type Span struct {
	From, Until int64 // Until is the first position that is not in it
	Row         *Row
	Inputs      []uint64 // the relations that the row may have come from
}

// IsOpen reports whether the view still has the row.
func (s Span) IsOpen() bool { return s.Until == saturating.Never }

// History is when a view has had failing rows, whatever its on_error says. A checkpoint has the older part,
// and replay adds the rest. The zero value is empty. Any goroutine may use it.
type History struct {
	mu    sync.Mutex
	spans []Span
}

// Record says which row fails from a position on, or nil for none.
func (h *History) Record(position int64, failure *Row, inputs []uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := len(h.spans) - 1; last >= 0 && h.spans[last].Until == saturating.Never {
		if failure != nil && *failure == *h.spans[last].Row {
			return
		}
		if h.spans[last].Until = position; position <= h.spans[last].From {
			h.spans = h.spans[:last]
		}
	}
	if failure != nil {
		h.spans = append(h.spans, Span{position, saturating.Never, failure, inputs})
		h.forget()
	}
}

// forget bounds the memory of the history after a span has been added.
func (h *History) forget() {
	if i := len(h.spans) - 1 - detailedSpans; i >= 0 {
		old := &h.spans[i]
		old.Row, old.Inputs = &Row{Code: old.Row.Code}, nil
		if i > 0 && h.spans[i-1].Until == old.From {
			h.spans[i-1].Until = old.Until
			h.spans = slices.Delete(h.spans, i, i+1)
		}
	}
	if len(h.spans) > MaxSpans {
		h.spans[1].From, h.spans = h.spans[0].From, h.spans[1:]
	}
}

// ForgetMended keeps only the SQLSTATE of the rows that no longer fail, which may have been deleted. It reports whether there were
// any. It must not be called during Archive.
func (h *History) ForgetMended() (found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, span := range h.spans {
		if bare := (Row{Code: span.Row.Code}); !span.IsOpen() && *span.Row != bare {
			h.spans[i].Row, h.spans[i].Inputs, found = &bare, nil, true
		}
	}
	return found
}

// Requote describes the present failure by another row, unless either is missing. It must not be called during Archive.
func (h *History) Requote(failure *Row) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := len(h.spans) - 1; last >= 0 && h.spans[last].IsOpen() && failure != nil {
		h.spans[last].Row = failure
	}
}

// First finds the earliest span that overlaps the positions from one through another.
func (h *History) First(from, through int64) (span Span, found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := sort.Search(len(h.spans), func(i int) bool { return h.spans[i].Until > from })
	if i == len(h.spans) || h.spans[i].From > through {
		return span, false
	}
	return h.spans[i], true
}

// Current gives the row that fails now, or nil.
func (h *History) Current() *Row {
	span, _ := h.First(saturating.Never-1, saturating.Never)
	return span.Row
}

// Bounds lists the positions at which the spans begin and end.
func (h *History) Bounds() (positions []int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, span := range h.spans {
		positions = append(positions, span.From, span.Until)
	}
	return positions
}

// Inherit copies, through a position, the history of a query that is being replaced. No other goroutine may know of h yet.
func (h *History) Inherit(old *History, position int64) {
	old.mu.Lock()
	defer old.mu.Unlock()
	for _, span := range old.spans {
		if span.Until = min(span.Until, position+1); span.From <= position {
			h.spans = append(h.spans, span)
		}
	}
}

// Archive saves or restores the history. It takes no lock, since only the goroutine that archives a query changes its history.
func (h *History) Archive(a *state.Archive) {
	state.Each(a, &h.spans, func(span *Span) {
		if a.Loading() {
			span.Row = &Row{}
		}
		state.Int(a, &span.From, &span.Until)
		state.Numbers(a, &span.Inputs)
		span.Row.archive(a)
	})
}

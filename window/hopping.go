// Package window holds the arithmetic of time windows and the structures that make them incremental.
//
// Windows are numbered along the time axis, and a row belongs to a Span of them. Rows of one key and one span make
// a pane, which is aggregated once however many windows it is in. A pane waits in a Schedule until its first window
// closes, and then in its key's Queue until its last has closed.
//
// Times are int64 in any unit. Arithmetic on them saturates at the limits of int64.
package window

import (
	"math"
	"math/bits"

	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/datetime"
)

// Hopping is a series of half-open windows of one size, whose starts are a fixed advance apart.
type Hopping struct {
	size, advance int64
	origin        int64             // the start of window 0, in [0, advance)
	calendar      *graph.Calendar   // if not nil, size, advance and origin count this calendar's units
	periods       *datetime.Periods // if not nil, it gives the windows instead of the fields above
}

// Span is the windows numbered from First to Last. It is empty if First is the greater.
type Span struct{ First, Last int64 }

// Empty reports whether the span has no window.
func (s Span) Empty() bool { return s.First > s.Last }

// NewHopping makes the windows that start at origin plus each multiple of advance. Size and advance
// must be positive.
func NewHopping(size, advance, origin int64) Hopping {
	_, origin = floorDiv(origin, advance)
	return Hopping{size: size, advance: advance, origin: origin}
}

// Around makes windows that are centred on origin plus each multiple of every, and include all times within radius
// of the centre. The radius must be less than half the greatest int64.
func Around(radius, every, origin int64) Hopping {
	_, origin = floorDiv(origin, every)
	return NewHopping(2*radius+1, every, origin-radius%every)
}

// Prefix cuts every window down to the given size, and keeps their numbers.
func (h Hopping) Prefix(size int64) Hopping { return NewHopping(size, h.advance, h.origin) }

// Overlaps reports whether a time can be in more than one window.
func (h Hopping) Overlaps() bool { return h.size > h.advance }

// Start is the first instant of a window.
func (h Hopping) Start(window int64) int64 { return h.At(window, 0) }

// End is the first instant after a window.
func (h Hopping) End(window int64) int64 { return h.At(window, h.size) }

// At is the instant that lies an offset, which is not negative, after the start of a window.
func (h Hopping) At(window, offset int64) int64 {
	switch {
	case h.periods != nil:
		return saturating.Add(h.periods.Start(saturating.Add(window, offset/h.size)), offset%h.size)
	case h.calendar != nil:
		return instantOf(h.calendar, h.count(window, offset))
	}
	return h.count(window, offset)
}

func (h Hopping) count(window, offset int64) int64 {
	high, low := bits.Mul64(uint64(window), uint64(h.advance))
	if window < 0 {
		high -= uint64(h.advance)
	}
	low, carry := bits.Add64(low, uint64(h.origin)+uint64(offset), 0)
	switch top := int64(high + carry); {
	case top == int64(low)>>63:
		return int64(low)
	case top < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

// Span gives the windows that hold a time. For a time between windows the span is empty, and First is the next
// window.
func (h Hopping) Span(time int64) Span {
	span, _, _ := h.Locate(time)
	return span
}

// Locate is Span, and also gives the least and the greatest time that have the same span.
func (h Hopping) Locate(time int64) (span Span, from, to int64) {
	switch {
	case h.periods != nil:
		w := h.periods.Holding(time)
		return Span{w, w}, h.Start(w), saturating.Sub(h.End(w), 1)
	case h.calendar != nil:
		return h.locateOnCalendar(time)
	}
	last, into := floorDiv(time, h.advance)
	if into -= h.origin; into < 0 {
		last, into = last-1, into+h.advance
	}
	// Each advance has two parts: in the first, one more window is still open than in the second.
	count, edge := h.size/h.advance, h.size%h.advance
	begin, end := edge, h.advance
	if into < edge {
		count, begin, end = count+1, 0, edge
	}
	return Span{saturating.Sub(last, count-1), last}, saturating.Sub(time, into-begin), saturating.Add(time, end-1-into)
}

// Locator finds spans, and caches the last, so that it need not divide while the times stay in one pane.
type Locator struct {
	windows  Hopping
	span     Span
	from, to int64
}

// Locator returns a Locator for these windows.
func (h Hopping) Locator() Locator { return Locator{windows: h, from: 1} }

// Span is Hopping.Span.
func (l *Locator) Span(time int64) Span {
	if time < l.from || time > l.to {
		l.move(time)
	}
	return l.span
}

func (l *Locator) move(time int64) { l.span, l.from, l.to = l.windows.Locate(time) }

// floorDiv divides by a positive number so that the remainder is not negative.
func floorDiv(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	if remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}

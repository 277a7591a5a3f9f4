package graph

import "aurora-sql/internal/base/saturating"

// Horizon says how far back in event time the state of a box goes. A query that is resumed or replaced
// rebuilds that state by reading its input again from that far back. Too long a horizon costs only
// some more reading, while too short a one gives wrong results.
type Horizon struct {
	// Bounded is false if the state may depend on rows of any age. The other fields then mean nothing.
	Bounded bool
	// Stateful says that the box holds any rows, or any results that are computed from rows.
	Stateful bool
	// Span covers both how far the box holds its watermark back and how far its results look.
	Span int64
}

// forever is the horizon of state that may depend on rows of any age.
var forever = Horizon{}

// within is the horizon of state that goes back no further than the sum of some lengths of time.
func within(lengths ...int64) Horizon {
	return Horizon{Bounded: true, Stateful: true, Span: saturating.Sum(lengths...)}
}

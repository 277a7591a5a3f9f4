// Package reach works out, from a graph alone, how far back in time its results depend on its input.
package reach

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/window"
)

// Reach says how far back in time the state of some boxes goes.
type Reach struct {
	Holds bool // there is any state
	Time  int64
}

// Before adds up the reaches of all the boxes before one. That errs on the long side, which
// costs only a little more reading.
func Before(g *graph.Graph, gate *graph.Box) (total Reach, bounded bool) {
	random, flows := false, Flowing(g)
	for _, box := range g.Boxes[:gate.ID] {
		if !flows[box.ID] {
			continue
		}
		r, ok := Of(box)
		if !ok {
			return Reach{}, false
		}
		// Once for how far the box holds its watermark back, once for how far its results look.
		total = Reach{Holds: total.Holds || r.Holds, Time: Sum(total.Time, r.Time, r.Time)}
		random = random || isRandom(box.Spec)
	}
	// random() counts the rows that it sees, so it would notice the results of half-filled boxes.
	return total, !total.Holds || !random
}

// Flowing says of each box whether it descends from a live stream, other than by way of a Transient.
func Flowing(g *graph.Graph) []bool {
	flows := make([]bool, len(g.Boxes))
	for _, box := range g.Boxes {
		switch spec := box.Spec.(type) {
		case *graph.Scan:
			flows[box.ID] = box.Schema.Endless && spec.Contents == nil
		case *graph.Transient:
		default:
			flows[box.ID] = slices.ContainsFunc(box.Inputs, func(input graph.Port) bool { return flows[input.Box.ID] })
		}
	}
	return flows
}

// Remembers reports whether a continuous query's results may depend on rows of any age, and so on where it began to read.
func Remembers(g *graph.Graph) bool {
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		_, bounded := Of(box)
		return !bounded && box.Schema.Endless && box != g.Output()
	})
}

// Of knows no bound for a SESSION, ROWS or XSECTION window, any of which may have begun at any time.
func Of(box *graph.Box) (r Reach, bounded bool) {
	switch spec := box.Spec.(type) {
	case *graph.Scan, *graph.Filter, *graph.Sample, *graph.Map, *graph.Union, *graph.Restream, *graph.Series, *graph.Net:
		return Reach{}, true
	case *graph.Label:
		return Reach{Time: Sum(spec.Windows.Size, spec.Windows.Advance)}, true
	case *graph.TimeWindow:
		longest := Sum(spec.Windows.Size, 1)
		if !spec.Labelled {
			longest = window.Of(spec.Windows).Longest()
		}
		return Reach{true, Sum(longest, longest, spec.Fill, spec.Slack)}, true
	case *graph.Grid:
		return Reach{true, Sum(spec.Within, spec.Within, spec.Every, spec.Slack)}, true
	case *graph.Sort:
		return Reach{true, Sum(spec.Slack, 1)}, spec.Timed
	case *graph.AsOfJoin:
		return boundReach(spec.Bound), spec.Bound.Low != graph.NoLowerBound
	case *graph.ResampleJoin:
		return boundReach(spec.Bound), true
	case *graph.Join:
		if spec.Bound != nil {
			return boundReach(spec.Bound), true
		}
		hasFiniteSide := !box.Input(graph.Left).Endless || !box.Input(graph.Right).Endless
		return Reach{}, spec.Lookup || hasFiniteSide && !box.Schema.Retracts
	case *graph.TopN:
		return Reach{true, 1}, spec.Pace == graph.ByPartition
	case *graph.Over:
		return OfOver(spec)
	}
	return Reach{}, false
}

func boundReach(bound *graph.TimeBound) Reach {
	magnitude := func(n int64) int64 { return max(n, window.Sub(0, n)) }
	return Reach{true, Sum(magnitude(bound.Low), magnitude(bound.High), 1)}
}

// OfOver is bounded only by frames that are measured in time. Any number of rows may be far apart.
func OfOver(spec *graph.Over) (r Reach, bounded bool) {
	r = Reach{true, 1}
	if spec.Pace != graph.ByOrder {
		return r, spec.Pace == graph.ByPartition
	}
	for _, call := range spec.Calls {
		if call.Frame.Unit != graph.Range || !call.UsesFrame() {
			return r, false
		}
		for _, end := range []graph.FrameBound{call.Frame.Start, call.Frame.End} {
			switch end.Kind {
			case graph.UnboundedPreceding, graph.UnboundedFollowing:
				return r, false
			case graph.Preceding, graph.Following:
				r.Time = Sum(r.Time, longestSpan(end))
			}
		}
	}
	return r, true
}

// longestSpan allows for long months, and for days that a change of time zone stretches.
func longestSpan(end graph.FrameBound) int64 {
	if end.Offset.Type.Kind != types.Interval {
		return end.Offset.Int
	}
	interval := end.Offset.Interval
	days := 31*math.Abs(float64(interval.Months)) + math.Abs(float64(interval.Days))
	if days > 0 {
		days++
	}
	return Sum(max(interval.Micros, 0), int64(min(days*float64(datetime.Day), math.MaxInt64/2)))
}

func isRandom(spec graph.Spec) bool {
	volatile := func(e *expr.Expr) bool { return e != nil && builtin.VolatilityOf(e) == builtin.Volatile }
	switch spec := spec.(type) {
	case *graph.Filter:
		return volatile(spec.Predicate)
	case *graph.Sample:
		return len(spec.By) == 0
	case *graph.Map:
		return slices.ContainsFunc(spec.Exprs, volatile)
	case *graph.Join:
		return volatile(spec.Other)
	case *graph.AsOfJoin:
		return volatile(spec.Other)
	case *graph.ResampleJoin:
		return volatile(spec.Other) || slices.ContainsFunc(spec.Arguments, volatile)
	}
	return false
}

// Sum adds lengths of time, and saturates.
func Sum(lengths ...int64) (total int64) {
	for _, length := range lengths {
		total = window.Add(total, length)
	}
	return total
}

// Package reach works out, from a graph alone, which boxes follow a stream, and how far back in time the
// results depend on it.
package reach

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/builtin"
)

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

// Waiting lists the boxes that wait for the watermark of a stream.
func Waiting(g *graph.Graph) []*graph.Box {
	flows := Flowing(g)
	return lists.Filter(g.Boxes, func(box *graph.Box) bool { return flows[box.ID] && box.TimeColumn(0) != graph.None })
}

// Before adds up the horizons of all the boxes before one. That errs on the long side, which costs only a
// little more reading.
func Before(g *graph.Graph, gate *graph.Box) graph.Horizon {
	total, random, flows := graph.Horizon{Bounded: true}, false, Flowing(g)
	for _, box := range g.Boxes[:gate.ID] {
		if !flows[box.ID] {
			continue
		}
		h := box.Spec.Horizon(box)
		if !h.Bounded {
			return graph.Horizon{}
		}
		// Once for how far the box holds its watermark back, and once for how far its results look.
		total.Span = saturating.Add(total.Span, saturating.Add(h.Span, h.Span))
		total.Stateful, random = total.Stateful || h.Stateful, random || IsRandom(box.Spec)
	}
	// random() counts the rows that it sees, so it would notice the results of half-filled boxes.
	total.Bounded = !total.Stateful || !random
	return total
}

// IsRandom reports whether a box draws random numbers for its rows.
func IsRandom(spec graph.Spec) bool {
	if sample, ok := spec.(*graph.Sample); ok && len(sample.By) == 0 {
		return true
	}
	return slices.ContainsFunc(spec.Expressions(), func(e *expr.Expr) bool { return builtin.VolatilityOf(e) == builtin.Volatile })
}

// Remembers reports whether a continuous query's results may depend on rows of any age, and so on where it began to read.
func Remembers(g *graph.Graph) bool {
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		return box.Schema.Endless && box != g.Output() && !box.Spec.Horizon(box).Bounded
	})
}

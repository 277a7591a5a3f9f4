package exec

import (
	"slices"

	"aurora-sql/graph"
)

// EMIT CHANGES starts with the present rows of its result. In general those are the net effect of all that
// its boxes send while they fill, which takes a copy of the result. If no box can take a row back until
// an input changes, the rows go straight from the indexes to the client.

// needsNetting reports whether the boxes could take a row back before they have read any change.
func (p *pipeline) needsNetting() bool {
	return slices.ContainsFunc(p.Graph.Boxes, func(box *graph.Box) bool {
		switch spec := box.Spec.(type) {
		case *graph.Scan:
			return spec.Contents == nil
		case *graph.Join:
			return spec.Type != graph.InnerJoin
		case *graph.Values, *graph.Filter, *graph.Map, *graph.Series, *graph.Union, *graph.Restream, *graph.Net, *graph.Output:
			return false
		}
		return true
	})
}

// sendPresentDirectly is for a cursor that needs no netting, before it has pushed any row.
func (c *Cursor) sendPresentDirectly() {
	c.direct, c.stamp.Position = true, c.began.contents
}

// passesThrough reports whether the box is a Net that has nothing to do for now.
func (n *node) passesThrough() bool {
	if !n.pipeline.direct {
		return false
	}
	_, isNet := n.box.Spec.(*graph.Net)
	return isNet
}

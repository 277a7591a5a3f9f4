package database

import (
	"slices"

	"aurora-sql/graph"
)

// Meters withholds the figures of the boxes behind a security barrier, unless the role may read all that the
// query does. They would tell it how many hidden rows meet a condition of its choosing.
func (v Viewer) Meters(g *graph.Graph, meters []graph.Meter) []graph.Meter {
	if !slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool { return box.Barrier != 0 }) || v.MayRead(g.Scanned()) {
		return meters
	}
	meters = slices.Clone(meters)
	for id, box := range g.Boxes {
		if box.Barrier != 0 {
			meters[id] = graph.Meter{Withheld: true}
		}
	}
	return meters
}

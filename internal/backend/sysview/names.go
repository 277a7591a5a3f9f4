package sysview

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
)

// UnderPresentNames gives a running graph, which may be nil, with the names that its scans would have today.
func (v Viewer) UnderPresentNames(running *graph.Graph) *graph.Graph {
	if running == nil || !slices.ContainsFunc(running.Boxes, func(box *graph.Box) bool { return v.renamedScan(box) != nil }) {
		return running
	}
	copies := lists.Map(running.Boxes, func(box *graph.Box) *graph.Box { return new(*box) })
	for _, box := range copies {
		box.Inputs = slices.Clone(box.Inputs)
		for i, port := range box.Inputs {
			box.Inputs[i].Box = copies[port.Box.ID]
		}
		if scan := v.renamedScan(box); scan != nil {
			box.Spec = scan
		}
	}
	return &graph.Graph{Boxes: copies}
}

// renamedScan gives a new spec for a scan of a relation that has been renamed or is outside schema public, and nil for any other box.
func (v Viewer) renamedScan(box *graph.Box) *graph.Scan {
	scan, ok := box.Spec.(*graph.Scan)
	if !ok {
		return nil
	}
	relation := v.Catalog.ByID(scan.Stream)
	if relation == nil || relation.Label() == scan.Name {
		return nil
	}
	renamed := *scan
	renamed.Name = relation.Label()
	return &renamed
}

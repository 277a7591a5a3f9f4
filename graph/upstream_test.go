package graph

import (
	"slices"
	"testing"
)

func TestUpstreamLeavesOutSheddingAndTheOriginalAlone(t *testing.T) {
	scan := &Box{Spec: &Scan{Stream: 7, Contents: &Contents{Paths: []*Path{{}}}}}
	shed := &Box{Spec: &Shed{Keep: 0.5}, Inputs: []Port{{Box: scan}}}
	filter := &Box{Spec: &Filter{}, Inputs: []Port{{Box: shed}}}
	New(&Box{Spec: &Output{}, Inputs: []Port{{Box: filter}}})

	cut := Upstream(Port{filter, FalsePort})
	if want := []Arc{{0, 0, 1, 0}, {1, FalsePort, 2, 0}}; !slices.Equal(cut.Arcs(), want) || cut.Boxes[0].Spec.(*Scan).Contents.Paths != nil {
		t.Errorf("got the arcs %v, and %+v", cut.Arcs(), cut.Boxes[0].Spec)
	}
	if filter.ID != 2 || filter.Inputs[0].Box != shed || scan.Spec.(*Scan).Contents.Paths == nil {
		t.Error("the running graph has been changed")
	}
}

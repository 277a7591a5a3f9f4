package network

import (
	"fmt"
	"slices"

	"aurora-sql/catalog"
)

// Shape is the nodes of the network, each with its inputs.
type Shape struct {
	Version string `json:"version"`
	Nodes   []Node `json:"nodes"`
}

// Node is a relation, a connector or a cursor.
type Node struct {
	ID         NodeID   `json:"id"`
	Name       string   `json:"name"`
	Kind       string   `json:"kind"`
	Inputs     []NodeID `json:"inputs"`
	Owner      string   `json:"owner"`
	Readable   bool     `json:"readable"`
	Boxes      int      `json:"boxes,omitempty"`
	PID        int32    `json:"pid,omitempty"`
	Superboxes []string `json:"superboxes,omitempty"`
}

// Shape lists the nodes, oldest first.
func (v *View) Shape() Shape {
	relations, policy := v.relations(), v.Catalog.Policy()
	writers := map[uint64][]NodeID{}
	for _, r := range relations {
		if r.IsConnector() {
			writers[r.Connector.Into] = append(writers[r.Connector.Into], relationID(r.ID))
		} else if r.Mirror != nil && v.shows(v.Catalog.ByID(r.Mirror.Source)) {
			writers[r.ID] = append(writers[r.ID], relationID(r.Mirror.Source))
		}
	}
	nodes := make([]Node, 0, len(relations)+len(v.cursors))
	for _, r := range relations {
		rows := v.rowsOf(r)
		node := Node{
			ID: relationID(r.ID), Name: r.Label(), Kind: string(r.Kind), Inputs: append([]NodeID{}, writers[r.ID]...),
			Owner: policy.Name(v.Catalog.Owner(r)), Readable: rows != nil && v.MayRead([]uint64{rows.ID}),
		}
		switch {
		case r.Kind == catalog.Sink:
			v.connect(&node, []uint64{rows.ID}, map[uint64]bool{})
		case r.Query != nil && !r.IsConnector():
			v.connect(&node, r.Query.Uses, map[uint64]bool{})
		}
		if q := v.queries[node.ID]; q != nil {
			node.Boxes = len(q.Graph.Boxes)
		}
		nodes = append(nodes, node)
	}
	for _, q := range v.cursors {
		node := Node{
			ID: cursorID(q.ID), Name: fmt.Sprint("cursor ", q.ID), Kind: "cursor", Inputs: []NodeID{},
			Owner: policy.Name(q.Role), Readable: v.MayRead(q.Graph.Scanned()), Boxes: len(q.Graph.Boxes), PID: q.PID,
		}
		v.connect(&node, q.Graph.Scanned(), map[uint64]bool{})
		nodes = append(nodes, node)
	}
	return Shape{v.version(), nodes}
}

// connect gives a node the relations that it uses as inputs, also those that it reads inside superboxes.
func (v *View) connect(node *Node, uses []uint64, seen map[uint64]bool) {
	for _, id := range uses {
		used := v.Catalog.ByID(id)
		if seen[id] || !v.shows(used) {
			continue
		}
		if seen[id] = true; used.Kind == catalog.Superbox {
			node.Superboxes = append(node.Superboxes, used.Label())
			v.connect(node, used.Query.Uses, seen)
		} else if used.IsInNetwork() {
			node.Inputs = append(node.Inputs, relationID(id))
		}
	}
	slices.Sort(node.Superboxes)
}

// rowsOf is the relation that has the rows of a node: for a sink what it reads, and for a source what it writes. It is
// nil for a source that mirrors tables.
func (v *View) rowsOf(r *catalog.Relation) *catalog.Relation {
	switch r.Kind {
	case catalog.Source:
		return v.Catalog.ByID(r.Connector.Into)
	case catalog.Sink:
		return v.Catalog.ByID(r.Connector.From)
	}
	return r
}

// Package graph is a query as plain data: its boxes, the arcs between their ports, and what the planner
// knows of each arc. Package translate builds a graph, package boxes has an operator for each box, and
// package exec runs it. See Spec for what a kind of box declares.
//
// Only filters, maps, VALUES, clocks and the conditions of joins and windows hold expressions. Other boxes name
// input columns by number, and the planner puts a Map before them where it must. A length of time is a
// count of the time column's own units, which are microseconds for a timestamp.
package graph

import "aurora-sql/internal/value/types"

// None stands for no column.
const None = -1

// Graph is an acyclic network of boxes with one output.
type Graph struct {
	// Boxes come after all their inputs, and the last is the Output. Each port feeds at most one
	// box, except that of a Restream.
	Boxes []*Box
}

// Box is one operator and the arcs that lead to it.
type Box struct {
	ID     int // its index in Graph.Boxes
	Spec   Spec
	Inputs []Port
	Schema Schema // of each of its outputs
	// Shardable lets a Partitioned box run as several shards. Its checkpoints then hold the state of each.
	Shardable bool
	// Barrier is the id of the view or superbox that the box belongs to, if that hides rows from the query's
	// author. Otherwise it is 0.
	Barrier uint64
}

// Port is an output of a box. Only a Filter has more than one.
type Port struct {
	Box   *Box
	Index int
}

// Schema is what the planner knows of the rows on an arc.
type Schema struct {
	Columns  []Column `json:"Columns"`
	Endless  bool     `json:"Endless"`  // it descends from a stream that is read live
	Retracts bool     `json:"Retracts"` // rows that were sent may be retracted
}

// Column describes one column of an arc.
type Column struct {
	Name  string     `json:"Name"`
	Table string     `json:"Table"` // the FROM item that it comes from, if any, for EXPLAIN
	Type  types.Type `json:"Type"`
	// IsTime marks a column whose vectors carry a watermark. On an arc that is not endless the
	// watermark stays at train.NoWatermark, and boxes release their rows at the end of the input instead.
	IsTime bool `json:"IsTime"`
}

// New lists the boxes that lead to an output and numbers them. A box's last input comes first, so
// that running the sources in order completes the right side of a join before its left begins.
func New(output *Box) *Graph {
	g := &Graph{Boxes: make([]*Box, 0, output.ID+1)} // the optimizer numbers a graph again after each pass
	var visit func(*Box)
	visit = func(box *Box) {
		if box.ID < len(g.Boxes) && g.Boxes[box.ID] == box {
			return
		}
		for i := range box.Inputs {
			if !Is[*Union](box) {
				i = len(box.Inputs) - 1 - i
			}
			visit(box.Inputs[i].Box)
		}
		box.ID = len(g.Boxes)
		g.Boxes = append(g.Boxes, box)
	}
	visit(output)
	return g
}

// Output is the box at which the result leaves.
func (g *Graph) Output() *Box { return g.Boxes[len(g.Boxes)-1] }

// Is reports whether a box is of some kind.
func Is[S Spec](box *Box) bool {
	_, ok := box.Spec.(S)
	return ok
}

// Input is the schema of the arc that leads to an input port.
func (b *Box) Input(port int) Schema { return b.Inputs[port].Box.Schema }

// Types lists the types of the columns.
func (s Schema) Types() []types.Type {
	list := make([]types.Type, len(s.Columns))
	for i, column := range s.Columns {
		list[i] = column.Type
	}
	return list
}

// TimeColumns lists the columns that carry a watermark.
func (s Schema) TimeColumns() []int {
	var list []int
	for i, column := range s.Columns {
		if column.IsTime {
			list = append(list, i)
		}
	}
	return list
}

// Arc is a connection between two boxes, by their ids.
type Arc struct {
	FromBox  int `json:"from_box"`
	FromPort int `json:"from_port"`
	ToBox    int `json:"to_box"`
	ToPort   int `json:"to_port"`
}

// Arcs lists all the connections.
func (g *Graph) Arcs() []Arc {
	var arcs []Arc
	for _, box := range g.Boxes {
		for port, input := range box.Inputs {
			arcs = append(arcs, Arc{FromBox: input.Box.ID, FromPort: input.Index, ToBox: box.ID, ToPort: port})
		}
	}
	return arcs
}

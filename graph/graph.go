// Package graph is a query as plain data: boxes, the arcs between their ports, and what the planner
// knows of each arc. The engine and EXPLAIN read this one form.
//
// Only Filter, Map, Values, Clock and the conditions of joins hold expressions. Other boxes name input
// columns by number, and the planner puts a Map before them where it must. A length of time is a
// count of the time column's own units: microseconds for a timestamp.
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
	// Divisible lets the box run in parts, each with a share of its keys. Its state is then stored as theirs.
	Divisible bool
	// Barrier is the view or superbox of which the box is a part, if that hides rows from the query's author, or 0.
	Barrier uint64
}

// Port is an output of a box. Only a Filter has more than one.
type Port struct {
	Box   *Box
	Index int
}

// Spec says what a box does: Aurora's modifier.
type Spec interface {
	// Kind is the box's name for users.
	Kind() string
	// Origins lists the input columns from which an output column of the box comes. It has none if the
	// box computes the column or reads it from elsewhere, and only a Scan's can then be a time column.
	Origins(box *Box, column int) []Origin
}

// Schema is what the planner knows of the rows on an arc.
type Schema struct {
	Columns  []Column
	Endless  bool // it descends from a stream that is read live
	Retracts bool // rows may be taken back
}

// Column describes one column of an arc.
type Column struct {
	Name  string
	Table string // the FROM item that it comes from, if any, for EXPLAIN
	Type  types.Type
	// IsTime marks a column whose vectors carry a watermark. On an arc that is not endless it stays
	// at train.NoWatermark, and the end of the input does its work.
	IsTime bool
}

// SortKey is one term of an ORDER BY.
type SortKey struct {
	Column     int
	Descending bool
	NullsFirst bool
}

// New lists the boxes that lead to an output and numbers them. A box's last input comes first, so
// that running the sources in order completes the right side of a join before its left begins.
func New(output *Box) *Graph {
	g := &Graph{}
	seen := map[*Box]bool{}
	var visit func(*Box)
	visit = func(box *Box) {
		if seen[box] {
			return
		}
		seen[box] = true
		for i := range box.Inputs {
			if _, isUnion := box.Spec.(*Union); !isUnion {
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

// FinalLimit is the statement's own LIMIT, or nil if it has none.
func (g *Graph) FinalLimit() *Box {
	for box := g.Output().Inputs[0].Box; ; box = box.Inputs[0].Box {
		switch box.Spec.(type) {
		case *Limit:
			return box
		case *Map:
		default:
			return nil
		}
	}
}

// Ends reports whether the result comes to an end by itself.
func (g *Graph) Ends() bool {
	limit := g.FinalLimit()
	return !g.Output().Schema.Endless || limit != nil && limit.Spec.(*Limit).Count != Unlimited
}

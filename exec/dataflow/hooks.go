package dataflow

import (
	"aurora-sql/exec/fence"
	"aurora-sql/internal/value/train"
)

// hooks stand between a box's arcs and its operator, in this order. Most boxes have none.
type hooks struct {
	intercepts   []func(*train.Train) *train.Train // by input port
	cutter       Cutter
	fences       *fence.Set // if the box waits on time
	observeRight []func(*train.Train)
	checkLeft    func(*train.Train) (*train.Train, error)
}

// Cutter edits the trains that go into a box and come out of it, while its query takes over from another.
type Cutter interface {
	Input(*train.Train) *train.Train
	Output(*train.Train) *train.Train
}

// Intercept passes the trains that come to a port through a function first.
func (n *Node) Intercept(port int, edit func(*train.Train) *train.Train) {
	if n.intercepts == nil {
		n.intercepts = make([]func(*train.Train) *train.Train, len(n.Box.Inputs))
	}
	n.intercepts[port] = edit
}

// SetCutter gives the box a cutter.
func (n *Node) SetCutter(c Cutter) { n.cutter = c }

// ShownWatermark is the one that the fence of a port has let through. The box must wait on time.
func (n *Node) ShownWatermark(port int) int64 { return n.fences.Shown(port) }

// ObserveRight shows a function each train that comes to the right input of a join.
func (n *Node) ObserveRight(observe func(*train.Train)) {
	n.observeRight = append(n.observeRight, observe)
}

// CheckLeft has a function choose, of each train with rows on the left input of a join, those that are looked up.
func (n *Node) CheckLeft(check func(*train.Train) (*train.Train, error)) { n.checkLeft = check }

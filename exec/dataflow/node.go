package dataflow

import (
	"errors"
	"slices"
	"sync/atomic"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// Node is a running box: its operator, the arcs that leave it, and its meters. It is its operator's outlet.
type Node struct {
	Box *graph.Box
	// Flows says that the box descends from a stream, and not from tables alone.
	Flows bool

	network    *Network
	operator   operator.Box // nil for a Scan or a System box
	arcs       []arc
	openInputs int
	transient  bool // it descends from a stream only by way of a Transient
	finished   bool
	hooks

	polls       int
	scratch     int64        // the memory that it holds outside its operator, as for the large results of its expressions
	cutterBytes int64        // the memory of its cutter
	sent        int64        // the memory of the train that it keeps, if that is counted
	input       *train.Train // the one being pushed into it
	shrinkAt    int64        // the time of the next attempt to shrink it, or 0
	dense       int64        // its memory when shrinking last freed less than half, or 0

	// Other goroutines read these.
	rowsIn, rowsOut, nanos, stateBytes atomic.Int64
	awaited                            [2]atomic.Int64 // by input port; train.NoWatermark if nothing
}

var (
	_ operator.Outlet            = (*Node)(nil)
	_ operator.WatermarkRewinder = (*Node)(nil)
)

type arc struct {
	fromPort int
	to       *Node
	toPort   int
}

// connect adds an arc that leaves the box, once that has all its own inputs. An arc to a Transient goes first,
// so that a subquery has a train's values before the lookup gets the train.
func (n *Node) connect(a arc) {
	if _, isTransient := a.to.Box.Spec.(*graph.Transient); isTransient {
		n.arcs = slices.Insert(n.arcs, 0, a)
		return
	}
	_, isTransient := n.Box.Spec.(*graph.Transient)
	n.arcs = append(n.arcs, a)
	a.to.transient = !a.to.Flows && (a.to.transient || n.transient || isTransient)
}

// Finished reports whether the box has ended, or nothing downstream wants more of it.
func (n *Node) Finished() bool { return n.finished }

// Fanout counts the arcs that leave the box.
func (n *Node) Fanout() int { return len(n.arcs) }

// Next is the box at the end of the first of those arcs.
func (n *Node) Next() *Node { return n.arcs[0].to }

// Send implements operator.Outlet. Once no box downstream wants more it returns operator.ErrSatisfied, which thus
// travels upstream until it meets a box whose rows are still wanted elsewhere.
func (n *Node) Send(port int, t *train.Train) error {
	if err := n.Poll(); err != nil {
		return err
	}
	if n.cutter != nil {
		t = n.cutter.Output(t)
	}
	n.rowsOut.Add(int64(t.Len))
	if n.network.countsBuffers {
		if err := n.countSent(t); err != nil {
			return err
		}
	}
	satisfied := true
	for _, a := range n.arcs {
		if a.fromPort == port {
			if err := a.to.Push(a.toPort, t); err != nil {
				return err
			}
		}
		satisfied = satisfied && a.to.finished
	}
	if satisfied {
		return operator.ErrSatisfied
	}
	return nil
}

// Connected implements operator.Outlet.
func (n *Node) Connected(port int) bool {
	for _, a := range n.arcs {
		if a.fromPort == port {
			return true
		}
	}
	return false
}

// Late implements operator.Outlet.
func (n *Node) Late(t *train.Train, row, timeColumn int) {
	n.network.driver.Errors.Late(t, row, timeColumn)
}

// Reject implements operator.Outlet. A refusal of memory or a cancellation is not the row's fault, and stops the boxes.
func (n *Node) Reject(t *train.Train, row int, cause error) error {
	switch halted := n.network.memory.halted; {
	case halted != nil:
		return halted
	case sqlerr.From(cause).Code.IsIntervention():
		return cause
	}
	return n.network.driver.Errors.Reject(n.Box, t, row, cause)
}

// Poll implements operator.Outlet. Now and then it measures the box, which may be growing within one call.
func (n *Node) Poll() error {
	const pollsPerMeasure = 16
	if n.polls++; n.polls%pollsPerMeasure == 0 || n.network.memory.halted != nil {
		if err := n.Measure(); err != nil {
			return err
		}
	}
	return n.network.driver.Poll()
}

// IsRewinding implements operator.WatermarkRewinder.
func (n *Node) IsRewinding() bool { return n.network.rewinding }

// Push gives the box a train.
func (n *Node) Push(port int, t *train.Train) error {
	if n.intercepts != nil && n.intercepts[port] != nil {
		t = n.intercepts[port](t)
	}
	if n.cutter != nil {
		t = n.cutter.Input(t)
	}
	if n.finished || n == n.network.gate && n.network.driver.GateIsClosed() {
		return nil
	}
	n.rowsIn.Add(int64(t.Len))
	if n.fences != nil {
		t = n.fences.Pass(port, t, n.network.rewinding)
	}
	if port == graph.Right {
		for _, observe := range n.observeRight {
			observe(t)
		}
	} else if err := n.readySubquery(); err != nil {
		return err
	} else if n.checkLeft != nil && t.Len > 0 {
		if t, err = n.checkLeft(t); err != nil {
			return err
		}
	}
	if n.passesThrough() {
		return n.call(func() error { return n.Send(0, t) })
	}
	n.input = t
	err := n.call(func() error { return n.operator.Push(port, t) })
	n.input = nil
	return err
}

// passesThrough reports whether the box is a Net that is being bypassed.
func (n *Node) passesThrough() bool {
	if !n.network.bypassesNets {
		return false
	}
	_, isNet := n.Box.Spec.(*graph.Net)
	return isNet
}

// readySubquery has the right side of a lookup compute its answers for the train that is coming on the left.
func (n *Node) readySubquery() error {
	if len(n.Box.Inputs) <= graph.Right || !n.Flows || !n.network.nodes[n.Box.Inputs[graph.Right].Box.ID].transient {
		return nil
	}
	return n.network.settle(func(n *Node) bool { return n.transient })
}

// Emit sends a train from a box that has no input.
func (n *Node) Emit(t *train.Train) error {
	if n.finished {
		return nil
	}
	n.rowsIn.Add(int64(t.Len))
	if err := n.Send(0, t); !errors.Is(err, operator.ErrSatisfied) {
		return err
	}
	return n.finish()
}

// EmitRewind is Emit for a train that lowers a watermark on purpose.
func (n *Node) EmitRewind(t *train.Train) error {
	n.network.rewinding = true
	defer func() { n.network.rewinding = false }()
	return n.Emit(t)
}

// EmitUnlessFinished is Emit for a source that has to be told when to stop.
func (n *Node) EmitUnlessFinished(t *train.Train) (more bool, err error) {
	err = n.Emit(t)
	return !n.finished, err
}

// drain runs a finite source to its end.
func (n *Node) drain(emit func(*Node) error) error {
	if n.operator != nil {
		return n.end(0)
	}
	if err := emit(n); err != nil || n.finished {
		return err
	}
	return n.finish()
}

// call runs a method of the operator, charges its time to the box, and then measures the box's memory.
func (n *Node) call(method func() error) error {
	if n.finished {
		return nil
	}
	caller := n.network.meter.switchTo(n)
	err := method()
	n.network.meter.switchTo(caller)
	switch {
	case err == nil:
		return n.Measure()
	case errors.Is(err, operator.ErrSatisfied):
		return n.finish()
	}
	return err
}

// end tells the box that one of its inputs has ended.
func (n *Node) end(port int) error {
	if n.finished {
		return nil
	}
	caller := n.network.meter.switchTo(n)
	err := n.operator.End(port)
	n.network.meter.switchTo(caller)
	n.openInputs--
	if errors.Is(err, operator.ErrSatisfied) || err == nil && n.openInputs <= 0 {
		return n.finish()
	}
	return err
}

// finish tells the boxes downstream that this one will send no more.
func (n *Node) finish() error {
	n.finished = true
	for _, a := range n.arcs {
		if err := a.to.end(a.toPort); err != nil {
			return err
		}
	}
	return nil
}

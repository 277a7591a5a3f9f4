package pipeline

import (
	"errors"
	"slices"
	"sync/atomic"

	"aurora-sql/boxes/operator"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// node is a running box: its operator, the arcs that leave it, and its meters. It implements operator.Outlet.
type node struct {
	pipeline   *Pipeline
	box        *graph.Box
	operator   operator.Box // nil for a Scan or a System box
	arcs       []arc
	openInputs int
	flows      bool // it descends from a stream, and not from tables alone
	transient  bool // it descends from a stream only by way of a Transient
	finished   bool // it has ended, or nothing downstream wants more of it

	// These stand between the arcs and the operator, in this order. Most boxes have none.
	intercepts []func(*train.Train) *train.Train // by input port
	cutter     handover.Cutter                   // if its query takes over from another
	fences     *watermark.Fences                 // if it waits on time
	seekKeys   []*seekKeys                       // of a join whose right input says which keys to read on its left
	lookup     *lookupSide                       // of a lookup join, if anything there can fail

	failingRows int64 // those that it has rejected and not retracted, if the pipeline counts them

	polls       int
	scratch     int64        // the memory that it holds outside its operator, as for the large results of its expressions
	cutterBytes int64        // the memory of its cutter
	sent        int64        // the memory of the train that it keeps, if that is counted
	input       *train.Train // the one being pushed into it
	shrinkAt    int64        // when its memory is next looked at, or 0
	dense       int64        // the memory that it had when shrinking it did little good, or 0

	// Other goroutines read these.
	rowsIn, rowsOut, nanos, stateBytes atomic.Int64
	awaited                            [2]atomic.Int64 // by input port; train.NoWatermark if nothing
}

type arc struct {
	fromPort int
	to       *node
	toPort   int
}

// connect adds an arc that leaves the box, once that has all its own inputs. An arc to a Transient goes first,
// so that a subquery has a train's values before the lookup gets the train.
func (n *node) connect(a arc) {
	if _, isTransient := a.to.box.Spec.(*graph.Transient); isTransient {
		n.arcs = slices.Insert(n.arcs, 0, a)
		return
	}
	_, isTransient := n.box.Spec.(*graph.Transient)
	n.arcs = append(n.arcs, a)
	a.to.transient = !a.to.flows && (a.to.transient || n.transient || isTransient)
}

// Send implements operator.Outlet. Once no box downstream wants more it returns operator.ErrSatisfied, which thus
// travels upstream until it meets a box whose rows are still wanted elsewhere.
func (n *node) Send(port int, t *train.Train) error {
	if err := n.Poll(); err != nil {
		return err
	}
	if n.cutter != nil {
		t = n.cutter.Output(t)
	}
	n.rowsOut.Add(int64(t.Len))
	if !n.pipeline.options.Persistent {
		if err := n.countSent(t); err != nil {
			return err
		}
	}
	satisfied := true
	for _, a := range n.arcs {
		if a.fromPort == port {
			if err := a.to.push(a.toPort, t); err != nil {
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
func (n *node) Connected(port int) bool {
	for _, a := range n.arcs {
		if a.fromPort == port {
			return true
		}
	}
	return false
}

// Late implements operator.Outlet.
func (n *node) Late(t *train.Train, row, timeColumn int) { n.pipeline.skipLate(t, row, timeColumn) }

// Reject implements operator.Outlet.
func (n *node) Reject(t *train.Train, row int, cause error) error {
	p := n.pipeline
	switch {
	case p.halted != nil:
		return p.halted
	case sqlerr.From(cause).Code.IsIntervention():
		return cause
	case t.Diff(row) < 0: // its addition has been listed
	case !p.IsContinuous():
		return cause
	default:
		p.skipFailed(t, row, cause)
	}
	if p.failing == nil {
		return nil
	}
	return n.countFailure(t, row, cause)
}

// Poll implements operator.Outlet. Now and then it measures the box, which may be growing within one call.
func (n *node) Poll() error {
	const pollsPerMeasure = 16
	if n.polls++; n.polls%pollsPerMeasure == 0 || n.pipeline.halted != nil {
		if err := n.measure(); err != nil {
			return err
		}
	}
	return n.pipeline.host.Poll()
}

// TakesBack implements operator.WatermarkRewinder.
func (n *node) TakesBack() bool { return n.pipeline.takingBack }

// push gives the box a train.
func (n *node) push(port int, t *train.Train) error {
	if n.intercepts != nil && n.intercepts[port] != nil {
		t = n.intercepts[port](t)
	}
	if n.cutter != nil {
		t = n.cutter.Input(t)
	}
	if n.finished || n == n.pipeline.gate && n.pipeline.discardsOutput() {
		return nil
	}
	n.rowsIn.Add(int64(t.Len))
	if n.fences != nil {
		t = n.fences.Pass(port, t, n.pipeline.takingBack)
	}
	if port == graph.Right {
		for _, keys := range n.seekKeys {
			keys.gather(t)
		}
	} else if err := n.readySubquery(); err != nil {
		return err
	} else if n.lookup != nil && t.Len > 0 {
		if t, err = n.checkLookup(t); err != nil {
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

// readySubquery has the right side of a lookup compute its answers for the train that is coming on the left.
func (n *node) readySubquery() error {
	if len(n.box.Inputs) <= graph.Right || !n.flows || !n.pipeline.nodes[n.box.Inputs[graph.Right].Box.ID].transient {
		return nil
	}
	return n.pipeline.settle(func(n *node) bool { return n.transient })
}

// emit sends a train from a box that has no input.
func (n *node) emit(t *train.Train) error {
	if n.finished {
		return nil
	}
	n.rowsIn.Add(int64(t.Len))
	if err := n.Send(0, t); !errors.Is(err, operator.ErrSatisfied) {
		return err
	}
	return n.finish()
}

// emitUnlessFinished is emit for a source that has to be told when to stop.
func (n *node) emitUnlessFinished(t *train.Train) (more bool, err error) {
	err = n.emit(t)
	return !n.finished, err
}

// call runs a method of the operator, on the box's own meter.
func (n *node) call(method func() error) error {
	if n.finished {
		return nil
	}
	caller := n.pipeline.meter.switchTo(n)
	err := method()
	n.pipeline.meter.switchTo(caller)
	switch {
	case err == nil:
		return n.measure()
	case errors.Is(err, operator.ErrSatisfied):
		return n.finish()
	}
	return err
}

// end tells the box that one of its inputs has ended.
func (n *node) end(port int) error {
	if n.finished {
		return nil
	}
	caller := n.pipeline.meter.switchTo(n)
	err := n.operator.End(port)
	n.pipeline.meter.switchTo(caller)
	n.openInputs--
	if errors.Is(err, operator.ErrSatisfied) || err == nil && n.openInputs <= 0 {
		return n.finish()
	}
	return err
}

// finish tells the boxes downstream that this one will send no more.
func (n *node) finish() error {
	n.finished = true
	for _, a := range n.arcs {
		if err := a.to.end(a.toPort); err != nil {
			return err
		}
	}
	return nil
}

package exec

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"aurora-sql/boxes"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// node is a running box: its operator, the arcs that leave it, and its meters. It is the operator's
// boxes.Outlet.
type node struct {
	pipeline   *pipeline
	box        *graph.Box
	operator   boxes.Box // nil for a scan
	arcs       []arc
	openInputs int
	flows      bool                              // it descends from a stream, and not from tables alone
	transient  bool                              // it descends from a stream only by way of a Transient
	finished   bool                              // it has ended, or nothing downstream wants more of it
	partners   []*partnerKeys                    // of a join whose right input says which keys to read on its left
	lookup     *lookupSide                       // of a lookup join, if anything there can fail
	fences     []fence                           // by input port, if it waits on time
	drops      []func(*train.Train) *train.Train // by input port, if any has a Drop box
	cutter     cutter                            // if its query takes over from another

	failingRows int64 // those that it has rejected and not taken back, if the pipeline counts them

	polls    int
	scratch  int64        // the large results of its expressions
	sent     int64        // the train that it keeps, if that is counted
	input    *train.Train // the one being pushed into it
	shrinkAt int64        // when its memory is next looked at, or 0
	dense    int64        // the memory that it had when shrinking it did little good, or 0

	// Other goroutines read these.
	rowsIn, rowsOut, nanos, stateBytes atomic.Int64
	awaited                            [2]atomic.Int64 // by input port; train.NoWatermark if nothing
}

type arc struct {
	fromPort int
	to       *node
	toPort   int
}

// connect adds an arc, once the box has all its own inputs.
func (n *node) connect(a arc) {
	if _, isTransient := a.to.box.Spec.(*graph.Transient); isTransient {
		n.arcs = slices.Insert(n.arcs, 0, a)
		return
	}
	_, isTransient := n.box.Spec.(*graph.Transient)
	n.arcs = append(n.arcs, a)
	a.to.transient = !a.to.flows && (a.to.transient || n.transient || isTransient)
}

// Send implements boxes.Outlet. Once no box downstream wants more it returns boxes.ErrSatisfied,
// which so travels upstream as far as rows are made for nobody else.
func (n *node) Send(port int, t *train.Train) error {
	if err := n.Poll(); err != nil {
		return err
	}
	if n.cutter != nil {
		t = n.cutter.output(t)
	}
	n.rowsOut.Add(int64(t.Len))
	if n.pipeline.adHoc {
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
		return boxes.ErrSatisfied
	}
	return nil
}

// Connected implements boxes.Outlet.
func (n *node) Connected(port int) bool {
	for _, a := range n.arcs {
		if a.fromPort == port {
			return true
		}
	}
	return false
}

// Late implements boxes.Outlet.
func (n *node) Late(t *train.Train, row, timeColumn int) { n.pipeline.skipLate(t, row, timeColumn) }

// Reject implements boxes.Outlet.
func (n *node) Reject(t *train.Train, row int, cause error) error {
	p := n.pipeline
	switch {
	case p.halted != nil:
		return p.halted
	case sqlerr.From(cause).Code.IsIntervention():
		return cause
	case t.Diff(row) < 0:
	case !p.continuous():
		return cause
	default:
		p.skipFailed(t, row, cause)
	}
	if p.failing == nil {
		return nil
	}
	return n.countFailure(t, row, cause)
}

// Poll implements boxes.Outlet. Now and then it measures the box, which may be growing within one call.
func (n *node) Poll() error {
	const pollsPerMeasure = 16
	if n.polls++; n.polls%pollsPerMeasure == 0 || n.pipeline.halted != nil {
		if err := n.measure(); err != nil {
			return err
		}
	}
	return n.pipeline.host.poll()
}

func (n *node) push(port int, t *train.Train) error {
	if n.drops != nil && n.drops[port] != nil {
		t = n.drops[port](t)
	}
	if n.cutter != nil {
		t = n.cutter.input(t)
	}
	if n.finished || n == n.pipeline.gate && n.pipeline.discards() {
		return nil
	}
	n.rowsIn.Add(int64(t.Len))
	if n.fences != nil {
		t = n.passFence(port, t)
	}
	if port == graph.Right {
		for _, keys := range n.partners {
			keys.gather(t)
		}
	} else if err := n.readySubquery(); err != nil {
		return err
	} else if n.lookup != nil && t.Len > 0 {
		if t, err = n.vetLookup(t); err != nil {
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

// readySubquery has the right side of a lookup answer for the train that is coming on the left.
func (n *node) readySubquery() error {
	if len(n.box.Inputs) <= graph.Right || !n.flows || !n.pipeline.nodes[n.box.Inputs[graph.Right].Box.ID].transient {
		return nil
	}
	return n.pipeline.settle(func(n *node) bool { return n.transient })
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
	case errors.Is(err, boxes.ErrSatisfied):
		return n.finish()
	}
	return err
}

func (n *node) end(port int) error {
	if n.finished {
		return nil
	}
	caller := n.pipeline.meter.switchTo(n)
	err := n.operator.End(port)
	n.pipeline.meter.switchTo(caller)
	n.openInputs--
	if errors.Is(err, boxes.ErrSatisfied) || err == nil && n.openInputs <= 0 {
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

// publishAwaited lets other goroutines see which watermarks the box waits for.
func (n *node) publishAwaited() {
	waiter, ok := n.operator.(boxes.Waiter)
	for port := range n.awaited {
		awaited := train.NoWatermark
		if ok && !n.finished && port < len(n.box.Inputs) {
			if watermark, waiting := waiter.Awaited(port); waiting {
				awaited = watermark
			}
		}
		n.awaited[port].Store(awaited)
	}
}

// meter charges elapsed time to whichever box is running. It reads the machine's clock, not the
// injected one, as no result depends on it.
type meter struct {
	running *node
	since   time.Duration
}

var meterEpoch = time.Now()

// switchTo starts charging a box, or nobody for nil, and returns the one that was being charged.
func (m *meter) switchTo(n *node) (previous *node) {
	now := time.Since(meterEpoch)
	if m.running != nil {
		m.running.nanos.Add(int64(now - m.since))
	}
	previous, m.running, m.since = m.running, n, now
	return previous
}

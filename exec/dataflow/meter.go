package dataflow

import (
	"time"

	"aurora-sql/graph"
)

// meter charges elapsed time to whichever box is running. It reads the machine's clock, not the
// injected one, as no result depends on it.
type meter struct {
	running *Node
	since   time.Duration
}

var meterEpoch = time.Now()

// MeterTime reads the monotonic clock by which boxes are metered.
func MeterTime() time.Duration { return time.Since(meterEpoch) }

// switchTo starts charging a box, or nobody for nil, and returns the one that was being charged.
func (m *meter) switchTo(n *Node) (previous *Node) {
	now := MeterTime()
	if m.running != nil {
		m.running.nanos.Add(int64(now - m.since))
	}
	previous, m.running, m.since = m.running, n, now
	return previous
}

// LastMetered is the MeterTime at which a box last started or stopped. It spares the driver from reading the clock for each train.
func (w *Network) LastMetered() time.Duration { return w.meter.since }

// Charge starts charging time to a node, or to nobody for nil, and returns the one that was being charged.
// It is for the work that the driver does on behalf of the boxes at the edges.
func (w *Network) Charge(n *Node) (previous *Node) { return w.meter.switchTo(n) }

// Meter gives what has been measured of the box. Any goroutine may call it.
func (n *Node) Meter() graph.Meter {
	return graph.Meter{RowsIn: n.rowsIn.Load(), RowsOut: n.rowsOut.Load(), Nanos: n.nanos.Load(), StateBytes: n.stateBytes.Load()}
}

// CountDelivered counts rows that the Output box has handed to the driver.
func (n *Node) CountDelivered(rows int) { n.rowsOut.Add(int64(rows)) }

// CountFiltered counts rows that a source has not emitted because the Filter after it would drop them.
func (n *Node) CountFiltered(rows int64) {
	n.rowsIn.Add(rows)
	n.rowsOut.Add(rows)
	n.Next().rowsIn.Add(rows)
}

// ClearStateMeters follows Discard, and has the meters show that the boxes hold nothing.
func (w *Network) ClearStateMeters() {
	for _, n := range w.nodes {
		n.stateBytes.Store(0)
	}
}

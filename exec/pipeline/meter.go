package pipeline

import (
	"time"

	"aurora-sql/graph"
)

// meter charges elapsed time to whichever box is running. It reads the machine's clock, not the
// injected one, as no result depends on it.
type meter struct {
	running *node
	since   time.Duration
}

var meterEpoch = time.Now()

// MeterTime reads the monotonic clock by which boxes are metered.
func MeterTime() time.Duration { return time.Since(meterEpoch) }

// LastMetered is the MeterTime at which a box last started or stopped. It spares the host from reading the clock for each train.
func (p *Pipeline) LastMetered() time.Duration { return p.meter.since }

// switchTo starts charging a box, or nobody for nil, and returns the one that was being charged.
func (m *meter) switchTo(n *node) (previous *node) {
	now := MeterTime()
	if m.running != nil {
		m.running.nanos.Add(int64(now - m.since))
	}
	previous, m.running, m.since = m.running, n, now
	return previous
}

// Meter gives what has been measured of the work that a box has really done. Any goroutine may call it, and the next two.
func (p *Pipeline) Meter(box int) graph.Meter {
	n := p.nodes[box]
	return graph.Meter{RowsIn: n.rowsIn.Load(), RowsOut: n.rowsOut.Load(), Nanos: n.nanos.Load(), StateBytes: n.stateBytes.Load()}
}

// Meters gives the meter of each box, as it would stand if the pipeline had read the rows that a shared scan has let it sleep through.
func (p *Pipeline) Meters() []graph.Meter {
	meters := make([]graph.Meter, len(p.nodes))
	for box := range meters {
		meters[box] = p.Meter(box)
	}
	for _, s := range p.live {
		if sub := s.subscriber.Load(); sub != nil && s.key != nil {
			skipped, scanned := sub.Uncounted(), &meters[s.node.box.ID]
			scanned.RowsIn, scanned.RowsOut = scanned.RowsIn+skipped, scanned.RowsOut+skipped
			meters[s.node.arcs[0].to.box.ID].RowsIn += skipped
		}
	}
	return meters
}

// Rejected counts the rows that have been skipped for being late, and for an error.
func (p *Pipeline) Rejected() (late, failed int64) { return p.lateRows.Load(), p.errorRows.Load() }

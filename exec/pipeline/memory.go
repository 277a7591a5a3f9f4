package pipeline

import (
	"fmt"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/value/train"
)

const (
	// boxOverhead is about what a box takes beside its state.
	boxOverhead = 4 << 10
	// readerBytes is what a busy reader of the log takes beside its train.
	readerBytes = 128 << 10
)

// footprint is the memory of a pipeline.
type footprint struct {
	account *memory.Account
	bytes   int64
	halted  error // why it cannot go on; kept because a box may mistake that error for the failure of a row
}

// Measure charges the budget with what the pipeline holds, and fails if that is refused or ever has been.
func (p *Pipeline) Measure() error { return p.output().measure() }

// Halted gives the refusal, if there has been one.
func (p *Pipeline) Halted() error { return p.halted }

// SetResultBytes is Measure for a host that keeps the result, and says how much memory that takes.
func (p *Pipeline) SetResultBytes(bytes int64) error {
	p.output().scratch = bytes
	return p.Measure()
}

// measure counts what the box holds now.
func (n *node) measure() error {
	p := n.pipeline
	size := n.scratch + n.cutterBytes
	if n.operator != nil {
		size += int64(n.operator.StateBytes())
	}
	if before := n.stateBytes.Load(); size != before {
		n.stateBytes.Store(size)
		p.bytes += size - before
	}
	if p.halted == nil && !p.account.Hold(p.bytes+p.failing.Bytes()+boxOverhead*int64(len(p.nodes))) {
		p.halted = p.OutOfMemory()
	}
	return p.halted
}

// OutOfMemory is the error for a pipeline that has been refused memory, or evicted. It names the largest box.
func (p *Pipeline) OutOfMemory() error {
	largest, size := p.output(), func(n *node) int64 { return n.stateBytes.Load() + n.sent }
	for _, n := range p.nodes {
		if size(n) > size(largest) {
			largest = n
		}
	}
	return p.runtime.Memory.Refuse(fmt.Sprintf("box %d (%s)", largest.box.ID, largest.box.Spec.Kind()), size(largest)).
		WithHint("EXPLAIN shows the boxes. Have the query hold fewer rows or groups, as a window or a time bound does, or raise --memory.")
}

// supervisor lets a pipeline's expressions be stopped, and counts their large results. It implements builtin.Supervisor.
type supervisor struct{ pipeline *Pipeline }

func (s supervisor) Poll() error {
	p := s.pipeline
	if p.halted == nil && p.meter.running != nil {
		p.halted = p.meter.running.Poll()
	}
	return p.halted
}

func (s supervisor) Grow(bytes int) error {
	n := s.pipeline.meter.running
	if n == nil {
		n = s.pipeline.building
	}
	n.scratch += int64(bytes)
	return n.measure()
}

// countSent counts the largest train that a box has sent in memory of its own. Each box keeps the train that it last
// sent, to fill it again, and so does a reader of the log. That is little beside a persistent query's state, but
// clients may leave any number of cursors open.
func (n *node) countSent(t *train.Train) error {
	if _, isMap := n.box.Spec.(*graph.Map); isMap || len(t.Columns) == 0 { // its expressions count their results
		return nil
	}
	if n.input != nil && slices.Contains(n.input.Columns, t.Columns[0]) {
		return nil
	}
	size := int64(t.Footprint())
	if spec, isScan := n.box.Spec.(*graph.Scan); isScan && spec.Contents == nil && t.Len > 0 {
		size += readerBytes
	}
	if size <= n.sent {
		return nil
	}
	n.pipeline.bytes += size - n.sent
	n.sent = size
	return n.measure()
}

// ReleaseBuffers stops counting the readers that have caught up, and so have given up their buffers.
func (p *Pipeline) ReleaseBuffers() error {
	for _, s := range p.scans {
		if !s.node.finished && s.next.Position > p.done.Load() { // it has looked ahead, and so is still busy
			continue
		}
		p.bytes -= s.node.sent
		s.node.sent, s.train, s.heads = 0, train.Train{}, nil
	}
	return p.Measure()
}

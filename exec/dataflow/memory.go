package dataflow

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

// Memory is the account of what a Network holds. Once the budget has refused it more, the network is halted for good.
type Memory struct {
	budget  *memory.Budget
	account *memory.Account
	nodes   []*Node
	bytes   int64
	halted  error // kept because a box may mistake that error for the failure of a row
}

// Measure charges the budget with what the boxes hold, and fails if that is refused or ever has been.
func (m *Memory) Measure() error { return m.nodes[len(m.nodes)-1].Measure() }

// Halted says why the boxes cannot go on, or gives nil.
func (m *Memory) Halted() error { return m.halted }

// OutOfMemory is the error for a network that has been refused memory, or evicted. It names the largest box.
func (m *Memory) OutOfMemory() error {
	largest, size := m.nodes[len(m.nodes)-1], func(n *Node) int64 { return n.stateBytes.Load() + n.sent }
	for _, n := range m.nodes {
		if size(n) > size(largest) {
			largest = n
		}
	}
	return m.budget.Refuse(fmt.Sprintf("box %d (%s)", largest.Box.ID, largest.Box.Spec.Kind()), size(largest)).
		WithHint("EXPLAIN shows the boxes. Have the query hold fewer rows or groups, as a window or a time bound does, or raise --memory.")
}

// Measure is Memory.Measure, after counting what this box holds now.
func (n *Node) Measure() error {
	m := &n.network.memory
	size := n.scratch + n.cutterBytes
	if n.operator != nil {
		size += int64(n.operator.StateBytes())
	}
	if before := n.stateBytes.Load(); size != before {
		n.stateBytes.Store(size)
		m.bytes += size - before
	}
	if m.halted == nil && !m.account.Hold(m.bytes+n.network.driver.Errors.Bytes()+boxOverhead*int64(len(m.nodes))) {
		m.halted = m.OutOfMemory()
	}
	return m.halted
}

// AddScratch counts more memory that is held for the box outside its operator. The next Measure charges it.
func (n *Node) AddScratch(bytes int64) { n.scratch += bytes }

// SetScratch replaces the count of that memory.
func (n *Node) SetScratch(bytes int64) { n.scratch = bytes }

// SetCutterBytes is the same for the memory of the box's Cutter.
func (n *Node) SetCutterBytes(bytes int64) { n.cutterBytes = bytes }

// countSent counts the largest train that a box has sent in memory of its own. Each box keeps the train that it last
// sent, to fill it again, and so does a reader of the log. That is little beside a persistent query's state, but
// clients may leave any number of cursors open.
func (n *Node) countSent(t *train.Train) error {
	if _, isMap := n.Box.Spec.(*graph.Map); isMap || len(t.Columns) == 0 { // its expressions count their results
		return nil
	}
	if n.input != nil && slices.Contains(n.input.Columns, t.Columns[0]) {
		return nil
	}
	size := int64(t.Footprint())
	if spec, isScan := n.Box.Spec.(*graph.Scan); isScan && spec.Contents == nil && t.Len > 0 {
		size += readerBytes
	}
	if size <= n.sent {
		return nil
	}
	n.network.memory.bytes += size - n.sent
	n.sent = size
	return n.Measure()
}

// ReleaseBuffer stops counting the train of a source that has given it up.
func (n *Node) ReleaseBuffer() {
	n.network.memory.bytes -= n.sent
	n.sent = 0
}

// supervisor lets expressions be stopped, and counts their large results. It implements builtin.Supervisor.
type supervisor struct{ network *Network }

func (s supervisor) Poll() error {
	w := s.network
	if w.memory.halted == nil && w.meter.running != nil {
		w.memory.halted = w.meter.running.Poll()
	}
	return w.memory.halted
}

func (s supervisor) Grow(bytes int) error {
	n := s.network.meter.running
	if n == nil {
		n = s.network.building
	}
	n.scratch += int64(bytes)
	return n.Measure()
}

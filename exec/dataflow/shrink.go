package dataflow

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/boxes/parallel"
	"aurora-sql/internal/value/datetime"
)

const (
	// shrinkFloor is the memory that a box may keep, however little of it is in use.
	shrinkFloor = 4 << 20
	// shrinkBytesPerMinute spaces out the attempts to shrink a box, whose cost is in proportion to its memory.
	shrinkBytesPerMinute = 256 << 20
)

// Shrink gives back, now and then, the memory that boxes have left over from a peak. It is for the end of a commit.
func (w *Network) Shrink() {
	for _, n := range w.nodes {
		n.shrink()
	}
}

func (n *Node) shrink() {
	size := n.stateBytes.Load()
	if size < max(shrinkFloor, 2*n.dense) || n.finished || n == n.network.Output() {
		n.shrinkAt = 0
		return
	}
	now, due := datetime.FromTime(n.network.clock.Now()), n.shrinkAt
	if now < due {
		return
	}
	if n.shrinkAt = now + (1+size/shrinkBytesPerMinute)*datetime.Minute; due == 0 {
		return
	}
	scratch := n.scratch
	n.scratch, n.network.building = 0, n
	if fresh, err := parallel.New(n.Box, n, n.network.env); err == nil && operator.Shrink(n.operator, fresh) {
		n.operator, n.dense = fresh, 0
		if n.Measure() == nil && n.stateBytes.Load() > size/2 {
			n.dense = size
		}
	} else {
		n.scratch = scratch
	}
}

package pipeline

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

// shrink gives back, now and then, the memory that a box has left over from a peak. It is for the end
// of a commit.
func (n *node) shrink() {
	size := n.stateBytes.Load()
	if size < max(shrinkFloor, 2*n.dense) || n.finished || n == n.pipeline.output() {
		n.shrinkAt = 0
		return
	}
	now, due := n.pipeline.runtime.Now(), n.shrinkAt
	if now < due {
		return
	}
	if n.shrinkAt = now + (1+size/shrinkBytesPerMinute)*datetime.Minute; due == 0 {
		return
	}
	scratch := n.scratch
	n.scratch, n.pipeline.building = 0, n
	if fresh, err := parallel.New(n.box, n, &n.pipeline.query.Env); err == nil && operator.Shrink(n.operator, fresh) {
		n.operator, n.dense = fresh, 0
		if n.measure() == nil && n.stateBytes.Load() > size/2 {
			n.dense = size
		}
	} else {
		n.scratch = scratch
	}
}

package over

import (
	"unsafe"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
)

// prefixGap is the least number of rows between two prefix aggregates of a partition.
const prefixGap = 16

// prefixAggregates keeps snapshots of the running aggregates of each partition, so that after a change they can be
// computed again from a nearby position and not from the partition's start.
type prefixAggregates struct {
	frames   []*windowFrame
	stacks   [][]prefixAggregate // by key and then frame, each in order of position
	capacity int                 // the sum of the stacks' capacities
}

// prefixAggregate is a slot with the aggregates of the rows before a position.
type prefixAggregate struct{ position, slot int32 }

func (f *windowFrame) isRunning() bool {
	return f.set != nil && f.Start.Kind == graph.UnboundedPreceding
}

// stack is the snapshots of one frame in one partition. It is empty if the partition is shorter than prefixGap.
func (m *prefixAggregates) stack(key int32, frame int) []prefixAggregate {
	if at := int(key)*len(m.frames) + frame; at < len(m.stacks) {
		return m.stacks[at]
	}
	return nil
}

func (m *prefixAggregates) setStack(key int32, frame int, stack []prefixAggregate) {
	at := int(key)*len(m.frames) + frame
	if m.stacks = lists.Extend(m.stacks, at+1); len(stack) == 0 {
		stack = nil
	}
	m.capacity += cap(stack) - cap(m.stacks[at])
	m.stacks[at] = stack
}

// dropPast drops the snapshots of a partition that are past a position.
func (m *prefixAggregates) dropPast(key, position int32) {
	for i, frame := range m.frames {
		for stack := m.stack(key, i); len(stack) > 0 && stack[len(stack)-1].position > position; stack = m.stack(key, i) {
			frame.set.Free(stack[len(stack)-1].slot)
			m.setStack(key, i, stack[:len(stack)-1])
		}
	}
}

// resume starts the running frames of a newly opened partition at their last snapshots. It returns the first
// position that any of them has yet to aggregate, or first if that is less.
func (m *prefixAggregates) resume(key int32, p *partition, first int32) int32 {
	for i, frame := range m.frames {
		if stack := m.stack(key, i); len(stack) > 0 {
			last := stack[len(stack)-1]
			frame.set.Merge(p.frames[i].total, last.slot)
			p.frames[i].entered, first = int64(last.position), min(first, last.position)
		} else if frame.isRunning() {
			first = 0
		}
	}
	return first
}

// record takes a snapshot of each running frame whose last is at least prefixGap behind. Aggregates that hold their
// rows get none: the copies would take quadratic memory, and each result costs as much as starting again.
func (m *prefixAggregates) record(key int32, p *partition) {
	for i, frame := range m.frames {
		if !frame.isRunning() || frame.set.HoldsRows() {
			continue
		}
		stack, at, last := m.stack(key, i), &p.frames[i], int64(0)
		if len(stack) > 0 {
			last = int64(stack[len(stack)-1].position)
		}
		// The next change may invalidate a snapshot at the partition's end, so they are taken all along the way.
		if at.entered-last >= prefixGap {
			slot := frame.set.Alloc()
			frame.set.Merge(slot, at.total)
			m.setStack(key, i, append(stack, prefixAggregate{int32(at.entered), slot}))
		}
	}
}

func (m *prefixAggregates) archive(a *state.Archive, keys *state.IDs, slots []*state.IDs) {
	for key := range keys.All() {
		for frame := range m.frames {
			stack := m.stack(key, frame)
			state.Each(a, &stack, func(stone *prefixAggregate) {
				state.Int(a, &stone.position)
				a.ID(slots[frame], &stone.slot)
			})
			if len(stack) > 0 {
				m.setStack(key, frame, stack)
			}
		}
	}
}

func (m *prefixAggregates) bytes() int {
	return lists.Footprint(m.stacks) + m.capacity*int(unsafe.Sizeof(prefixAggregate{}))
}

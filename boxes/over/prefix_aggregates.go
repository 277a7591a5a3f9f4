package over

import (
	"unsafe"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
)

// prefixGap is the least number of rows between two milestones.
const prefixGap = 16

// prefixAggregates keeps the running aggregates of each partition at some positions, so that they can be
// computed again from near a change.
type prefixAggregates struct {
	frames   []*windowFrame
	stacks   [][]prefixAggregate // by key and then frame, each in order of position
	capacity int                 // the sum of their capacities
}

// prefixAggregate is a slot with the aggregates of the rows before a position.
type prefixAggregate struct{ position, slot int32 }

func (f *windowFrame) isRunning() bool {
	return f.set != nil && f.Start.Kind == graph.UnboundedPreceding
}

// stack is empty for a partition that has never been long enough.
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

// dropPast forgets the milestones of a partition that are past a position.
func (m *prefixAggregates) dropPast(key, position int32) {
	for i, frame := range m.frames {
		for stack := m.stack(key, i); len(stack) > 0 && stack[len(stack)-1].position > position; stack = m.stack(key, i) {
			frame.set.Free(stack[len(stack)-1].slot)
			m.setStack(key, i, stack[:len(stack)-1])
		}
	}
}

// resume starts the running frames of a newly opened partition at their last milestones. It returns the
// first position that any has yet to take in, or the given one if that is less.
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

// record sets milestones where the frames now stand, if the last are far enough behind. Aggregates that
// hold their rows get none: the copies would be quadratic, and each result costs as much as starting anew.
func (m *prefixAggregates) record(key int32, p *partition) {
	for i, frame := range m.frames {
		if !frame.isRunning() || frame.set.HoldsRows() {
			continue
		}
		stack, at, last := m.stack(key, i), &p.frames[i], int64(0)
		if len(stack) > 0 {
			last = int64(stack[len(stack)-1].position)
		}
		// One at the front would not outlast the next row, so they are set while catching up, too.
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

package boxes

import (
	"unsafe"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
)

// milestoneGap is the least number of rows between two milestones.
const milestoneGap = 16

// milestones keeps the running aggregates of each partition at some positions, so that they can be
// computed again from near a change.
type milestones struct {
	frames []*overFrame
	stacks [][]milestone // by key and then frame, each in order of position
	room   int           // the sum of their capacities
}

// milestone is a slot with the aggregates of the rows before a position.
type milestone struct{ position, slot int32 }

func (f *overFrame) runs() bool { return f.set != nil && f.Start.Kind == graph.UnboundedPreceding }

// stack is empty for a partition that has never been long enough.
func (m *milestones) stack(key int32, frame int) []milestone {
	if at := int(key)*len(m.frames) + frame; at < len(m.stacks) {
		return m.stacks[at]
	}
	return nil
}

func (m *milestones) setStack(key int32, frame int, stack []milestone) {
	at := int(key)*len(m.frames) + frame
	if m.stacks = lists.Extend(m.stacks, at+1); len(stack) == 0 {
		stack = nil
	}
	m.room += cap(stack) - cap(m.stacks[at])
	m.stacks[at] = stack
}

// dropPast forgets the milestones of a partition that are past a position.
func (m *milestones) dropPast(key, position int32) {
	for i, frame := range m.frames {
		for stack := m.stack(key, i); len(stack) > 0 && stack[len(stack)-1].position > position; stack = m.stack(key, i) {
			frame.set.Free(stack[len(stack)-1].slot)
			m.setStack(key, i, stack[:len(stack)-1])
		}
	}
}

// resume starts the running frames of a newly opened partition at their last milestones. It returns the
// first position that any has yet to take in, or the given one if that is less.
func (m *milestones) resume(key int32, p *overPartition, first int32) int32 {
	for i, frame := range m.frames {
		if stack := m.stack(key, i); len(stack) > 0 {
			last := stack[len(stack)-1]
			frame.set.Merge(p.frames[i].total, last.slot)
			p.frames[i].entered, first = int64(last.position), min(first, last.position)
		} else if frame.runs() {
			first = 0
		}
	}
	return first
}

// pass sets milestones where the frames now stand, if the last are far enough behind. Aggregates that
// hold their rows get none: the copies would be quadratic, and each result costs as much as starting anew.
func (m *milestones) pass(key int32, p *overPartition) {
	for i, frame := range m.frames {
		if !frame.runs() || frame.set.HoldsRows() {
			continue
		}
		stack, at, last := m.stack(key, i), &p.frames[i], int64(0)
		if len(stack) > 0 {
			last = int64(stack[len(stack)-1].position)
		}
		// One at the front would not outlast the next row, so they are set while catching up, too.
		if at.entered-last >= milestoneGap {
			slot := frame.set.Alloc()
			frame.set.Merge(slot, at.total)
			m.setStack(key, i, append(stack, milestone{int32(at.entered), slot}))
		}
	}
}

func (m *milestones) archive(a *state.Archive, keys *state.IDs, slots []*state.IDs) {
	for key := range keys.All() {
		for frame := range m.frames {
			stack := m.stack(key, frame)
			state.Each(a, &stack, func(stone *milestone) {
				state.Int(a, &stone.position)
				a.ID(slots[frame], &stone.slot)
			})
			if len(stack) > 0 {
				m.setStack(key, frame, stack)
			}
		}
	}
}

func (m *milestones) bytes() int {
	return lists.Footprint(m.stacks) + m.room*int(unsafe.Sizeof(milestone{}))
}

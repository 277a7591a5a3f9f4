package window

import (
	"iter"
	"unsafe"

	"aurora-sql/internal/storage/state"
)

// Slots is a store of partial aggregates, each in a numbered slot.
type Slots interface {
	// Alloc returns an empty slot.
	Alloc() int32
	Free(slot int32)
	// Merge adds the rows of slot from after those of slot into. It leaves from unchanged.
	Merge(into, from int32)
	// HoldsRows reports whether a slot grows with its rows, as it does for array_agg.
	HoldsRows() bool
}

// Queues holds the panes of many Queue values in one flat list.
//
// A queue uses the two-stacks algorithm for sliding aggregation. Each pane of the front stack holds the aggregate
// of itself and the later panes of that stack. Panes of the back stack hold only their own, and share one total.
// The aggregate of the whole queue therefore takes two merges. When the front runs out, the back is flipped to
// become the front, at one merge for each pane. If slots hold their rows this would take quadratic memory, so all
// panes then stay in the back, with no total.
type Queues struct {
	slots   Slots
	stacked bool
	panes   []pane // the first is never used, so that 0 can stand for none
	free    int32  // the first unused pane; the others follow by next
}

// Queue is the panes of one key that are in the present window, in the order in which they leave.
// The zero value is empty.
type Queue struct {
	head, tail int32
	total      int32
	hasTotal   bool
}

type pane struct {
	last       int64 // the last window that it is in
	slot       int32
	prev, next int32
	inFront    bool
}

// NewQueues returns the storage for queues whose panes have their aggregates in the given slots.
func NewQueues(slots Slots) *Queues {
	return &Queues{slots: slots, stacked: !slots.HoldsRows(), panes: make([]pane, 1)}
}

// Empty reports whether the queue has no pane.
func (q *Queue) Empty() bool { return q.head == 0 }

// Push adds a pane that stays until window last has closed, and takes over its slot. A pane that is to leave before
// others, as one of stragglers does, may cost a step for each pane in the queue.
func (qs *Queues) Push(q *Queue, last int64, slot int32) {
	prev, next := q.tail, int32(0)
	for prev != 0 && qs.panes[prev].last > last {
		prev, next = qs.panes[prev].prev, prev
	}
	joins := prev != 0 && qs.panes[prev].last == last
	inFront := qs.panes[next].inFront || joins && qs.panes[prev].inFront
	if inFront {
		for p := prev; p != 0; p = qs.panes[p].prev {
			qs.slots.Merge(qs.panes[p].slot, slot)
		}
	} else {
		qs.addToTotal(q, slot)
	}
	switch {
	case joins && !inFront:
		qs.slots.Merge(qs.panes[prev].slot, slot)
	case !joins && inFront:
		qs.slots.Merge(slot, qs.panes[next].slot)
	}
	if joins {
		qs.slots.Free(slot)
	} else {
		qs.link(q, pane{last: last, slot: slot, prev: prev, next: next, inFront: inFront})
	}
}

func (qs *Queues) addToTotal(q *Queue, slot int32) {
	if !qs.stacked {
		return
	}
	if !q.hasTotal {
		q.total, q.hasTotal = qs.slots.Alloc(), true
	}
	qs.slots.Merge(q.total, slot)
}

func (qs *Queues) link(q *Queue, added pane) {
	p := qs.free
	if p == 0 {
		p = int32(len(qs.panes))
		qs.panes = append(qs.panes, added)
	} else {
		qs.free, qs.panes[p] = qs.panes[p].next, added
	}
	if added.prev == 0 {
		q.head = p
	} else {
		qs.panes[added.prev].next = p
	}
	if added.next == 0 {
		q.tail = p
	} else {
		qs.panes[added.next].prev = p
	}
}

// Leave drops the panes that are in no window after the given one.
func (qs *Queues) Leave(q *Queue, window int64) {
	totalIsStale := false
	for q.head != 0 && qs.panes[q.head].last <= window {
		p := &qs.panes[q.head]
		totalIsStale = !p.inFront
		qs.slots.Free(p.slot)
		q.head, p.next, qs.free = p.next, qs.free, q.head
		qs.panes[q.head].prev = 0
	}
	if q.head == 0 {
		q.tail = 0
	}
	if totalIsStale && q.hasTotal {
		qs.flip(q)
	}
}

// flip turns the back stack into the front stack, which must be empty.
func (qs *Queues) flip(q *Queue) {
	qs.slots.Free(q.total)
	q.hasTotal = false
	for i := q.tail; i != 0; i = qs.panes[i].prev {
		p := &qs.panes[i]
		p.inFront = true
		if p.next != 0 {
			qs.slots.Merge(p.slot, qs.panes[p.next].slot)
		}
	}
}

// Sum returns a new slot with the aggregate of all the panes in a queue.
func (qs *Queues) Sum(q *Queue) int32 {
	sum := qs.slots.Alloc()
	if !qs.stacked {
		for p := q.head; p != 0; p = qs.panes[p].next {
			qs.slots.Merge(sum, qs.panes[p].slot)
		}
	}
	if head := &qs.panes[q.head]; head.inFront {
		qs.slots.Merge(sum, head.slot)
	}
	if q.hasTotal {
		qs.slots.Merge(sum, q.total)
	}
	return sum
}

// Head is the slot that came with the first pane of a queue, which must not be empty.
func (qs *Queues) Head(q *Queue) int32 { return qs.panes[q.head].slot }

// Suffix is what a queue would hold once all the panes before a certain pane had left.
type Suffix struct {
	Last int64 // the last window of that pane
	Head int32 // as from Queues.Head
	Sum  int32 // as from Queues.Sum
}

// Suffixes yields the suffix that starts at each pane of a queue, shortest first.
func (qs *Queues) Suffixes(q *Queue) iter.Seq[Suffix] {
	return func(yield func(Suffix) bool) {
		back := qs.slots.Alloc() // the aggregate of the back stack's panes so far
		for i := q.tail; i != 0; i = qs.panes[i].prev {
			p, sum := qs.panes[i], qs.slots.Alloc()
			qs.slots.Merge(sum, p.slot)
			qs.slots.Merge(sum, back)
			if !p.inFront {
				qs.slots.Free(back)
				back = qs.slots.Alloc()
				qs.slots.Merge(back, sum)
			}
			if !yield(Suffix{p.last, p.slot, sum}) {
				break
			}
		}
		qs.slots.Free(back)
	}
}

// Archive saves a queue, or restores it into an empty one.
func (qs *Queues) Archive(a *state.Archive, q *Queue, slots *state.IDs) {
	for at := q.head; ; at = qs.panes[at].next {
		more := at != 0
		if state.Bool(a, &more); !more {
			break
		}
		p := qs.panes[at]
		state.Int(a, &p.last)
		a.ID(slots, &p.slot)
		if state.Bool(a, &p.inFront); a.Loading() {
			qs.link(q, pane{last: p.last, slot: p.slot, inFront: p.inFront, prev: q.tail})
		}
	}
	if state.Bool(a, &q.hasTotal); q.hasTotal {
		a.ID(slots, &q.total)
	}
}

// Bytes is the memory reserved, apart from that of the slots.
func (qs *Queues) Bytes() int { return cap(qs.panes) * int(unsafe.Sizeof(pane{})) }

package window

import (
	"math/bits"
	"sort"
	"unsafe"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/state"
)

// Timelines holds, for each key, events in time order, and aggregates those between any two times in a logarithmic
// number of merges. It serves windows that are placed by the rows of another input, and so may be asked for in any
// order.
//
// It is an implicit segment tree. A key's events are numbered, and each aligned run of 2, 4, 8, … of them has a
// summary, which is made when first needed and kept in the event at the run's middle. Numbering restarts after a
// gap that no window can bridge, so the order in which floats are added does not depend on when old events were
// dropped.
type Timelines struct {
	slots    Slots
	width    int64
	lines    []fifo[Event] // by key
	order    fifo[int32]   // the key of every event, oldest first
	reserved int           // events that the lines have room for
}

// Event is a row on a timeline. Slot has its aggregates, and Item is the caller's own number for it.
type Event struct {
	Slot, Item int32

	time    int64
	number  uint32
	summary int32 // a slot, or none
}

// NewTimelines makes timelines for windows whose ends are at most width apart.
func NewTimelines(slots Slots, width int64) *Timelines { return &Timelines{slots: slots, width: width} }

// Add appends an event, and takes over its slot. Events must be added in time order, across all keys.
func (t *Timelines) Add(key int32, time int64, slot, item int32) {
	for int(key) >= len(t.lines) {
		t.lines = append(t.lines, fifo[Event]{})
	}
	line, event := &t.lines[key], Event{Slot: slot, Item: item, time: time, summary: none}
	if events := line.all(); len(events) > 0 && saturating.Sub(time, events[len(events)-1].time) <= t.width {
		event.number = events[len(events)-1].number + 1
	}
	t.reserved -= cap(line.items)
	line.push(event)
	t.reserved += cap(line.items)
	t.order.push(key)
}

// Between gives the events of a key from one time to another, both included. The list is valid until the next
// change.
func (t *Timelines) Between(key int32, from, to int64) []Event {
	if int(key) >= len(t.lines) {
		return nil
	}
	events := t.lines[key].all()
	events = events[sort.Search(len(events), func(i int) bool { return events[i].time >= from }):]
	return events[:sort.Search(len(events), func(i int) bool { return events[i].time > to })]
}

// Merge adds to a slot a run of the events that Between gave.
func (t *Timelines) Merge(into int32, events []Event) {
	for len(events) > 0 {
		size := 1
		if !t.slots.HoldsRows() {
			size <<= min(bits.TrailingZeros32(events[0].number), bits.Len(uint(len(events)))-1)
		}
		t.slots.Merge(into, t.summary(events[:size]))
		events = events[size:]
	}
}

func (t *Timelines) summary(run []Event) int32 {
	half := len(run) / 2
	middle := &run[half]
	if half == 0 {
		return middle.Slot
	}
	if middle.summary == none {
		middle.summary = t.slots.Alloc()
		t.slots.Merge(middle.summary, t.summary(run[:half]))
		t.slots.Merge(middle.summary, t.summary(run[half:]))
	}
	return middle.summary
}

// DropBefore drops the oldest event of all, if it is before a time.
func (t *Timelines) DropBefore(time int64) (key, item int32, ok bool) {
	if len(t.order.all()) == 0 {
		return 0, 0, false
	}
	key = t.order.all()[0]
	line := &t.lines[key]
	event := line.all()[0]
	if event.time >= time {
		return 0, 0, false
	}
	t.slots.Free(event.Slot)
	if event.summary != none {
		t.slots.Free(event.summary)
	}
	t.order.pop()
	t.reserved -= cap(line.items)
	line.pop()
	t.reserved += cap(line.items)
	return key, event.Item, true
}

// Archive saves the timelines, or restores them into empty ones. Items is nil if the events' items are not in use.
func (t *Timelines) Archive(a *state.Archive, keys, slots, items *state.IDs) {
	state.By(a, keys, &t.lines, func(line *fifo[Event]) {
		line.archive(a, func(e *Event) {
			state.Int(a, &e.time)
			state.Int(a, &e.number)
			a.ID(slots, &e.Slot, &e.summary)
			a.ID(items, &e.Item)
		})
		if a.Loading() {
			t.reserved += cap(line.items)
		}
	})
	t.order.archive(a, func(key *int32) { a.ID(keys, key) })
}

// Bytes is the memory reserved, apart from that of the slots.
func (t *Timelines) Bytes() int {
	return t.reserved*int(unsafe.Sizeof(Event{})) + cap(t.lines)*int(unsafe.Sizeof(fifo[Event]{})) + 4*cap(t.order.items)
}

// fifo is a queue that stays in one contiguous slice, so that it allows binary search.
type fifo[T any] struct {
	items []T
	head  int
}

func (f *fifo[T]) all() []T { return f.items[f.head:] }

func (f *fifo[T]) push(item T) {
	if len(f.items) == cap(f.items) && 2*f.head >= len(f.items) {
		f.items, f.head = append(f.items[:0], f.all()...), 0
	}
	f.items = append(f.items, item)
}

func (f *fifo[T]) pop() {
	const keptCapacity = 64
	if f.head++; f.head == len(f.items) && cap(f.items) > keptCapacity {
		*f = fifo[T]{}
	}
}

func (f *fifo[T]) archive(a *state.Archive, item func(*T)) {
	items := f.all()
	if state.Each(a, &items, item); a.Loading() {
		*f = fifo[T]{items: items}
	}
}

package window

import (
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
)

const none int32 = -1

// Schedule lists items, which are small numbers, under the window at which they are due. Only the windows are kept
// in a heap, so adding an item to a known window takes constant time. The zero value is empty.
type Schedule struct {
	windows rowstore.Queue  // the first item of each window
	tails   map[int64]int32 // the last item of each window, though that of current may be stale
	next    []int32         // by item

	// Most items are for the same window as the item before, so that window's tail is cached outside the map.
	current    int64
	tail       int32
	hasCurrent bool
}

// Add lists an item that is not already in the schedule.
func (s *Schedule) Add(window int64, item int32) {
	for int(item) >= len(s.next) {
		s.next = append(s.next, none)
	}
	s.next[item] = none
	if s.hasCurrent && s.current == window || s.switchTo(window) {
		s.next[s.tail] = item
	} else {
		s.windows.Push(window, item)
	}
	s.tail = item
}

// switchTo makes a window the current one, and reports whether it has items.
func (s *Schedule) switchTo(window int64) (found bool) {
	if s.hasCurrent {
		if s.tails == nil {
			s.tails = map[int64]int32{}
		}
		s.tails[s.current] = s.tail
	}
	s.current, s.hasCurrent = window, true
	s.tail, found = s.tails[window]
	return found
}

// Next is the earliest window that has items, if there is one.
func (s *Schedule) Next() (window int64, ok bool) {
	if s.windows.Len() == 0 {
		return 0, false
	}
	window, _ = s.windows.Peek()
	return window, true
}

// Take removes the items of the earliest window, and appends them to a list in the order in which they were added.
func (s *Schedule) Take(items []int32) []int32 {
	window, first := s.windows.Peek()
	s.windows.Pop()
	delete(s.tails, window)
	s.hasCurrent = s.hasCurrent && s.current != window
	for item := first; item != none; item = s.next[item] {
		items = append(items, item)
	}
	return items
}

// Archive saves the schedule, or restores it into an empty one: each window, and its items in order.
func (s *Schedule) Archive(a *state.Archive, items *state.IDs) {
	windows := a.Count(s.windows.Len())
	for window, item := range s.windows.All() {
		state.Int(a, &window)
		for a.ID(items, &item); item != none; a.ID(items, &item) {
			item = s.next[item]
		}
	}
	for ; a.Restored() && windows > 0; windows-- {
		var window int64
		var item int32
		state.Int(a, &window)
		for a.ID(items, &item); item != none && a.Restored(); a.ID(items, &item) {
			s.Add(window, item)
		}
	}
}

// Bytes is about the memory reserved.
func (s *Schedule) Bytes() int {
	const mapEntry = 24
	return s.windows.Bytes() + mapEntry*len(s.tails) + 4*cap(s.next)
}

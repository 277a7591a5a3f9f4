package window

import (
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
)

const none int32 = -1

// Agenda files items, which are small numbers, under the window at which they fall due. It pays
// for order once for each window, not for each item. The zero value is empty.
type Agenda struct {
	windows rowstore.Queue  // the first item of each window
	tails   map[int64]int32 // the last item of each window, though that of current may be stale
	next    []int32         // by item

	// Items mostly come for the same window as the one before, which so stays out of the map.
	current    int64
	tail       int32
	hasCurrent bool
}

// Add files an item that is not filed now.
func (a *Agenda) Add(window int64, item int32) {
	for int(item) >= len(a.next) {
		a.next = append(a.next, none)
	}
	a.next[item] = none
	if a.hasCurrent && a.current == window || a.turnTo(window) {
		a.next[a.tail] = item
	} else {
		a.windows.Push(window, item)
	}
	a.tail = item
}

// turnTo makes a window the current one, and reports whether it has items.
func (a *Agenda) turnTo(window int64) (found bool) {
	if a.hasCurrent {
		if a.tails == nil {
			a.tails = map[int64]int32{}
		}
		a.tails[a.current] = a.tail
	}
	a.current, a.hasCurrent = window, true
	a.tail, found = a.tails[window]
	return found
}

// Next is the earliest window that has items, if there is one.
func (a *Agenda) Next() (window int64, ok bool) {
	if a.windows.Len() == 0 {
		return 0, false
	}
	window, _ = a.windows.Peek()
	return window, true
}

// Take removes the items of the earliest window, and appends them to a list in the order of filing.
func (a *Agenda) Take(items []int32) []int32 {
	window, first := a.windows.Peek()
	a.windows.Pop()
	delete(a.tails, window)
	a.hasCurrent = a.hasCurrent && a.current != window
	for item := first; item != none; item = a.next[item] {
		items = append(items, item)
	}
	return items
}

// Archive saves the agenda, or restores it into an empty one: each window, and its items in order.
func (a *Agenda) Archive(archive *state.Archive, items *state.IDs) {
	windows := archive.Count(a.windows.Len())
	for window, item := range a.windows.All() {
		state.Int(archive, &window)
		for archive.ID(items, &item); item != none; archive.ID(items, &item) {
			item = a.next[item]
		}
	}
	for ; archive.Restored() && windows > 0; windows-- {
		var window int64
		var item int32
		state.Int(archive, &window)
		for archive.ID(items, &item); item != none && archive.Restored(); archive.ID(items, &item) {
			a.Add(window, item)
		}
	}
}

// Bytes is about the memory reserved.
func (a *Agenda) Bytes() int {
	const mapEntry = 24
	return a.windows.Bytes() + mapEntry*len(a.tails) + 4*cap(a.next)
}

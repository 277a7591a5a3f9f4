package window

import "unsafe"

// Timers gives back items in the order of their times, ties in the order of adding. The zero value
// is empty.
type Timers struct {
	heap  []timer
	added int64
}

type timer struct {
	at, arrival int64
	item        int32
}

func (a timer) before(b timer) bool { return a.at < b.at || a.at == b.at && a.arrival < b.arrival }

// Add sets a timer.
func (t *Timers) Add(at int64, item int32) {
	added := timer{at, t.added, item}
	t.added++
	i := len(t.heap)
	t.heap = append(t.heap, added)
	for ; i > 0 && added.before(t.heap[(i-1)/2]); i = (i - 1) / 2 {
		t.heap[i] = t.heap[(i-1)/2]
	}
	t.heap[i] = added
}

// Next is the time of the earliest timer, if there is one.
func (t *Timers) Next() (at int64, ok bool) {
	if len(t.heap) == 0 {
		return 0, false
	}
	return t.heap[0].at, true
}

// Pop removes the earliest timer and returns its item.
func (t *Timers) Pop() int32 {
	item, n := t.heap[0].item, len(t.heap)-1
	moved, i := t.heap[n], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && t.heap[child+1].before(t.heap[child]) {
			child++
		}
		if !t.heap[child].before(moved) {
			break
		}
		t.heap[i] = t.heap[child]
	}
	t.heap[i] = moved
	t.heap = t.heap[:n]
	return item
}

// Bytes is the memory reserved.
func (t *Timers) Bytes() int { return cap(t.heap) * int(unsafe.Sizeof(timer{})) }

package rowstore

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
)

// Queue gives references back in order of time, ties in the order in which they were pushed. Its
// zero value is empty.
//
// Rows that come nearly in order join a sorted run at O(1) each, and only the others pay for a heap.
type Queue struct {
	run    []queueEntry // sorted, from head on
	head   int
	heap   []queueEntry
	pushed int64
}

type queueEntry struct {
	time, seq int64
	ref       Ref
}

func (a *queueEntry) before(b *queueEntry) bool {
	return a.time < b.time || a.time == b.time && a.seq < b.seq
}

// maxInsertDistance is how far from the end of the sorted run a row may be inserted.
const maxInsertDistance = 16

// Len is the number of references in the queue.
func (q *Queue) Len() int { return len(q.run) - q.head + len(q.heap) }

// Push adds a reference.
func (q *Queue) Push(time int64, ref Ref) {
	entry := queueEntry{time, q.pushed, ref}
	q.pushed++
	if far := len(q.run) - maxInsertDistance; far >= q.head && q.run[far].time > time {
		q.pushHeap(entry)
		return
	}
	if len(q.run) == cap(q.run) {
		q.makeRoom()
	}
	at := len(q.run)
	q.run = q.run[:at+1]
	for ; at > q.head && q.run[at-1].time > time; at-- {
		q.run[at] = q.run[at-1]
	}
	q.run[at] = entry
}

// makeRoom moves the run to the start of a slice that it fills at most half of.
func (q *Queue) makeRoom() {
	live, room := q.run[q.head:], q.run[:0]
	if wanted := 2*len(live) + maxInsertDistance; wanted > cap(room) || 8*wanted < cap(room) {
		room = make([]queueEntry, 0, wanted+len(live)/2)
	}
	room = append(room, live...)
	q.run, q.head = room, 0
}

// Peek returns the first reference and its time. The queue must not be empty.
func (q *Queue) Peek() (time int64, ref Ref) {
	if q.heapIsFirst() {
		return q.heap[0].time, q.heap[0].ref
	}
	return q.run[q.head].time, q.run[q.head].ref
}

// Pop removes the first reference.
func (q *Queue) Pop() {
	if q.heapIsFirst() {
		q.popHeap()
	} else {
		q.head++
	}
}

// PopThrough removes the references with times up to and including a limit, and appends them to refs.
func (q *Queue) PopThrough(refs []Ref, limit int64) []Ref {
	if limit == math.MaxInt64 {
		q.sortAll()
	}
	for q.Len() > 0 {
		time, ref := q.Peek()
		if time > limit {
			break
		}
		refs = append(refs, ref)
		q.Pop()
	}
	return refs
}

// All lists the times and references, in no useful order.
func (q *Queue) All() iter.Seq2[int64, Ref] {
	return func(yield func(int64, Ref) bool) {
		for _, part := range q.parts() {
			for _, entry := range part {
				if !yield(entry.time, entry.ref) {
					return
				}
			}
		}
	}
}

func (q *Queue) parts() [2][]queueEntry { return [...][]queueEntry{q.run[q.head:], q.heap} }

// Archive saves the queue, or restores it into an empty one. The entries are stored in any order, each with its time
// and its sequence number as differences from the one before.
func (q *Queue) Archive(a *state.Archive, refs *state.IDs) {
	if n := a.Count(q.Len()); a.Loading() {
		q.heap = make([]queueEntry, n)
	}
	state.Int(a, &q.pushed)
	var previous queueEntry
	for _, part := range q.parts() {
		for i := range part {
			entry := &part[i]
			time, seq := entry.time-previous.time, entry.seq-previous.seq
			state.Int(a, &time, &seq)
			a.ID(refs, &entry.ref)
			entry.time, entry.seq = previous.time+time, previous.seq+seq
			previous = *entry
		}
	}
	if a.Loading() {
		q.sortAll()
	}
}

// Bytes is the memory that the queue has reserved.
func (q *Queue) Bytes() int { return lists.Footprint(q.run) + lists.Footprint(q.heap) }

func (q *Queue) heapIsFirst() bool {
	return len(q.heap) > 0 && (q.head == len(q.run) || q.heap[0].before(&q.run[q.head]))
}

// sortAll empties the heap into the run, which is much quicker than popping all of it.
func (q *Queue) sortAll() {
	if len(q.heap) == 0 {
		return
	}
	q.run, q.head, q.heap = slices.Concat(q.run[q.head:], q.heap), 0, nil
	slices.SortFunc(q.run, func(a, b queueEntry) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Compare(a.seq, b.seq)
	})
}

// pushHeap and popHeap are written out because container/heap would allocate for each entry.
func (q *Queue) pushHeap(entry queueEntry) {
	at := len(q.heap)
	q.heap = lists.Extend(q.heap, at+1)
	for at > 0 && entry.before(&q.heap[(at-1)/2]) {
		q.heap[at], at = q.heap[(at-1)/2], (at-1)/2
	}
	q.heap[at] = entry
}

func (q *Queue) popHeap() {
	last := len(q.heap) - 1
	entry, at := q.heap[last], 0
	for child := 1; child < last; child = 2*at + 1 {
		if child+1 < last && q.heap[child+1].before(&q.heap[child]) {
			child++
		}
		if !q.heap[child].before(&entry) {
			break
		}
		q.heap[at], at = q.heap[child], child
	}
	q.heap[at] = entry
	q.heap = q.heap[:last]
}

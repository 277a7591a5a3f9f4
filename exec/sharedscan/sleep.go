package sharedscan

import "slices"

// Sleep has the subscriber given nothing until a batch concerns it, unless it has more to do. The query's output must be visible.
func (sub *Subscriber) Sleep() {
	if sub.peeked || sub.asleep.Load() && sub.request.Key == nil {
		return
	}
	s, marks := sub.scan, sub.consumer.Marks()
	s.mu.Lock()
	defer s.mu.Unlock()
	sub.mu.Lock()
	defer sub.mu.Unlock()
	at := s.progress.Load()
	// IsAwaited is asked under the lock, so that a concurrent Demand either shows there or finds the subscriber asleep.
	if len(sub.inbox) > 0 || sub.detached || sub.consumer.IsAwaited() || s.reached(at, sub.from-1) < sub.from-1 {
		return
	}
	if !slices.Equal(marks, sub.marks) {
		s.waiters.set(sub, marks)
	}
	s.dropAwake(sub)
	sub.asleep.Store(true)
	sub.count(at.rows)
	if sub.source.reader = nil; sub.out != nil && sub.out.Footprint() > idleTrainBytes {
		sub.out, sub.picked = nil, nil
	}
}

// StayAwake has the query run after each turn of the scan, until it sleeps again. Any goroutine may call it.
func (sub *Subscriber) StayAwake() {
	sub.scan.mu.Lock()
	slept := sub.asleep.Load()
	if slept {
		sub.scan.keepAwake(sub)
	}
	sub.scan.mu.Unlock()
	if slept {
		sub.consumer.Wake() // a turn may just have passed it by
	}
}

// Demand is StayAwake for somebody who waits for the query, and so also ends any pause of the scan. Any goroutine may call it.
func (sub *Subscriber) Demand() {
	sub.StayAwake()
	sub.scan.hurry()
}

// sleeping gives how far the scan has got, if the subscriber has slept through all of that, and otherwise nil.
func (sub *Subscriber) sleeping() *progress {
	if at := sub.scan.progress.Load(); sub.asleep.Load() { // in this order, as a subscriber is woken before the scan moves on
		return at
	}
	return nil
}

// SleptThrough gives the last position, up to a complete one, that has not concerned a sleeping subscriber.
// Any goroutine may call it.
func (sub *Subscriber) SleptThrough(position int64) (through int64, asleep bool) {
	at := sub.sleeping()
	if at == nil {
		return 0, false
	}
	return sub.scan.reached(at, position), true
}

// Uncounted is the rows that a sleeping subscriber has skipped, and that its query's meters have yet to show.
// Any goroutine may call it.
func (sub *Subscriber) Uncounted() int64 {
	if at := sub.sleeping(); at != nil && sub.request.Key != nil {
		return max(0, at.rows-sub.counted.Load())
	}
	return 0
}

// CountSkipped adds those rows to the meters.
func (sub *Subscriber) CountSkipped() {
	if at := sub.sleeping(); at != nil {
		sub.count(at.rows)
	}
}

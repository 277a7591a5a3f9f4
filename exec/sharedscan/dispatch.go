package sharedscan

import "aurora-sql/exec/checkpoint"

// dispatch gives a batch to the subscribers that are awake, and to those that it wakes. The caller holds reading.
func (s *Scan) dispatch(b *batch, after *progress) {
	manager := s.manager
	backlog := min(batchesBehind*manager.batchBytes, batchesInAll*manager.batchBytes-manager.heldBytes.Load())
	manager.heldBytes.Add(b.bytes)
	for _, x := range s.indexes {
		x.sort(b)
	}
	behind := s.deliver(b, after, backlog)
	b.release()
	for _, sub := range behind {
		s.detach(sub)
	}
	s.requestCheckpoints(after)
	for _, sub := range s.woken {
		sub.consumer.Wake()
	}
	clear(s.woken)
}

// deliver puts a batch in the inboxes, and returns the subscribers that then have more than a backlog to read.
func (s *Scan) deliver(b *batch, after *progress, backlog int64) (behind []*Subscriber) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(b.trains) > 0 {
		s.wakeFor(b)
		b.holders.Add(int64(len(s.awake)))
		for _, sub := range s.awake {
			if sub.receive(b) > max(backlog, 0) {
				behind = append(behind, sub)
			}
		}
	}
	s.progress.Store(after)
	s.woken = append(s.woken[:0], s.awake...)
	return behind
}

// wakeFor marks as awake the subscribers that a batch concerns. The caller holds mu.
func (s *Scan) wakeFor(b *batch) {
	for _, x := range s.indexes {
		for _, id := range x.found {
			for _, sub := range x.subscribers[id] {
				s.keepAwake(sub)
				sub.offer(b.sorted[x.spans[id].start:x.spans[id].end])
			}
		}
	}
	concerned := s.unkeyed
	if len(b.ticks) > 0 {
		concerned = s.subscribers
	}
	for sub := range concerned {
		s.keepAwake(sub)
	}
	for _, slot := range append(b.slots[:len(b.slots):len(b.slots)], ClockSlot) {
		s.waiters.each(slot, b.watermark(slot, len(b.trains)-1), s.keepAwake)
	}
}

// keepAwake has a subscriber given every batch, and woken after every turn. The caller holds mu.
func (s *Scan) keepAwake(sub *Subscriber) {
	if sub.awakeAt == 0 {
		sub.asleep.Store(false)
		s.awake = append(s.awake, sub)
		sub.awakeAt = len(s.awake)
	}
}

func (s *Scan) dropAwake(sub *Subscriber) {
	if sub.awakeAt == 0 {
		return
	}
	last := len(s.awake) - 1
	s.awake[sub.awakeAt-1], s.awake[last].awakeAt = s.awake[last], sub.awakeAt
	s.awake[last], s.awake, sub.awakeAt = nil, s.awake[:last], 0
}

// rowsPerSave is about how many rows a scan dispatches in the time that it takes to save a small query.
const rowsPerSave = 32 << 10

// requestCheckpoints has the subscribers saved now and then, however few rows are theirs. Otherwise a restart
// would have to go through the whole stream to find those. The caller holds reading.
func (s *Scan) requestCheckpoints(at *progress) {
	if at.work-s.savedAt < max(checkpoint.IntervalRows, rowsPerSave*int64(len(s.subscribers))) || at.next.Position == at.last {
		return
	}
	s.savedAt = at.work
	for sub := range s.subscribers {
		sub.consumer.RequestCheckpoint()
	}
}

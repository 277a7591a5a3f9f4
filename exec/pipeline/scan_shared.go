package pipeline

import (
	"slices"
	"sync/atomic"

	"aurora-sql/exec/sharedscan"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// scanSharing is the state of a scan that may read from a shared scan.
type scanSharing struct {
	subscriber  atomic.Pointer[sharedscan.Subscriber] // while it reads from a shared scan
	unsubscribe func()                                // from the stream itself, while it does not
	key         *sharedscan.Key                       // nil if it wants every train
	waiting     bool                                  // the shared scan has yet to get to the train that peek has found
	seen        []sharedscan.Mark                     // the watermark that it last pushed, for each time column
}

func (s *scan) unsubscribeStream() {
	if s.unsubscribe != nil {
		s.unsubscribe()
		s.unsubscribe = nil
	}
}

// unsubscribeShared ends the scan's subscription to a shared scan, if it has one, and returns it.
func (s *scan) unsubscribeShared() *sharedscan.Subscriber {
	sub := s.subscriber.Load()
	if sub != nil {
		sub.Unsubscribe()
		s.subscriber.Store(nil)
	}
	return sub
}

// leaveShared has a subscribed scan read the log by itself, from the train after the last that it has pushed.
func (s *scan) leaveShared() {
	sub := s.unsubscribeShared()
	if s.reader == nil {
		s.reader = sub.Resume()
	}
	if !s.progress.inCommit {
		s.watermarks = nil
	}
	s.waiting, s.unsubscribe = false, s.stream.Subscribe(s.set.wake)
	s.set.wake()
}

// noteWatermarks is told of each train that a scan with a key pushes.
func (s *scan) noteWatermarks(t *train.Train) {
	for i, seen := range s.seen {
		s.seen[i].Watermark = t.Columns[slices.Index(s.spec.Columns, seen.Slot)].Watermark
	}
}

// findKey gives nil unless all that the scan reads goes to a Filter that demands certain values.
func (s *scan) findKey() *sharedscan.Key {
	if s.node.Fanout() != 1 {
		return nil
	}
	next := s.node.Next()
	filter, ok := next.Box.Spec.(*graph.Filter)
	if !ok || next.Connected(graph.FalsePort) {
		return nil
	}
	return sharedscan.KeyOf(s.input(), filter.Predicate)
}

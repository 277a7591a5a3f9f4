package sharedscan

import (
	"sync/atomic"
	"time"
)

// Most of the cost of running one of thousands of queries is that of bringing its boxes into the processor's
// cache. So a scan that has woken very many lingers, to let rows gather before its next turn. The times
// are by the machine's clock, as no result depends on them.
const (
	minWokenToLinger    = 512
	lingerPerSubscriber = 50 * time.Microsecond
	maxLinger           = 250 * time.Millisecond
)

// linger is a pause between turns. It ends early once there is a full batch, or somebody waits for a subscriber's output.
type linger struct {
	on, demanded atomic.Bool
	written      int64 // the stream's bytes when it began
	timer        *time.Timer
}

// beginLinger follows a turn that has left nothing to dispatch. Cursors are never kept waiting. The caller holds reading.
func (s *Scan) beginLinger(woken int) {
	if woken < minWokenToLinger || s.persistent < len(s.subscribers) {
		return
	}
	_, s.linger.written = s.stream.Stored().Written()
	s.linger.on.Store(true)
	if s.linger.timer = time.AfterFunc(min(time.Duration(woken)*lingerPerSubscriber, maxLinger), s.hurry); s.linger.demanded.Load() {
		s.hurry()
	}
}

// isLingering reports whether a turn is to be left out. The caller holds reading.
func (s *Scan) isLingering() bool {
	_, written := s.stream.Stored().Written()
	if s.linger.on.Load() && written-s.linger.written < s.manager.batchBytes*3/4 && s.persistent == len(s.subscribers) {
		return true
	}
	if s.linger.timer != nil {
		s.linger.timer.Stop()
	}
	s.linger.on.Store(false)
	s.linger.demanded.Store(false)
	return false
}

// hurry ends the pause, or prevents the one that is about to begin. Any goroutine may call it.
func (s *Scan) hurry() {
	if s.linger.demanded.Store(true); s.linger.on.Swap(false) {
		s.wake()
	}
}

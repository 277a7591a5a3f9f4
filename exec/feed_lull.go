package exec

import (
	"sync/atomic"
	"time"
)

// Most of the cost of running one of thousands of queries is that of bringing its boxes into the
// processor's cache. So a feed that has woken a crowd lets rows gather before its next turn. The times
// are by the machine's clock, as no result depends on them.
const (
	crowd         = 512
	lullPerMember = 50 * time.Microsecond
	maxLull       = 250 * time.Millisecond
)

// lull is a pause of a feed. It ends early once there is a full batch, or somebody waits for a member.
type lull struct {
	on, demanded atomic.Bool
	written      int64 // the stream's bytes when it began
	timer        *time.Timer
}

// beginLull follows a turn that has left nothing to deal. Cursors are never kept waiting. The caller holds reading.
func (f *feed) beginLull(woken int) {
	if woken < crowd || f.pacing < len(f.members) {
		return
	}
	_, f.lull.written = f.stream.stored.Written()
	f.lull.on.Store(true)
	if f.lull.timer = time.AfterFunc(min(time.Duration(woken)*lullPerMember, maxLull), f.hurry); f.lull.demanded.Load() {
		f.hurry()
	}
}

// inLull reports whether a turn is to be left out. The caller holds reading.
func (f *feed) inLull() bool {
	if _, written := f.stream.stored.Written(); f.lull.on.Load() && written-f.lull.written < f.engine.batchBytes*3/4 && f.pacing == len(f.members) {
		return true
	}
	if f.lull.timer != nil {
		f.lull.timer.Stop()
	}
	f.lull.on.Store(false)
	f.lull.demanded.Store(false)
	return false
}

// hurry ends a lull, or prevents the one that is about to begin. Any goroutine may call it.
func (f *feed) hurry() {
	if f.lull.demanded.Store(true); f.lull.on.Swap(false) {
		f.wake()
	}
}

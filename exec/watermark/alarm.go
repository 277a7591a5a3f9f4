package watermark

import (
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
)

// Waiter is a query whose boxes may wait for the clock.
type Waiter interface {
	Live() stream.Inputs
	// ClockNeeds lists what its boxes wait for, or gives nil if the clock could meet none of that.
	ClockNeeds() []Need
	// Deadline is the earliest at which a box's timer is due, or math.MaxInt64.
	Deadline() int64
	// IsShared reports whether it reads from a shared scan, which does not wake it for every row.
	IsShared() bool
}

// Alarm makes the ticks that one query needs.
type Alarm struct {
	waiter Waiter
	clock  clock.Clock
	wake   func()
	stop   func() // of the timer, if one is set
	ticked int64  // when it last made a tick
}

// NewAlarm makes an alarm that is not set. Wake has the query run, and so call Check again.
func NewAlarm(waiter Waiter, clk clock.Clock, wake func()) *Alarm {
	return &Alarm{waiter: waiter, clock: clk, wake: wake}
}

// Check is called when the query has run out of input. It commits a tick if one is due, and
// otherwise arranges to wake the query when one will be.
func (a *Alarm) Check() (ticked bool) {
	a.Cancel()
	needs := a.waiter.ClockNeeds()
	if at := a.waiter.Deadline(); at != saturating.Never {
		if root := a.waiter.Live().Root(); root != nil {
			needs = append(needs, Need{root, commitlog.CommitTime, max(at, a.ticked+stream.TickInterval)})
		}
	}
	now, next := datetime.FromTime(a.clock.Now()), int64(saturating.Never)
	for _, n := range needs {
		due := n.Due(now)
		if due <= now {
			if n.Stream.Ticker().Tick(n.Column, now) == nil {
				a.ticked = now
				return true
			}
			due = now + datetime.Second // while the log takes no writes, time stands still and reads go on
		}
		if timeout := n.Stream.Relation().Options.IdleTimeout; timeout > 0 && n.Column != commitlog.CommitTime && a.waiter.IsShared() {
			// Rows that do not wake the query may bring the time forward, but to no earlier than this.
			due = min(due, saturating.Add(now, timeout))
		}
		next = min(next, due)
	}
	if next != saturating.Never {
		a.stop = a.clock.At(datetime.ToTime(next), a.wake)
	}
	return false
}

// Cancel stops the timer, if one is set.
func (a *Alarm) Cancel() {
	if a.stop != nil {
		a.stop()
		a.stop = nil
	}
}

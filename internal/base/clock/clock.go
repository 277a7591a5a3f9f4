// Package clock is the server's only source of wall-clock time, so that tests can replace it.
package clock

import (
	"context"
	"time"

	"aurora-sql/internal/base/guard"
)

// Clock tells the time and runs timers.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f, on another goroutine, once d has passed. The result stops the timer.
	AfterFunc(d time.Duration, f func()) (stop func())
	// At is AfterFunc for an instant. A delay worked out from Now would be too long if the clock moved meanwhile.
	At(due time.Time, f func()) (stop func())
}

// System is the machine's clock.
type System struct{}

// Now implements Clock.
func (System) Now() time.Time { return time.Now() }

// AfterFunc implements Clock.
func (System) AfterFunc(d time.Duration, f func()) (stop func()) {
	timer := time.AfterFunc(d, func() { guard.Do(nil, "a timer", f) })
	return func() { timer.Stop() }
}

// At implements Clock.
func (s System) At(due time.Time, f func()) (stop func()) { return s.AfterFunc(time.Until(due), f) }

// Sleep waits for some time to pass on a clock, unless the context ends first.
func Sleep(ctx context.Context, c Clock, d time.Duration) error {
	due := make(chan struct{})
	defer c.AfterFunc(d, func() { close(due) })()
	select {
	case <-due:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

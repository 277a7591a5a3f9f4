package clock

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Manual is a clock that moves only when a test tells it to.
type Manual struct {
	mu     sync.Mutex
	now    time.Time
	timers []*manualTimer // in the order in which they were set
	added  chan struct{}  // closed, and replaced, when a timer is set
}

type manualTimer struct {
	due  time.Time
	fire func()
}

// NewManual returns a clock that stands at a time.
func NewManual(now time.Time) *Manual { return &Manual{now: now, added: make(chan struct{})} }

// Now implements Clock.
func (m *Manual) Now() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.now
}

// AfterFunc implements Clock.
func (m *Manual) AfterFunc(d time.Duration, f func()) (stop func()) {
	return m.At(m.Now().Add(d), f)
}

// At implements Clock.
func (m *Manual) At(due time.Time, f func()) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !due.After(m.now) {
		go f()
		return func() {}
	}
	timer := &manualTimer{due: due, fire: f}
	m.timers = append(m.timers, timer)
	close(m.added)
	m.added = make(chan struct{})
	return func() { m.remove(timer) }
}

// Advance moves the clock in one jump, then runs the timers that are due, earliest first, and
// returns when they have.
func (m *Manual) Advance(d time.Duration) {
	m.mu.Lock()
	m.now = m.now.Add(d)
	due := slices.DeleteFunc(slices.Clone(m.timers), func(t *manualTimer) bool { return t.due.After(m.now) })
	m.mu.Unlock()

	slices.SortStableFunc(due, func(a, b *manualTimer) int { return a.due.Compare(b.due) })
	for _, timer := range due {
		if m.remove(timer) { // an earlier one may have stopped it
			timer.fire()
		}
	}
}

// AwaitTimer waits until some timer is due exactly d from now. It tells a test that another
// goroutine has begun to wait, so that the clock is not advanced too early.
func (m *Manual) AwaitTimer(ctx context.Context, d time.Duration) error {
	for {
		m.mu.Lock()
		found := slices.ContainsFunc(m.timers, func(t *manualTimer) bool { return t.due.Sub(m.now) == d })
		added := m.added
		m.mu.Unlock()
		if found {
			return nil
		}
		select {
		case <-added:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *Manual) remove(timer *manualTimer) (found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.Index(m.timers, timer)
	if i >= 0 {
		m.timers = slices.Delete(m.timers, i, i+1)
	}
	return i >= 0
}

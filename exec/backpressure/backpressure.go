// Package backpressure slows the writers of a stream while something that reads it is too far behind.
//
// A lagging reader lets the writers upstream of it add one row for every two that it reads, so it
// catches up without their ever being stopped. Writers wait on their own goroutines, and take no lock
// while nothing lags.
package backpressure

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/exec/notify"
	"aurora-sql/internal/value/datetime"
)

const (
	// ToleratedLag is how far a reader may fall behind, by the times of commits, before it slows writers.
	ToleratedLag = datetime.Second
	// ToleratedLossyLag applies to a query that may shed load. It gets so far behind only if the work
	// that it cannot shed is too much.
	ToleratedLossyLag = datetime.Minute
	// maxCredit bounds the burst that writers can save up.
	maxCredit = 1 << 20
)

// Controller knows which readers are lagging. The zero value is ready for use.
type Controller struct {
	mu      sync.Mutex
	lagging atomic.Pointer[[]*Throttle] // replaced, never changed, so that a writer needs no lock
}

// Throttle is the hold that one reader has on its writers. One goroutine at a time may call its methods.
type Throttle struct {
	controller *Controller
	upstream   func() map[uint64]bool
	subscribe  func(wake func()) (cancel func())
	relations  map[uint64]bool // the result of upstream, from when the reader first lags
	lagging    atomic.Bool
	credit     atomic.Int64 // the rows that writers may add
}

// NewThrottle makes the throttle of a reader. Upstream gives the ids of the relations that it reads,
// directly or not. Waiting writers use subscribe to be woken, which the reader must see to after
// each Update or Release.
func (c *Controller) NewThrottle(upstream func() map[uint64]bool, subscribe func(wake func()) (cancel func())) *Throttle {
	return &Throttle{controller: c, upstream: upstream, subscribe: subscribe}
}

// Update reports that the reader has processed some rows, and whether it is still too far behind.
func (t *Throttle) Update(rows int64, lagging bool) {
	t.set(lagging)
	if t.lagging.Load() && t.credit.Load() < maxCredit {
		t.credit.Add(rows / 2)
	}
}

// Release stops slowing the writers, until the next Update.
func (t *Throttle) Release() { t.set(false) }

func (t *Throttle) set(lagging bool) {
	if t.lagging.Swap(lagging) == lagging {
		return
	}
	if t.credit.Store(0); t.relations == nil {
		t.relations = t.upstream()
	}
	c := t.controller
	c.mu.Lock()
	defer c.mu.Unlock()
	list := slices.DeleteFunc(slices.Clone(c.throttles()), func(other *Throttle) bool { return other == t })
	if lagging {
		list = append(list, t)
	}
	c.lagging.Store(&list)
}

func (c *Controller) throttles() []*Throttle {
	if list := c.lagging.Load(); list != nil {
		return *list
	}
	return nil
}

// Active reports whether any reader is slowing its writers.
func (c *Controller) Active() bool { return len(c.throttles()) > 0 }

// Admit waits until every lagging reader of a relation allows a write, and charges its rows to them.
func (c *Controller) Admit(ctx context.Context, relation uint64, rows int64) error {
	for _, t := range c.throttles() {
		if t.relations[relation] {
			if err := t.spend(ctx, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Throttle) spend(ctx context.Context, rows int64) error {
	moved := notify.NewSignal()
	defer t.subscribe(moved.Raise)()
	for t.lagging.Load() && t.credit.Load() <= 0 {
		select {
		case <-moved:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	t.credit.Add(-rows)
	return nil
}

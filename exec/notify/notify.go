// Package notify has the small primitives by which the engine's goroutines wake and exclude each other.
package notify

import (
	"context"
	"sync"
)

// Signal tells the one goroutine that receives from it to check its condition again. Signals that
// are raised before it does so count as one.
type Signal chan struct{}

// NewSignal makes a signal that has not been raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Broadcast calls back any number of subscribers. The zero value has none.
type Broadcast struct {
	mu          sync.Mutex
	subscribers map[*func()]struct{}
}

// Subscribe has wake called at each Notify, until cancel is called. Wake runs under the broadcast's
// lock, so it must not block, subscribe or cancel.
func (b *Broadcast) Subscribe(wake func()) (cancel func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subscribers == nil {
		b.subscribers = map[*func()]struct{}{}
	}
	b.subscribers[&wake] = struct{}{}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.subscribers, &wake)
	}
}

// Notify calls every subscriber.
func (b *Broadcast) Notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for wake := range b.subscribers {
		(*wake)()
	}
}

// Lock is a mutex that one can give up waiting for.
type Lock chan struct{}

// NewLock makes a lock that is free.
func NewLock() Lock { return make(Lock, 1) }

// Lock waits for the lock, however long that takes.
func (l Lock) Lock() { l <- struct{}{} }

// Unlock frees the lock. Any goroutine may call it.
func (l Lock) Unlock() { <-l }

// Acquire takes the lock, or returns the context's cause if that ends first.
func (l Lock) Acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// TryLock takes the lock if it is free, and reports whether it was.
func (l Lock) TryLock() bool {
	select {
	case l <- struct{}{}:
		return true
	default:
		return false
	}
}

package exec

import (
	"context"
	"sync"
)

// signal is a channel of capacity one that says "look again". Raising it never blocks.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// broadcast calls back its subscribers, which must not block. The zero value has none.
type broadcast struct {
	mu          sync.Mutex
	subscribers map[*func()]struct{}
}

func (b *broadcast) subscribe(wake func()) (cancel func()) {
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

func (b *broadcast) notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for wake := range b.subscribers {
		(*wake)()
	}
}

// lock is a mutex that one can give up waiting for. It is a channel of capacity one.
type lock chan struct{}

func (l lock) Lock()   { l <- struct{}{} }
func (l lock) Unlock() { <-l }

func (l lock) acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l lock) try() bool {
	select {
	case l <- struct{}{}:
		return true
	default:
		return false
	}
}

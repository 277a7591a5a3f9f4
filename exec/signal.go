package exec

import "sync"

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

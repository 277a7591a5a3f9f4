// Package mailbox holds messages on their way between a connection and the server, in bounded memory. It serves the kinds
// whose systems deal in single messages, which the server commits in batches.
package mailbox

import (
	"context"
	"sync"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/connector/driver"
)

const (
	// inboxBytes is the usual Limit.
	inboxBytes = 16 << 20
	// overhead is roughly what a message takes besides its bytes.
	overhead = 128
	// quietAfter is how long a source waits for a message before it commits without any.
	quietAfter = time.Second
)

// Inbox passes messages from the goroutine that reads a connection to the one that commits them. What arrives during one
// commit makes up the next, so batches grow with the load, and a lone message waits for nothing.
type Inbox[T any] struct {
	// Limit is how much may wait before the reader has to. One more message always fits. It may be set before the first Put.
	Limit int

	arrived, emptied chan struct{}

	mu       sync.Mutex
	messages []T
	bytes    int
}

// NewInbox makes an empty inbox.
func NewInbox[T any]() *Inbox[T] {
	return &Inbox[T]{Limit: inboxBytes, arrived: make(chan struct{}, 1), emptied: make(chan struct{}, 1)}
}

// Put adds a message, and then waits for as long as the inbox is full.
func (b *Inbox[T]) Put(ctx context.Context, message T, bytes int) error {
	b.mu.Lock()
	b.messages, b.bytes = append(b.messages, message), b.bytes+bytes+overhead
	full := b.bytes >= b.Limit
	signal(b.arrived)
	b.mu.Unlock()
	if !full {
		return nil
	}
	select {
	case <-b.emptied:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Drain hands over the messages as they gather, or none after a quiet second, until that fails or the context ends.
func (b *Inbox[T]) Drain(ctx context.Context, rt driver.Runtime, take func(messages []T) error) error {
	var messages []T
	for {
		b.await(ctx, rt.Clock())
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		var bytes int
		messages, bytes = b.swap(messages[:0])
		if err := rt.Hold(int64(bytes)); err != nil {
			return err
		}
		if err := take(messages); err != nil {
			return err
		}
		clear(messages)
	}
}

func (b *Inbox[T]) await(ctx context.Context, clk clock.Clock) {
	quiet := make(chan struct{})
	defer clk.AfterFunc(quietAfter, func() { close(quiet) })()
	select {
	case <-b.arrived:
	case <-quiet:
	case <-ctx.Done():
	}
}

func (b *Inbox[T]) swap(spare []T) (messages []T, bytes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-b.arrived: // for messages that are taken now
	default:
	}
	messages, bytes = b.messages, b.bytes
	if b.messages, b.bytes = spare, 0; bytes >= b.Limit {
		signal(b.emptied)
	}
	return messages, bytes
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

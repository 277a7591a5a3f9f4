package mailbox

import (
	"context"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// Message is one row of a sink, encoded.
type Message struct {
	Value []byte
	After driver.Mark
	// These say where the row is, whatever is erased around it. See driver.Mark.Covers.
	Position, Index int64
}

// Outbox has the messages that a sink has read and has yet to deliver.
type Outbox struct {
	Messages []Message

	out     driver.Outflow
	encoder message.Encoder
	bytes   int    // of the messages' values
	buffer  []byte // has the newest values
	stuck   error  // why the next row cannot be encoded
}

// NewOutbox makes an empty outbox. The subject is that under which schemas are registered.
func NewOutbox(out driver.Outflow, subject string) (*Outbox, error) {
	encoder, err := message.NewEncoder(out.Spec(), subject)
	return &Outbox{out: out, encoder: encoder}, err
}

// ContentType is the media type of the messages.
func (b *Outbox) ContentType() string { return b.encoder.ContentType() }

// Await waits for more messages. A row that cannot be encoded is an error here, so that those before it can be delivered.
func (b *Outbox) Await(ctx context.Context) error {
	_, err := b.awaitChunk(ctx, saturating.Never)
	return err
}

// AwaitThrough waits until the outbox has all the messages before a mark. The rows just before that may have been erased.
func (b *Outbox) AwaitThrough(ctx context.Context, mark driver.Mark) error {
	for {
		if last := len(b.Messages) - 1; last >= 0 && (b.Messages[last].After == mark || !mark.Covers(b.Messages[last].Position, b.Messages[last].Index+1)) {
			return nil
		}
		if found, err := b.awaitChunk(ctx, mark.LastCommit()); !found || err != nil {
			return err
		}
	}
}

// awaitChunk adds the next chunk, unless it would have to wait for a commit after some position.
func (b *Outbox) awaitChunk(ctx context.Context, through int64) (found bool, err error) {
	if b.stuck != nil {
		return false, b.stuck
	}
	chunk, err := b.out.NextThrough(ctx, through)
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	} else if chunk == nil || err != nil {
		return false, err
	}
	return true, b.add(ctx, chunk)
}

// Fill adds the messages that need no waiting for, until there are so many, or they have so many bytes.
func (b *Outbox) Fill(ctx context.Context, count, bytes int) error {
	for b.stuck == nil && len(b.Messages) < count && b.bytes < bytes {
		chunk, err := b.out.Poll()
		if chunk == nil || err != nil {
			return err
		}
		if err := b.add(ctx, chunk); err != nil {
			return err
		}
	}
	return nil
}

func (b *Outbox) add(ctx context.Context, chunk *driver.Chunk) error {
	b.stuck = b.encoder.Encode(ctx, chunk, func(_, value []byte, row int) error {
		if value != nil { // a tombstone says nothing without a key
			start := len(b.buffer)
			b.buffer, b.bytes = append(b.buffer, value...), b.bytes+len(value)
			b.Messages = append(b.Messages, Message{Value: b.buffer[start:], After: chunk.After(row), Position: chunk.Position, Index: chunk.Start.Rows + int64(row)})
		}
		return nil
	})
	return b.hold()
}

func (b *Outbox) hold() error { return b.out.Hold(int64(b.bytes + len(b.Messages)*overhead)) }

// Drop removes the first messages, which have been delivered.
func (b *Outbox) Drop(count int) {
	size := 0
	for _, m := range b.Messages[:count] {
		size += len(m.Value)
	}
	b.out.CountBytes(size)
	clear(b.Messages[:count])
	b.Messages, b.bytes, b.buffer = b.Messages[count:], b.bytes-size, nil
	_ = b.hold() // it is less than before
}

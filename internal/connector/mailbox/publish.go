package mailbox

import (
	"cmp"
	"context"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// A sink stores its progress about this often while it is behind.
const (
	commitMessages = 4096
	commitBytes    = 4 << 20
)

// Publisher sends some messages in order, and says how many of the first the broker has acknowledged.
type Publisher func(ctx context.Context, messages []Message) (acknowledged int, err error)

// Publish delivers a sink's rows until the context ends or something fails. The sink is ready once its first message has
// been acknowledged, or if it has none. That message goes alone: if the broker refuses it at each attempt, the messages after it
// must not arrive each time.
func (b *Outbox) Publish(ctx context.Context, publish Publisher) error {
	for isFirst := true; ; isFirst = false {
		if err := b.Fill(ctx, commitMessages, commitBytes); err != nil {
			return err
		}
		if len(b.Messages) == 0 && b.stuck == nil {
			b.out.Ready()
		}
		for len(b.Messages) == 0 {
			if err := b.Await(ctx); err != nil {
				return err
			}
		}
		messages := b.Messages
		if isFirst {
			messages = messages[:1]
		}
		acknowledged, err := publish(ctx, messages)
		if acknowledged > 0 {
			err = cmp.Or(b.out.Commit(messages[acknowledged-1].After, nil), err)
			b.Drop(acknowledged)
		}
		if err != nil {
			return err
		}
		if isFirst {
			b.out.Ready()
		}
	}
}

// ValidateSink checks the format and the envelope of a sink whose messages have no key.
func ValidateSink(spec *driver.Spec, subject string) error {
	if spec.Options.Envelope() == driver.Upsert {
		return driver.InvalidOption("envelope", "cannot be upsert, since these messages have no key for a tombstone to name").
			WithHint("Without an envelope, a change has the fields _diff and _position. The envelope debezium also describes deletions.")
	}
	_, err := message.NewEncoder(spec, subject)
	return err
}

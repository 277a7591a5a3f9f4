package mailbox

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// A sink stores its progress about this often while it is behind.
const (
	commitMessages = 4096
	commitBytes    = 4 << 20
)

// Publisher sends some messages in order, and says how many of the first the broker has acknowledged.
type Publisher func(messages []Message) (acknowledged int, err error)

// Publish delivers a sink's rows until the context ends or something fails. The sink is ready once its first message has
// been acknowledged, or if it has none. That message goes alone: if the broker refuses it at each attempt, the messages after it
// must not arrive each time.
func (b *Outbox) Publish(ctx context.Context, limit Limit, publish Publisher) error {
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
		messages, err := limit.admit(b.Messages)
		if err != nil {
			return err
		}
		if isFirst {
			messages = messages[:1]
		}
		acknowledged, err := publish(messages)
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

// Limit is the most that a broker takes in one message.
type Limit struct {
	Bytes int
	Name  string
}

// admit gives the messages that come before any which is too large, and fails if that is the first.
func (l Limit) admit(messages []Message) ([]Message, error) {
	switch i := slices.IndexFunc(messages, func(m Message) bool { return len(m.Value) > l.Bytes }); {
	case i < 0:
		return messages, nil
	case i > 0:
		return messages[:i], nil
	}
	return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a message has %d bytes, and %s leaves room for %d", len(messages[0].Value), l.Name, l.Bytes).
		WithHint("Raise that limit, and the sink will carry on. To leave out the rows that are waiting, create the sink again with SINCE NOW.")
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

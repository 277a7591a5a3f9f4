package webhook

import (
	"context"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

const (
	firstPause = 500 * time.Millisecond
	maxPause   = 30 * time.Second
)

type sink struct {
	out               driver.Outflow
	target            *target
	outbox            *mailbox.Outbox
	maxRows, maxBytes int

	delivered driver.Mark // which may have yet to be stored
	givenUp   []span      // see request.Replaces
}

func run(ctx context.Context, out driver.Outflow) (err error) {
	options := out.Spec().Options
	s := &sink{out: out, delivered: out.Delivered(), maxRows: int(options.Int("batch_rows")), maxBytes: int(options.Bytes("batch_size"))}
	if s.target, err = newTarget(options); err != nil {
		return err
	}
	defer s.target.transport.CloseIdleConnections()
	if s.outbox, err = mailbox.NewOutbox(out, ""); err != nil {
		return err
	}
	out.Ready()
	b, err := s.interruptedBatch(ctx)
	for ; err == nil; b, err = s.nextBatch(ctx) {
		if b == nil {
			continue
		}
		if err := s.deliver(ctx, b); err != nil {
			return err
		}
	}
	return err
}

// deliver posts a batch until the receiver takes it.
//
// A batch whose body has changed keeps its key, so that a receiver which took the earlier body gets no row twice. But one that compares
// bodies would refuse it for ever, and so the first such refusal gives the key up.
func (s *sink) deliver(ctx context.Context, b *batch) error {
	replaces := lists.Map(b.Replaces, func(old span) string { return old.Key })
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		answer, err := s.target.post(ctx, b.Key, replaces, b.body, s.out.Clock().Now())
		switch {
		case err == nil:
			s.out.Ready()
			s.delivered = b.rows[len(b.rows)-1].After
			s.outbox.Drop(len(b.rows))
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case b.Changed && answer.mayRefuseReusedKey():
			s.giveUp(b.request)
			return nil
		}
		s.out.Outage(err)
		if err := clock.Sleep(ctx, s.out.Clock(), max(pause, answer.retryAfter)); err != nil {
			return err
		}
	}
}

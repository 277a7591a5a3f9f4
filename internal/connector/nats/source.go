package nats

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

// source turns the deliveries of one consumer into commits.
type source struct {
	*client
	in       driver.Intake
	stream   jetstream.Stream
	start    driver.Start
	order    driver.Partition
	readsAll bool // no message of the stream has another subject

	position   position
	isNew      bool // the position has just been taken, and nothing has been delivered since
	isCaughtUp bool // nothing was waiting behind the last delivery
	isReady    bool
	survey     *survey // for the deliveries in hand, once one of them has needed it
	message    driver.Message
}

func probeSource(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return probe(ctx, spec, func(c *client, stream *jetstream.StreamConfig) error {
		if err := checkRetention(stream); err != nil || !storesOnlyItsSubjects(stream) {
			return err
		}
		return c.checkSubject()
	})
}

// checkRetention refuses a stream that would remove a message on its delivery, before the rows were on disk.
func checkRetention(stream *jetstream.StreamConfig) error {
	if stream.Retention == jetstream.LimitsPolicy {
		return nil
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "stream %q has the retention policy %s, and a source needs Limits", stream.Name, stream.Retention).
		WithHint("Read a stream with the policy Limits that has this one as its source.")
}

func runSource(ctx context.Context, in driver.Intake) error {
	return withClient(ctx, in.Spec(), in.Logger(), func(c *client) (err error) {
		s := &source{client: c, in: in, order: in.Partition("")}
		if s.start, err = in.Spec().Start(); err != nil {
			return err
		}
		if s.stream, err = c.findStream(); err != nil {
			return err
		}
		return s.run()
	})
}

func (s *source) run() error {
	info := s.stream.CachedInfo()
	if err := checkRetention(&info.Config); err != nil {
		return err
	}
	s.readsAll = coversStream(s.subject, &info.Config)
	consumer, err := s.place()
	if err != nil {
		return err
	}
	inbox := mailbox.NewInbox[delivery]()
	s.Go("a NATS source", func() error { return s.pull(consumer, inbox) })
	s.in.SetLag(int64(consumer.NumPending))
	if s.isNew {
		s.noteReady()
	}
	if consumer.NumPending == 0 { // which is as good as a heartbeat
		if err := s.take([]delivery{{sequence: info.State.LastSeq + 1}}); err != nil {
			return err
		}
	}
	return inbox.Drain(s.Context, s.in, s.take)
}

func (s *source) take(deliveries []delivery) error {
	s.survey = nil
	for {
		batch, before := s.in.Begin(), s.position.Sequence
		var gap error
		for ; len(deliveries) > 0 && !batch.Full(); deliveries = deliveries[1:] {
			if gap = s.checkJump(&deliveries[0]); gap != nil {
				break
			}
			if err := s.add(batch, &deliveries[0]); err != nil {
				return err
			}
		}
		if err := s.commit(batch, s.position.Sequence != before); err != nil {
			return err
		}
		if gap != nil {
			return gap
		}
		s.noteReady() // not before now, or a source that is stopped at a gap would seem to recover at each attempt
		if len(deliveries) == 0 {
			return nil
		}
	}
}

func (s *source) noteReady() {
	if !s.isReady {
		s.isReady = true
		s.in.Ready()
	}
}

func (s *source) checkJump(d *delivery) error {
	if isGap, err := s.followsGap(d); !isGap || err != nil {
		return err
	}
	what := fmt.Sprintf("messages %d to %d", s.position.Sequence+1, d.sequence-1)
	if !s.readsAll {
		what = fmt.Sprintf("some of %s, which may have had the subject %q,", what, s.subject)
	}
	return driver.Gap(s.in, "%s were removed from stream %q before they were read", what, s.stream.CachedInfo().Config.Name)
}

func (s *source) add(batch driver.Batch, d *delivery) error {
	s.isNew, s.isCaughtUp = false, d.pending == 0
	s.in.SetLag(int64(d.pending))
	if d.message == nil {
		s.position.Sequence = max(s.position.Sequence, d.sequence-1)
		return nil
	}
	s.position.Sequence, s.position.Last, s.position.LastTime = d.sequence, d.sequence, d.time
	if d.time.Before(s.start.Time) { // the start was in the future
		return nil
	}
	m := &s.message
	*m = driver.Message{Value: d.message.Data, Topic: d.message.Subject, Partition: driver.None, Offset: int64(d.sequence),
		Timestamp: d.time, Headers: m.Headers[:0], Order: s.order}
	if m.Value == nil {
		m.Value = []byte{}
	}
	for name, values := range d.message.Header {
		for _, value := range values {
			m.Headers = append(m.Headers, driver.Header{Name: name, Value: []byte(value)})
		}
	}
	return batch.Add(m)
}

func (s *source) commit(batch driver.Batch, hasMoved bool) error {
	if s.order.SetUnread(!s.isCaughtUp); hasMoved {
		return driver.CommitWith(batch, positionRecord, s.position)
	}
	return batch.Commit()
}

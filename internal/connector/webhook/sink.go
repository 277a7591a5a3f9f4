package webhook

import (
	"context"
	"slices"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

const (
	// batchRecord has the mark at which the batch that follows Delivered ends. It is stored before the batch's first
	// attempt, so that a retry has the same rows and the same key, even after a crash.
	batchRecord = "batch"

	firstPause = 500 * time.Millisecond
	maxPause   = 30 * time.Second
)

type sink struct {
	out               driver.Outflow
	target            *target
	outbox            *mailbox.Outbox
	maxRows, maxBytes int
}

func run(ctx context.Context, out driver.Outflow) (err error) {
	options := out.Spec().Options
	s := &sink{out: out, maxRows: int(options.Int("batch_rows")), maxBytes: int(options.Bytes("batch_size"))}
	if s.target, err = newTarget(options); err != nil {
		return err
	}
	defer s.target.transport.CloseIdleConnections()
	if s.outbox, err = mailbox.NewOutbox(out, ""); err != nil {
		return err
	}
	out.Ready()
	delivered := out.Delivered()
	batch, err := s.interruptedBatch(ctx)
	for err == nil {
		if len(batch) > 0 {
			if err := s.deliver(ctx, batch); err != nil {
				return err
			}
			delivered = batch[len(batch)-1].After
			s.outbox.Drop(len(batch))
		}
		batch, err = s.nextBatch(ctx, delivered)
	}
	return err
}

// interruptedBatch gives the batch that an earlier run began, unless the limits have since been lowered below it.
func (s *sink) interruptedBatch(ctx context.Context) ([]mailbox.Message, error) {
	end, err := driver.Load[driver.Mark](s.out, batchRecord)
	if end == nil {
		return nil, err
	}
	for m := s.outbox.Messages; len(m) == 0 || m[len(m)-1].After.Before(*end); m = s.outbox.Messages {
		if err := s.outbox.Await(ctx); err != nil {
			return nil, err
		}
	}
	fitting := s.fitting()
	return fitting[:slices.IndexFunc(fitting, func(m mailbox.Message) bool { return m.After == *end })+1], nil
}

// nextBatch waits for rows and stores where their batch ends. If they are there already, one commit does for that and for
// what has been delivered.
func (s *sink) nextBatch(ctx context.Context, delivered driver.Mark) ([]mailbox.Message, error) {
	for {
		if err := s.outbox.Fill(ctx, s.maxRows, s.maxBytes); err != nil {
			return nil, err
		}
		if len(s.outbox.Messages) > 0 {
			break
		}
		if s.out.Delivered().Before(delivered) {
			if err := s.out.Commit(delivered, driver.Records{batchRecord: nil}); err != nil {
				return nil, err
			}
		}
		if err := s.outbox.Await(ctx); err != nil {
			return nil, err
		}
	}
	batch := wholeCommits(s.fitting())
	return batch, driver.DeliverWith(s.out, delivered, batchRecord, batch[len(batch)-1].After)
}

// fitting gives as many of the waiting rows as the limits allow, and at least one.
func (s *sink) fitting() []mailbox.Message {
	rows, size := s.outbox.Messages, len("[")
	for i, row := range rows {
		if size += len(row.Value) + len(","); i == s.maxRows || i > 0 && size > s.maxBytes {
			return rows[:i]
		}
	}
	return rows
}

// wholeCommits leaves out the start of a commit, unless there is nothing else. Only a commit that is too large for any
// batch is then divided.
func wholeCommits(rows []mailbox.Message) []mailbox.Message {
	for i, row := range slices.Backward(rows) {
		if row.After.EndsCommit() {
			return rows[:i+1]
		}
	}
	return rows
}

// deliver posts a batch until the receiver takes it.
func (s *sink) deliver(ctx context.Context, batch []mailbox.Message) error {
	key, body := s.out.Spec().Identity+"-"+batch[0].After.String()+"_"+batch[len(batch)-1].After.String(), jsonArray(batch)
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		retryAfter, err := s.target.post(ctx, key, body, s.out.Clock().Now())
		if err == nil {
			s.out.Ready()
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.out.Outage(err)
		if err := clock.Sleep(ctx, s.out.Clock(), max(pause, retryAfter)); err != nil {
			return err
		}
	}
}

func jsonArray(rows []mailbox.Message) []byte {
	body := []byte{'['}
	for _, row := range rows {
		body = append(append(body, row.Value...), ',')
	}
	body[len(body)-1] = ']'
	return body
}

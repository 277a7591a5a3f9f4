package nats

import (
	"context"
	"errors"
	"fmt"
	"strings"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

const (
	maxInFlight = 1024
	// headerBytes is the most that a message's headers take. They count towards its size.
	headerBytes = 300
	// wrongLastID is the error for a message that does not come just after the one that it expects.
	wrongLastID jetstream.ErrorCode = 10070
	// singleRecord exists once a sink has found that it must publish one message at a time.
	singleRecord = "single"
)

// sink publishes in flights. Each message of a flight but the first is stored only straight after the one before it. So if
// one is lost or refused, none that follows can overtake it, and the stream's last message tells how far the sink has got.
//
// Another publisher's message cuts a flight short, and the rest is sent again. A replicated stream, though, holds on to the
// IDs of messages that it has refused in that way, for its whole duplicate window. One that others share gets no flights.
type sink struct {
	*client
	out          driver.Outflow
	idPrefix     string
	contentType  []string
	isReplicated bool
	// window is the length of the next flight, which grows to maxWindow as flights succeed.
	window, maxWindow int
}

func probeSink(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return probe(ctx, spec, func(c *client, stream *jetstream.StreamConfig) error {
		if stream.NoAck {
			return sqlerr.New(sqlerr.FeatureNotSupported, "stream %q does not acknowledge messages", stream.Name)
		}
		return c.checkSubject()
	})
}

func runSink(ctx context.Context, out driver.Outflow) error {
	return withClient(ctx, out.Spec(), out.Logger(), func(c *client) error {
		outbox, err := mailbox.NewOutbox(out, c.subject)
		if err != nil {
			return err
		}
		stream, err := c.findStream()
		if err != nil {
			return err
		}
		config := &stream.CachedInfo().Config
		s := &sink{client: c, out: out, idPrefix: out.Spec().Identity + "-", contentType: []string{outbox.ContentType()},
			isReplicated: config.Replicas > 1, window: 1, maxWindow: maxInFlight}
		if s.isReplicated && (!coversStream(c.subject, config) || len(out.Saved(singleRecord)) > 0) {
			s.maxWindow = 1
		}
		if err := s.skipStored(stream); err != nil {
			return err
		}
		limit := mailbox.Limit{Bytes: int(c.conn.MaxPayload()) - headerBytes, Name: "the server's max_payload"}
		if own := int(config.MaxMsgSize) - headerBytes; config.MaxMsgSize > 0 && own < limit.Bytes {
			limit = mailbox.Limit{Bytes: max(own, 0), Name: "the stream's max_msg_size"}
		}
		return outbox.Publish(c.Context, limit, s.send)
	})
}

// skipStored moves past messages that the stream stored just before a failure, however long ago that was. If the subject's
// last message is not ours, it is left to the stream to recognize them by their IDs.
func (s *sink) skipStored(stream jetstream.Stream) error {
	last, err := stream.GetLastMsgForSubject(s.Context, s.subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	text, isOurs := strings.CutPrefix(last.Header.Get(jetstream.MsgIDHeader), s.idPrefix)
	if !isOurs {
		return nil
	}
	mark, err := driver.ParseMark(text)
	if err != nil || !s.out.Delivered().Before(mark) {
		return err
	}
	if err := s.out.Seek(mark); err != nil {
		return err
	}
	return s.out.Commit(mark, nil)
}

// send is a mailbox.Publisher.
func (s *sink) send(messages []mailbox.Message) (acknowledged int, err error) {
	for acknowledged < len(messages) {
		stored, err := s.fly(messages[acknowledged:min(len(messages), acknowledged+s.window)])
		acknowledged += stored
		refusal, isRefused := errors.AsType[*jetstream.APIError](err)
		switch {
		case err == nil:
			s.window = min(2*s.window, s.maxWindow)
		case !isRefused:
			return acknowledged, err
		case refusal.ErrorCode != wrongLastID || stored == 0:
			return acknowledged, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the stream refused a message: %s", refusal.Description)
		case s.isReplicated:
			s.window, s.maxWindow = 1, 1
			if err := s.out.Commit(messages[acknowledged-1].After, driver.Records{singleRecord: []byte("true")}); err != nil {
				return acknowledged, err
			}
		default:
			s.window = stored
		}
	}
	return acknowledged, nil
}

// fly publishes one flight, and says how many of its messages the stream has.
func (s *sink) fly(messages []mailbox.Message) (stored int, err error) {
	answers := make([]jetstream.PubAckFuture, len(messages))
	var previous []string
	for i, m := range messages {
		id := []string{s.idPrefix + m.After.String()}
		header := natsgo.Header{jetstream.MsgIDHeader: id, "Content-Type": s.contentType}
		if previous != nil {
			header[jetstream.ExpectedLastMsgIDHeader] = previous
		}
		previous = id
		if answers[i], err = s.js.PublishMsgAsync(&natsgo.Msg{Subject: s.subject, Header: header, Data: m.Value}); err != nil {
			return 0, err
		}
	}
	for i, answer := range answers {
		select {
		case ack := <-answer.Ok():
			if ack.Sequence == 0 { // older servers call a message a duplicate while they have only seen its ID
				return i, fmt.Errorf("stream %q has yet to store a message", ack.Stream)
			}
		case err := <-answer.Err():
			return i, err
		case <-s.Context.Done():
			return i, context.Cause(s.Context)
		}
	}
	return len(messages), nil
}

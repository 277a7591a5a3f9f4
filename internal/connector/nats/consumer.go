package nats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

const (
	pullMessages = 8192
	pullBytes    = 8 << 20 // besides room for one message of the greatest size
	heartbeat    = 500 * time.Millisecond
	// abandonAfter is how long the server keeps a consumer from which nothing is pulled.
	abandonAfter = 10 * time.Minute
)

var errMissed = errors.New("a message was lost on its way, and will be asked for again")

// delivery is a message, or a heartbeat. The consumer has nothing before it that it has not delivered.
type delivery struct {
	message  *natsgo.Msg // nil for a heartbeat
	sequence uint64      // in the stream; for a heartbeat, that of the next message to look at
	time     time.Time
	pending  uint64 // the messages that were waiting behind it
	// followsPause says that it is the first since a request ran out, so the server may have had to wait for the next.
	followsPause bool
}

// createConsumer replaces the source's consumer with one that begins as the configuration says. It lives in the server's
// memory and takes no acknowledgements, since the place that counts is the one stored with the rows.
func (c *client) createConsumer(stream jetstream.Stream, config jetstream.ConsumerConfig) (*jetstream.ConsumerInfo, error) {
	if err := c.deleteConsumer(stream); err != nil {
		return nil, err
	}
	config.Name, config.AckPolicy, config.Replicas, config.MemoryStorage = c.name, jetstream.AckNonePolicy, 1, true
	config.InactiveThreshold = cmp.Or(stream.CachedInfo().Config.ConsumerLimits.InactiveThreshold, abandonAfter)
	if c.subject != anySubject {
		config.FilterSubject = c.subject
	}
	consumer, err := stream.CreateConsumer(c.Context, config)
	if err != nil {
		return nil, err
	}
	return consumer.CachedInfo(), nil
}

func (c *client) deleteConsumer(stream jetstream.Stream) error {
	if err := stream.DeleteConsumer(c.Context, c.name); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	return nil
}

// removeConsumer tidies up after a source that has been dropped. Should that fail, the consumer soon expires.
func removeConsumer(ctx context.Context, spec *driver.Spec) error {
	_ = withClient(ctx, spec, nil, func(c *client) error {
		stream, err := c.findStream()
		if err != nil {
			return err
		}
		return c.deleteConsumer(stream)
	})
	return nil
}

// puller reads a consumer, with one request open at a time. The library's readers hide heartbeats, which say how far the
// consumer has looked, and they take an empty message with a header named Status for the server's own.
type puller struct {
	*client
	inbox     *mailbox.Inbox[delivery]
	replies   *natsgo.Subscription
	delivered uint64 // the consumer's own count
	hasPaused bool   // since the last delivery
}

type pullRequest struct {
	Batch     int           `json:"batch"`
	MaxBytes  int           `json:"max_bytes"`
	Expires   time.Duration `json:"expires"`
	Heartbeat time.Duration `json:"idle_heartbeat"`
}

func (c *client) pull(consumer *jetstream.ConsumerInfo, inbox *mailbox.Inbox[delivery]) (err error) {
	p := &puller{client: c, inbox: inbox}
	request := pullRequest{Batch: min(pullMessages, cmp.Or(consumer.Config.MaxRequestBatch, pullMessages)),
		MaxBytes: pullBytes + int(c.conn.MaxPayload()), Expires: 24 * time.Hour, Heartbeat: heartbeat}
	body, err := json.Marshal(request)
	if err == nil {
		p.replies, err = c.conn.SubscribeSync(c.conn.NewInbox())
	}
	subject := jetstream.DefaultAPIPrefix + "CONSUMER.MSG.NEXT." + consumer.Stream + "." + consumer.Name
	for err == nil {
		if err = c.conn.PublishRequest(subject, p.replies.Subject, body); err == nil {
			err = p.receive(request)
		}
		p.hasPaused = true
	}
	return err
}

// receive takes the answers to one request.
func (p *puller) receive(request pullRequest) error {
	for left := request; left.Batch > 0 && left.MaxBytes > 0; {
		reply, err := p.replies.NextMsg(driver.ConnectTimeout)
		if err != nil {
			return fmt.Errorf("the consumer does not answer: %v", err) //nolint:errorlint // no responders does not mean here that JetStream is off
		}
		var d delivery
		switch status, text := reply.Header.Get("Status"), reply.Header.Get("Description"); {
		case reply.Reply != "":
			d, err = p.readMessage(reply)
			left.Batch, left.MaxBytes = left.Batch-1, left.MaxBytes-reply.Size()
		case status == "100":
			d, err = p.readHeartbeat(reply.Header)
		case strings.EqualFold(text, "Batch Completed"): // of the request before
			continue
		case status == "408", strings.EqualFold(text, "Message Size Exceeds MaxBytes") && left != request:
			return nil
		default:
			return fmt.Errorf("the consumer has stopped: %.200q", text)
		}
		if err != nil {
			return err
		}
		d.followsPause, p.hasPaused = p.hasPaused, false
		if err := p.inbox.Put(p.Context, d, reply.Size()); err != nil {
			return err
		}
	}
	return nil
}

func (p *puller) readMessage(message *natsgo.Msg) (delivery, error) {
	about, err := message.Metadata()
	if err != nil {
		return delivery{}, err
	}
	if p.delivered++; about.Sequence.Consumer != p.delivered {
		return delivery{}, errMissed
	}
	return delivery{message: message, sequence: about.Sequence.Stream, time: about.Timestamp, pending: about.NumPending}, nil
}

func (p *puller) readHeartbeat(header natsgo.Header) (delivery, error) {
	if header.Get("Nats-Last-Consumer") != strconv.FormatUint(p.delivered, 10) {
		return delivery{}, errMissed
	}
	last, err := strconv.ParseUint(header.Get("Nats-Last-Stream"), 10, 64)
	return delivery{sequence: last + 1}, err
}

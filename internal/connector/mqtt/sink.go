package mqtt

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/eclipse/paho.golang/packets"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

// maxInFlight is how many messages may await acknowledgement, unless the broker allows fewer.
const maxInFlight = 1024

// sink publishes over one connection. It keeps no session, since the log has whatever must be sent again.
type sink struct {
	*client
	publish    packets.Publish
	maxPayload int
	// flights has the messages that await acknowledgement. A message's packet ID is its index here, plus 1.
	flights []flight
	answers chan packets.Packet
	pongs   atomic.Int64
}

type flight struct {
	landed  bool
	refusal error
}

func probeSink(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return probe(ctx, spec, func(c *client) error { return c.checkPublishing(spec.Options.Bool("retain")) })
}

func (c *client) checkPublishing(retain bool) error {
	switch offer := c.accepted.Properties; {
	case offer.MaximumQOS != nil && *offer.MaximumQOS < c.qos:
		return weakerQoS(*offer.MaximumQOS, c.qos)
	case retain && offer.RetainAvailable != nil && *offer.RetainAvailable == 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "the broker does not keep retained messages")
	}
	return nil
}

func runSink(ctx context.Context, out driver.Outflow) error {
	settings, err := readSettings(out.Spec())
	if err != nil {
		return err
	}
	outbox, err := mailbox.NewOutbox(out, settings.topic)
	if err != nil {
		return err
	}
	c, err := connect(ctx, settings, out.Logger(), temporary())
	if err != nil {
		return err
	}
	defer c.Close()
	retain := out.Spec().Options.Bool("retain")
	if err := c.checkPublishing(retain); err != nil {
		return err
	}
	s := newSink(c, retain, outbox.ContentType())
	c.Go("an MQTT sink", s.listen)
	return outbox.Publish(c.Context, mailbox.Limit{Bytes: s.maxPayload, Name: "the broker's maximum packet size"}, s.send)
}

func newSink(c *client, retain bool, contentType string) *sink {
	window, maxSize := maxInFlight, maxPacket
	if offered := c.accepted.Properties.ReceiveMaximum; offered != nil && *offered > 0 {
		window = min(window, int(*offered))
	}
	if offered := c.accepted.Properties.MaximumPacketSize; offered != nil {
		maxSize = min(maxSize, int(*offered))
	}
	s := &sink{client: c, flights: make([]flight, window), answers: make(chan packets.Packet, window)}
	s.publish = packets.Publish{Topic: c.topic, QoS: c.qos, Retain: retain, Properties: &packets.Properties{ContentType: contentType}}
	const longerLength = 3 // the bytes by which a payload may lengthen the packet's length
	empty, _ := s.publish.WriteTo(io.Discard)
	s.maxPayload = maxSize - int(empty) - longerLength
	return s
}

// send is a mailbox.Publisher.
func (s *sink) send(messages []mailbox.Message) (acknowledged int, err error) {
	if s.qos == 0 {
		return s.sendUnacknowledged(messages)
	}
	for sent := 0; acknowledged < len(messages); {
		for ; sent < min(len(messages), acknowledged+len(s.flights)); sent++ {
			slot := sent % len(s.flights)
			s.flights[slot], s.publish.PacketID, s.publish.Payload = flight{}, uint16(slot+1), messages[sent].Value
			if err := s.queue(&s.publish); err != nil {
				return acknowledged, err
			}
		}
		if err := s.awaitAnswers(); err != nil {
			return acknowledged, err
		}
		for ; acknowledged < sent && s.flights[acknowledged%len(s.flights)].landed; acknowledged++ {
			if refusal := s.flights[acknowledged%len(s.flights)].refusal; refusal != nil {
				return acknowledged, refusal
			}
		}
	}
	return acknowledged, nil
}

// sendUnacknowledged follows messages of QoS 0 with a ping, whose answer shows that the broker has read them.
func (s *sink) sendUnacknowledged(messages []mailbox.Message) (int, error) {
	for _, m := range messages {
		s.publish.Payload = m.Value
		if err := s.queue(&s.publish); err != nil {
			return 0, err
		}
	}
	pings, err := s.ping()
	for err == nil && s.pongs.Load() < pings {
		err = s.awaitAnswers()
	}
	if err != nil {
		return 0, err
	}
	return len(messages), nil
}

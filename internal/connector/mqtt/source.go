package mqtt

import (
	"context"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

// source turns the packets of one connection into commits.
type source struct {
	backlogDue time.Time // by when the messages that the broker has queued will have begun to come
	in         driver.Intake
	client     *client
	order      driver.Partition
	unreleased map[uint16]bool // see session
	subscribed bool

	// These belong to the open batch.
	acks    []ack // to be sent once it has committed
	changed bool  // whether it has changed unreleased
	message driver.Message
}

const (
	backlogWait = 3 * time.Second
	// backlogSize is how many messages must come at once for more to be presumed behind them.
	backlogSize = 1000
)

type ack struct {
	kind byte
	id   uint16
}

func runSource(ctx context.Context, in driver.Intake) error {
	settings, err := readSettings(in.Spec())
	if err != nil {
		return err
	}
	stored, err := driver.Load[session](in, sessionRecord)
	if err != nil {
		return err
	}
	c, err := settings.openSession(ctx, in.Logger(), stored == nil)
	if err != nil {
		return err
	}
	defer c.Close()
	s := &source{in: in, client: c, order: in.Partition("")}
	if s.unreleased, err = resume(in, c, stored); err != nil {
		return err
	}
	// The session may lack the subscription, or have it with an earlier QoS. Its answer comes among the messages.
	if err := c.subscribe(packets.RetainSendOnSubscribeIfNew); err != nil {
		return err
	}
	inbox, limit := mailbox.NewInbox[packet](), int(in.Spec().Options.Bytes(driver.MaxMessageOption.Name))
	c.Go("an MQTT source", func() error {
		for {
			p, err := c.receive(limit)
			if _, isPong := p.control.(*packets.Pingresp); err == nil && !isPong {
				err = inbox.Put(c.Context, p, p.footprint())
			}
			if err != nil {
				return err
			}
		}
	})
	return inbox.Drain(c.Context, in, s.take)
}

func (s *source) take(received []packet) error {
	// A broker does not say how much it has queued, but sends that at once. Its rows then hold the watermark back themselves.
	now := s.in.Clock().Now()
	s.order.SetUnread(!s.subscribed || len(received) > 0 && now.Before(s.backlogDue) || len(received) >= backlogSize)
	s.message = driver.Message{Partition: driver.None, Offset: driver.None, Timestamp: now, Order: s.order}
	batch := s.in.Begin()
	for i := range received {
		if batch.Full() {
			if err := s.commit(batch); err != nil {
				return err
			}
			batch = s.in.Begin()
		}
		if err := s.handle(batch, &received[i]); err != nil {
			return err
		}
	}
	return s.commit(batch)
}

func (s *source) handle(batch driver.Batch, p *packet) error {
	switch control := p.control.(type) {
	case nil:
		return s.add(batch, p)
	case *packets.Pubrel:
		// The broker reuses the ID after PUBCOMP, so it must be forgotten on disk before that.
		delete(s.unreleased, control.PacketID)
		s.acks, s.changed = append(s.acks, ack{packets.PUBCOMP, control.PacketID}), true
	case *packets.Suback:
		if err := s.client.checkGrant(control); err != nil {
			return err
		}
		s.subscribed, s.backlogDue = true, s.in.Clock().Now().Add(backlogWait)
		s.in.Ready()
	default:
		return s.client.broken(errMalformed)
	}
	return nil
}

func (s *source) add(batch driver.Batch, p *packet) error {
	switch p.qos {
	case 1:
		s.acks = append(s.acks, ack{packets.PUBACK, p.id})
	case 2:
		if s.acks = append(s.acks, ack{packets.PUBREC, p.id}); s.unreleased[p.id] {
			return nil
		}
		s.unreleased[p.id], s.changed = true, true
	}
	m := &s.message
	m.Topic, m.Value, m.Headers = p.topic, p.payload, m.Headers[:0]
	for _, property := range p.user {
		m.Headers = append(m.Headers, driver.Header{Name: property.Key, Value: []byte(property.Value)})
	}
	if p.fault == nil {
		return batch.Add(m)
	}
	batch.Reject(m, p.fault)
	return nil
}

// commit acknowledges the batch's packets, in their order, once it is on disk.
func (s *source) commit(batch driver.Batch) (err error) {
	if s.changed {
		err = driver.CommitWith(batch, sessionRecord, s.session())
	} else {
		err = batch.Commit()
	}
	if err != nil {
		return err
	}
	for _, a := range s.acks {
		s.client.queueAck(a.kind, a.id)
	}
	s.acks, s.changed = s.acks[:0], false
	return s.client.flush()
}

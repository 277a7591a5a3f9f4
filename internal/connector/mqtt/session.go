package mqtt

import (
	"context"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/eclipse/paho.golang/packets"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

const (
	sessionRecord = "session"
	// receiveMaximum is how many messages the broker may send ahead of our acknowledgements. A commit can have no more, and
	// Mosquitto's own choice would be 20.
	receiveMaximum = 1 << 15
	// neverExpires is the session expiry interval that has no end.
	neverExpires = math.MaxUint32
)

// session is our half of a persistent session. It is stored once the broker has made the other half.
type session struct {
	// Timeline is that of the server that has had the session's messages. It is not ours until the user has accepted that.
	Timeline int64 `json:"timeline,omitempty"`
	// Lost says that the broker has had to make its half again, and that the user has yet to accept that.
	Lost bool `json:"lost,omitempty"`
	// Unreleased has the IDs of the messages of QoS 2 whose rows are stored, and which the broker may still send again.
	Unreleased []uint16 `json:"unreleased,omitempty"`
}

// persistent asks for the session that there is, or else a new one. It never asks for a clean start, because Mosquitto
// does not save to disk a session that began with one.
func persistent() *packets.Connect {
	return &packets.Connect{Properties: &packets.Properties{SessionExpiryInterval: new(uint32(neverExpires)), ReceiveMaximum: new(uint16(receiveMaximum))}}
}

// openSession connects. A new source first ends any session that an earlier client has left, with its own subscriptions.
func (s *settings) openSession(ctx context.Context, logger *slog.Logger, isNew bool) (*client, error) {
	c, err := connect(ctx, s, logger, persistent())
	if err != nil || !isNew || !c.accepted.SessionPresent {
		return c, err
	}
	c.Close()
	if err := s.clearSession(ctx); err != nil {
		return nil, err
	}
	return connect(ctx, s, logger, persistent())
}

func (s *source) session() session {
	return session{Timeline: s.in.Timeline(), Unreleased: slices.Sorted(maps.Keys(s.unreleased))}
}

// resume compares the stored session, if any, with the broker's. It gives the IDs that are unreleased.
func resume(in driver.Intake, c *client, stored *session) (map[uint16]bool, error) {
	unreleased := map[uint16]bool{}
	var gap error
	switch {
	case stored == nil:
	case stored.Timeline != in.Timeline():
		gap = driver.Gap(in, "this server is a backup or a copy, and the broker no longer has any messages that the original has acknowledged since")
	case stored.Lost || !c.accepted.SessionPresent:
		gap = driver.Gap(in, "the broker has lost the source's session, and any messages that were waiting in it, as when it restarts without persistence")
	default:
		for _, id := range stored.Unreleased {
			unreleased[id] = true
		}
		return unreleased, nil
	}
	next := session{Timeline: in.Timeline()}
	if gap != nil { // the next connection will find a session, so the loss has to be remembered
		next = session{Timeline: stored.Timeline, Lost: true}
	}
	if err := driver.CommitWith(in.Begin(), sessionRecord, next); err != nil || gap == nil {
		return unreleased, err
	}
	// With a subscription, the broker keeps what is published until the user has decided.
	if err := c.subscribeAndWait(packets.RetainSendOnSubscribeIfNew); err != nil {
		return nil, err
	}
	return nil, gap
}

func (c *client) subscribe(retained byte) error {
	return c.send(&packets.Subscribe{PacketID: 1, Properties: &packets.Properties{},
		Subscriptions: []packets.SubOptions{{Topic: c.topic, QoS: c.qos, RetainHandling: retained}}})
}

// subscribeAndWait leaves unacknowledged any messages that come before the answer.
func (c *client) subscribeAndWait(retained byte) error {
	if err := c.subscribe(retained); err != nil {
		return err
	}
	for {
		p, err := c.receive(0)
		if err != nil {
			return err
		}
		if answer, ok := p.control.(*packets.Suback); ok {
			return c.checkGrant(answer)
		}
	}
}

func (c *client) checkGrant(answer *packets.Suback) error {
	if len(answer.Reasons) != 1 {
		return c.broken(errMalformed)
	}
	granted := answer.Reasons[0]
	if granted < c.qos {
		return weakerQoS(granted, c.qos)
	}
	return refusal("the subscription", granted, answer.Properties)
}

func weakerQoS(allowed, asked byte) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "the broker allows only QoS %d, and the option qos is %d", allowed, asked).
		WithHint("Raise the broker's limit, or set qos = %d if its weaker guarantee will do.", allowed)
}

// probe connects under another ID than the connector's, whose session may be in use.
func probe(ctx context.Context, spec *driver.Spec, check func(*client) error) (driver.Findings, error) {
	s, err := readSettings(spec)
	if err != nil {
		return driver.Findings{}, err
	}
	s.clientID += "-probe"
	c, err := connect(ctx, s, nil, temporary())
	if err != nil {
		return driver.Findings{}, err
	}
	defer c.Close()
	if err := check(c); err != nil {
		return driver.Findings{}, err
	}
	return driver.Findings{}, message.Probe(ctx, spec)
}

func probeSource(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return probe(ctx, spec, func(c *client) error {
		if strings.HasPrefix(c.topic, sharedPrefix) { // to join the group would take messages from it
			return nil
		}
		return c.subscribeAndWait(packets.RetainDoNotSend)
	})
}

// endSession has the broker stop keeping messages for a source that has been dropped.
func endSession(ctx context.Context, spec *driver.Spec) error {
	s, err := readSettings(spec)
	if err != nil {
		return err
	}
	if err := s.clearSession(ctx); !sqlerr.Is(err, sqlerr.ObjectInUse) { // or else a successor has cleared it
		return err
	}
	return nil
}

func (s *settings) clearSession(ctx context.Context) error {
	c, err := connect(ctx, s, nil, temporary())
	if err == nil {
		c.Close()
	}
	return err
}

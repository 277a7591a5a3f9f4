package mqtt

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/eclipse/paho.golang/packets"

	"aurora-sql/internal/base/sqlerr"
)

const (
	// firstFailure is the least reason code that means failure.
	firstFailure = 0x80
	// oldUnsupportedVersion is how a broker of MQTT 3 refuses a client of MQTT 5.
	oldUnsupportedVersion = 1
)

var errNotMQTT = errors.New("it does not answer as an MQTT broker")

func oldBroker(address string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "the broker at %s speaks only MQTT 3.1.1 or earlier, and MQTT 5 is needed", address).
		WithHint("Upgrade the broker, or bridge its topics to one that speaks MQTT 5. Publishers may go on using 3.1.1.")
}

// refusal gives the error that a reason code stands for, or nil.
func refusal(what string, code byte, properties *packets.Properties) error {
	if code < firstFailure {
		return nil
	}
	state := sqlerr.ConnectionFailure
	switch code {
	case packets.ConnackBadUsernameOrPassword:
		state = sqlerr.InvalidPassword
	case packets.ConnackNotAuthorized:
		state = sqlerr.InvalidAuthorization
	}
	return sqlerr.New(state, "the broker refused %s: %s", what, reason(code, properties))
}

func (c *client) dismissal(goodbye *packets.Disconnect) error {
	err := c.Lost(errors.New(reason(goodbye.ReasonCode, goodbye.Properties)))
	if goodbye.ReasonCode == packets.DisconnectSessionTakenOver {
		return err.WithHint("Another client has connected with the same client_id.")
	}
	return err
}

// reason names a code, which means the same in every kind of packet, and adds the broker's own words.
func reason(code byte, properties *packets.Properties) string {
	described := cmp.Or((&packets.Disconnect{ReasonCode: code}).Reason(), (&packets.Connack{ReasonCode: code}).Reason(), "unknown reason")
	name, _, _ := strings.Cut(described, " - ")
	text := fmt.Sprintf("%s (code 0x%02X)", strings.ToLower(name), code)
	if properties != nil && properties.ReasonString != "" {
		text += fmt.Sprintf(": %.200q", properties.ReasonString)
	}
	return text
}

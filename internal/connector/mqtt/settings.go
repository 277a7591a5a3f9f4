package mqtt

import (
	"cmp"
	"math"
	"strings"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
	"aurora-sql/internal/connector/message"
)

var schemes = []driver.Scheme{
	{Name: "mqtt", Port: 1883}, {Name: "mqtts", Port: 8883, TLS: true},
	{Name: "ws", Port: 80}, {Name: "wss", Port: 443, TLS: true},
}

const (
	// maxString is the most that a topic, a name or a password can have.
	maxString = math.MaxUint16
	// sharedPrefix begins a subscription whose messages are divided among a group of clients.
	sharedPrefix = "$share/"
)

// settings are the options that sources and sinks share.
type settings struct {
	*driver.Endpoint
	user, password string
	clientID       string
	topic          string
	qos            byte
}

func readSettings(spec *driver.Spec) (_ *settings, err error) {
	options := spec.Options
	s := &settings{clientID: cmp.Or(options.Text("client_id"), "aurora"+spec.Identity), topic: options.Text("topic"), qos: byte(options.Int("qos"))}
	if s.Endpoint, err = options.Endpoint(options.Text("url"), schemes); err != nil {
		return nil, err
	}
	if !s.isWebSocket() && !s.IsBare() {
		return nil, driver.InvalidOption("url", "can have a path or a query only for WebSocket").WithHint("The topic has an option of its own.")
	}
	for _, name := range []string{"url", "topic", "client_id", "user", "password"} {
		if len(options.Text(name)) > maxString {
			return nil, driver.InvalidOption(name, "cannot be longer than %d bytes", maxString)
		}
	}
	s.user, s.password, err = options.Login(s.Endpoint)
	return s, err
}

func (s *settings) isWebSocket() bool { return strings.HasPrefix(s.URL.Scheme, "ws") }

func validateSource(spec *driver.Spec) error {
	s, err := readSettings(spec)
	if err != nil {
		return err
	}
	levels := strings.Split(s.topic, "/")
	for i, level := range levels {
		if strings.ContainsAny(level, "+#") && level != "+" && (level != "#" || i < len(levels)-1) {
			return driver.InvalidOption("topic", "has a misplaced wildcard").
				WithHint("+ stands for one whole level, as in plant/+/temp, and # for all the last levels, as in plant/#.")
		}
	}
	_, err = message.NewDecoder(spec)
	return err
}

func validateSink(spec *driver.Spec) error {
	s, err := readSettings(spec)
	if err != nil {
		return err
	}
	if strings.ContainsAny(s.topic, "+#") {
		return driver.InvalidOption("topic", "cannot have the wildcards + and # in a sink")
	}
	return mailbox.ValidateSink(spec, s.topic)
}

package kafka

import (
	"crypto/tls"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

const defaultPort = "9092"

// topicName is what Kafka allows.
var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// settings are the options that sources and sinks share.
type settings struct {
	brokers, topics []string
	tls             *tls.Config    // nil for none
	mechanism       sasl.Mechanism // nil for none
}

func validateSource(spec *driver.Spec) error {
	if _, err := readSettings(spec.Options); err != nil {
		return err
	}
	if _, err := spec.Start(); err != nil {
		return err
	}
	if spec.Options.Has("group") && spec.Options.Text("group") == "" {
		return driver.InvalidOption("group", "cannot be empty")
	}
	_, err := message.NewDecoder(spec)
	return err
}

func validateSink(spec *driver.Spec) error {
	s, err := readSettings(spec.Options)
	if err != nil {
		return err
	}
	if len(s.topics) > 1 {
		return driver.InvalidOption("topic", "must name one topic in a sink")
	}
	_, err = message.NewEncoder(spec, s.topics[0])
	return err
}

func readSettings(options driver.Options) (s settings, err error) {
	for broker := range strings.SplitSeq(options.Text("brokers"), ",") {
		address, ok := brokerAddress(strings.TrimSpace(broker))
		if !ok {
			return s, driver.InvalidOption("brokers", "must be a list such as 'k1:9092, k2:9092'").
				WithHint("Leave out any scheme. Ask for TLS with tls = true, and give a user with the options sasl, user and password.")
		}
		s.brokers = append(s.brokers, address)
	}
	for topic := range strings.SplitSeq(options.Text("topic"), ",") {
		if topic = strings.TrimSpace(topic); !topicName.MatchString(topic) || topic == "." || topic == ".." {
			return s, driver.InvalidOption("topic", "must be the name of a topic").
				WithHint("A name has up to 249 ASCII letters, digits, dots, hyphens and underscores.")
		}
		if !slices.Contains(s.topics, topic) {
			s.topics = append(s.topics, topic)
		}
	}
	usesTLS := options.Bool("tls")
	if !options.Has("tls") {
		usesTLS = slices.ContainsFunc(driver.TLSOptions, func(o driver.Option) bool { return options.Has(o.Name) })
	}
	if s.tls, err = options.TLS(usesTLS); err == nil {
		s.mechanism, err = readMechanism(options)
	}
	return s, err
}

func brokerAddress(text string) (address string, ok bool) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port, err = net.SplitHostPort(text + ":" + defaultPort)
	}
	number, portErr := strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(host, port), err == nil && portErr == nil && number > 0 && host != "" && !strings.ContainsAny(host, "/@ ")
}

func readMechanism(options driver.Options) (sasl.Mechanism, error) {
	mechanism, user, password := options.Text("sasl"), options.Text("user"), options.Text("password")
	switch {
	case mechanism == "" && (options.Has("user") || options.Has("password")):
		return nil, driver.InvalidOption("sasl", "is needed with a user or a password").WithHint("Add sasl = 'plain', 'scram-sha-256' or 'scram-sha-512'.")
	case mechanism == "":
		return nil, nil
	case user == "" || password == "":
		return nil, driver.InvalidOption("sasl", "needs the options user and password")
	case mechanism == "plain":
		return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
	case mechanism == "scram-sha-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
	default:
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
	}
}

package nats

import (
	"cmp"
	"strings"
	"unicode"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
	"aurora-sql/internal/connector/message"
)

var schemes = []driver.Scheme{{Name: "nats", Port: 4222}, {Name: "tls", Port: 4222, TLS: true}}

// maxName bounds a subject or a stream's name. By default a server takes no line of the protocol over 4 kB.
const maxName = 1024

// settings are the options that sources and sinks share.
type settings struct {
	servers []server
	// name is that of the connection, and of a source's consumer.
	name            string
	subject, stream string
}

type server struct {
	*driver.Endpoint
	credentials natsgo.Option
}

func readSettings(spec *driver.Spec) (*settings, error) {
	options := spec.Options
	s := &settings{name: "aurora-" + spec.Identity, subject: cmp.Or(options.Text("subject"), anySubject), stream: options.Text("stream")}
	for url := range strings.SplitSeq(options.Text("url"), ",") {
		endpoint, err := options.Endpoint(url, schemes)
		if err != nil {
			return nil, err
		}
		if !endpoint.IsBare() {
			return nil, driver.InvalidOption("url", "cannot have a path or a query").WithHint("The subject has an option of its own.")
		}
		credentials, err := readCredentials(options, endpoint)
		if err != nil {
			return nil, err
		}
		s.servers = append(s.servers, server{endpoint, credentials})
	}
	switch {
	case options.Text("subject") == "" && s.stream == "":
		return nil, driver.InvalidOption("subject", `or "stream" must be given`)
	case !isSubject(s.subject):
		return nil, driver.InvalidOption("subject", "must be words without spaces, joined by dots, of %d bytes at most", maxName).
			WithHint("* stands for one word, as in plant.*.temp, and > for all the last words, as in plant.>.")
	case !isPlain(s.stream) || strings.ContainsAny(s.stream, `.*>/\`):
		return nil, driver.InvalidOption("stream", `must be a name without spaces or any of . * > / \`)
	}
	return s, nil
}

// isPlain reports whether some text can stand in a line of the protocol.
func isPlain(text string) bool {
	return len(text) <= maxName && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

func readCredentials(options driver.Options, endpoint *driver.Endpoint) (natsgo.Option, error) {
	user, password, err := options.Login(endpoint)
	hasLogin := user != "" || password != ""
	switch {
	case err != nil:
		return nil, err
	case options.Has("creds") && (hasLogin || options.Has("token")):
		return nil, driver.InvalidOption("creds", "cannot be used together with a user, a password or a token")
	case options.Has("creds"):
		text := []byte(options.Text("creds"))
		if _, err := nkeys.ParseDecoratedUserNKey(text); err != nil {
			return nil, driver.InvalidOption("creds", "has no user's seed").WithHint("Give the text of the file, not its name.")
		}
		return natsgo.UserCredentialBytes(text), nil
	case options.Has("token") && hasLogin:
		return nil, driver.InvalidOption("token", "cannot be used together with a user or a password")
	case password == "" && !options.Has("user"): // a lone word in the URL is a token, as for any client of NATS
		return natsgo.Token(cmp.Or(user, options.Text("token"))), nil
	}
	return natsgo.UserInfo(user, password), nil
}

func validateSource(spec *driver.Spec) error {
	if _, err := readSettings(spec); err != nil {
		return err
	}
	if _, err := spec.Start(); err != nil {
		return err
	}
	_, err := message.NewDecoder(spec)
	return err
}

func validateSink(spec *driver.Spec) error {
	s, err := readSettings(spec)
	if err != nil {
		return err
	}
	if hasWildcards(s.subject) {
		return driver.InvalidOption("subject", "cannot have the wildcards * and > in a sink")
	}
	return mailbox.ValidateSink(spec, s.subject)
}

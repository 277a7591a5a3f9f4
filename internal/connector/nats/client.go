package nats

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// client is one connection to a server. It never reconnects, since what was under way has to be worked out again.
type client struct {
	*settings
	*driver.Group
	endpoint *driver.Endpoint
	conn     *natsgo.Conn
	js       jetstream.JetStream
}

// withClient runs some work over a connection to the first server that answers.
func withClient(ctx context.Context, spec *driver.Spec, logger *slog.Logger, work func(*client) error) error {
	s, err := readSettings(spec)
	if err != nil {
		return err
	}
	var first error
	for _, server := range s.servers {
		c := &client{settings: s, Group: driver.NewGroup(ctx, logger), endpoint: server.Endpoint}
		defer c.Close()
		if err := c.connect(server.credentials); err != nil {
			first = cmp.Or(first, err)
			continue
		}
		defer c.conn.Close()
		return c.explain(c.Blame(work(c)))
	}
	return first
}

func (c *client) connect(credentials natsgo.Option) error {
	socket, err := dial(c.Context, c.endpoint)
	if err != nil {
		return err
	}
	c.conn, err = natsgo.Connect("nats://"+c.endpoint.Address, credentials, natsgo.Name(c.name),
		natsgo.SetCustomDialer(socket), natsgo.SkipHostLookup(), natsgo.IgnoreDiscoveredServers(), natsgo.NoReconnect(),
		natsgo.Timeout(driver.ConnectTimeout), natsgo.PingInterval(driver.ConnectTimeout),
		natsgo.DisconnectErrHandler(func(conn *natsgo.Conn, err error) {
			c.Fail(c.endpoint.Lost(cmp.Or(err, conn.LastError(), natsgo.ErrConnectionClosed)))
		}),
		// A request that lacks permission gets no answer, but for this.
		natsgo.ErrorHandler(func(_ *natsgo.Conn, _ *natsgo.Subscription, err error) {
			if !errors.Is(err, natsgo.ErrBadHeaderMsg) { // the message is still delivered
				c.Fail(err)
			}
		}))
	if errors.Is(err, natsgo.ErrAuthorization) {
		return sqlerr.New(sqlerr.InvalidAuthorization, "the server at %s refused the credentials: %w", c.endpoint.Address, err)
	} else if err != nil {
		return c.endpoint.Unreachable(err)
	}
	c.js, err = jetstream.New(c.conn, jetstream.WithDefaultTimeout(driver.ConnectTimeout), jetstream.WithPublishAsyncTimeout(driver.ConnectTimeout))
	return err
}

// explain gives the library's errors a SQLSTATE.
func (c *client) explain(err error) error {
	switch _, isOurs := errors.AsType[*sqlerr.Error](err); {
	case err == nil || isOurs || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, natsgo.ErrPermissionViolation):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "%w", err)
	case c.conn.IsClosed(): // a request may hear of that before the handler does
		return c.endpoint.Lost(cmp.Or(c.conn.LastError(), err))
	case errors.Is(err, natsgo.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "JetStream does not answer at %s: %w", c.endpoint.Address, err).
			WithHint("Start the server with --jetstream, and enable JetStream for the account.")
	}
	return sqlerr.New(sqlerr.ConnectionFailure, "a request to NATS at %s failed: %w", c.endpoint.Address, err)
}

// findStream gives the stream that the options name, or else the one that takes their subject.
func (c *client) findStream() (jetstream.Stream, error) {
	name := c.stream
	if name == "" {
		switch names, err := c.streamsWithSubject(); {
		case err != nil:
			return nil, err
		case len(names) == 0:
			return nil, sqlerr.New(sqlerr.UndefinedObject, "no stream in NATS has the subject %q", c.subject).
				WithHint("Create one, as with nats stream add.")
		case len(names) > 1:
			return nil, driver.InvalidOption("subject", "matches several streams: %s", strings.Join(names, ", ")).WithHint("Choose one with the option stream.")
		default:
			name = names[0]
		}
	}
	stream, err := c.js.Stream(c.Context, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "stream %q does not exist in NATS", name)
	}
	return stream, err
}

func (c *client) streamsWithSubject() ([]string, error) {
	var names []string
	list := c.js.StreamNames(c.Context, jetstream.WithStreamListSubject(c.subject))
	for name := range list.Name() {
		names = append(names, name)
	}
	return names, list.Err()
}

// checkSubject checks that a stream which the options name takes their subject.
func (c *client) checkSubject() error {
	if c.stream == "" || c.subject == anySubject {
		return nil
	}
	names, err := c.streamsWithSubject()
	if err == nil && !slices.Contains(names, c.stream) {
		return driver.InvalidOption("subject", "is not among the subjects of stream %q", c.stream)
	}
	return err
}

func probe(ctx context.Context, spec *driver.Spec, check func(*client, *jetstream.StreamConfig) error) (driver.Findings, error) {
	err := withClient(ctx, spec, nil, func(c *client) error {
		stream, err := c.findStream()
		if err != nil {
			return err
		}
		return check(c, &stream.CachedInfo().Config)
	})
	if err == nil {
		err = message.Probe(ctx, spec)
	}
	return driver.Findings{}, err
}

package kafka

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

const (
	clientID = "aurora-sql"
	// retryTime is how long the library may retry a request. It is short, since the server shows an outage and tries again.
	retryTime = 3 * time.Second
	// A broker that is busy with the last step is asked again at this interval, for up to settleTime. Like all limits on the
	// network, these run in real time.
	settleInterval, settleTime = 20 * time.Millisecond, 30 * time.Second
)

// client is a connection to a cluster.
type client struct {
	settings
	*kgo.Client
	admin *kadm.Client
}

// connect makes a client, which must be closed. It reaches the brokers only when it is first used.
func connect(ctx context.Context, spec *driver.Spec, more ...kgo.Opt) (*client, error) {
	s, err := readSettings(spec.Options)
	if err != nil {
		return nil, err
	}
	if s.tls != nil {
		more = append(more, kgo.DialTLSConfig(s.tls))
	}
	if s.mechanism != nil {
		more = append(more, kgo.SASL(s.mechanism))
	}
	c, err := kgo.NewClient(slices.Concat(more, []kgo.Opt{
		kgo.WithContext(ctx), kgo.SeedBrokers(s.brokers...), kgo.ClientID(clientID), kgo.DisableClientMetrics(),
		kgo.DialTimeout(driver.ConnectTimeout / 2), kgo.RetryTimeout(retryTime), kgo.MetadataMinAge(100 * time.Millisecond),
	})...)
	if err != nil {
		return nil, err
	}
	return &client{s, c, kadm.NewClient(c)}, nil
}

// explain gives an error of the library its SQLSTATE, and says what was being done.
func (c *client) explain(doing string, err error) error {
	if _, known := errors.AsType[*sqlerr.Error](err); known || err == nil {
		return err
	}
	if shards, ok := errors.AsType[*kadm.ShardErrors](err); ok {
		err = shards.Errs[0].Err
	}
	refusal, fromBroker := errors.AsType[*kerr.Error](err)
	_, closedAtOnce := errors.AsType[*kgo.ErrFirstReadEOF](err)
	switch {
	case errors.Is(err, kerr.SaslAuthenticationFailed) || errors.Is(err, kerr.UnsupportedSaslMechanism) || errors.Is(err, kerr.IllegalSaslState):
		return sqlerr.New(sqlerr.InvalidPassword, "could not log in to Kafka: %w", err).WithHint("Check the options sasl, user and password.")
	case fromBroker && strings.HasSuffix(refusal.Message, "_AUTHORIZATION_FAILED"):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "could not %s: %w", doing, err).WithHint("The manual's page on Kafka lists the ACLs that are needed.")
	case errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge):
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "could not %s: %w", doing, err).WithHint("Raise the topic's max.message.bytes.")
	case fromBroker:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "could not %s: %w", doing, err)
	}
	lost := sqlerr.New(sqlerr.UnableToConnect, "could not %s at %s: %w", doing, strings.Join(c.brokers, ", "), err)
	if closedAtOnce || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return lost.WithHint("The broker may need the option tls or sasl, or may have refused the password.")
	}
	return lost
}

// settle repeats a request for as long as the broker's answer says to.
func settle(ctx context.Context, request func() error) error {
	again := time.NewTicker(settleInterval)
	defer again.Stop()
	for deadline := time.Now().Add(settleTime); ; {
		err := request()
		if !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-again.C:
		case <-ctx.Done():
			return err
		}
	}
}

// every does some work at an interval, until that fails or the context ends.
func every(ctx context.Context, clk clock.Clock, interval time.Duration, work func() error) error {
	for {
		if err := clock.Sleep(ctx, clk, interval); err != nil {
			return err
		}
		if err := work(); err != nil {
			return err
		}
	}
}

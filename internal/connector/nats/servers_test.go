package nats_test

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/conformance/testbed"
)

var kills = flag.Int("kills", 3, "how many times the seeded runs kill the server")

func TestMain(m *testing.M) { testbed.Main(m) }

// startServer runs the real server, in this process.
func startServer(t testing.TB, options server.Options) *server.Server {
	t.Helper()
	options.Host, options.NoLog, options.NoSigs = "127.0.0.1", true, true
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	running, err := server.NewServer(&options)
	testbed.Check(t, err)
	running.Start()
	t.Cleanup(func() {
		running.Shutdown()
		running.WaitForShutdown()
	})
	if !running.ReadyForConnections(testbed.Patience) {
		t.Fatal("NATS did not start")
	}
	return running
}

// broker is a server with the stream S, which has the subjects s.a and s.b unless its configuration names others.
type broker struct {
	jetstream.Stream
	t       testing.TB
	js      jetstream.JetStream
	address string
}

func startBroker(t testing.TB, config jetstream.StreamConfig) *broker {
	t.Helper()
	b := connectTo(t, startServer(t, server.Options{JetStream: true, StoreDir: t.TempDir()}))
	b.create(config)
	return b
}

func connectTo(t testing.TB, running *server.Server, options ...natsgo.Option) *broker {
	t.Helper()
	conn, err := natsgo.Connect(running.ClientURL(), options...)
	testbed.Check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(testbed.Patience))
	testbed.Check(t, err)
	return &broker{t: t, js: js, address: running.Addr().String()}
}

func (b *broker) create(config jetstream.StreamConfig) {
	b.t.Helper()
	if config.Name = "S"; config.Subjects == nil {
		config.Subjects = []string{"s.a", "s.b"}
	}
	var err error
	b.Stream, err = b.js.CreateOrUpdateStream(context.Background(), config)
	testbed.Check(b.t, err)
}

// publish sends the rows from one number to another.
func (b *broker) publish(subject string, from, to int) {
	b.t.Helper()
	for n := from; n <= to; n++ {
		_, err := b.js.Publish(context.Background(), subject, fmt.Appendf(nil, `{"n":%d}`, n))
		testbed.Check(b.t, err)
	}
}

// count says how many messages a subject has.
func (b *broker) count(subject string) func() string {
	return func() string {
		info, err := b.Info(context.Background(), jetstream.WithSubjectFilter(subject))
		testbed.Check(b.t, err)
		return fmt.Sprint(info.State.Subjects[subject])
	}
}

// contents gives the messages of a subject, a line for each.
func (b *broker) contents(subject string) string {
	b.t.Helper()
	consumer, err := b.CreateConsumer(context.Background(), jetstream.ConsumerConfig{FilterSubject: subject, AckPolicy: jetstream.AckNonePolicy})
	testbed.Check(b.t, err)
	batch, err := consumer.Fetch(int(consumer.CachedInfo().NumPending))
	testbed.Check(b.t, err)
	var list []string
	for m := range batch.Messages() {
		list = append(list, string(m.Data()))
	}
	return strings.Join(list, "\n")
}

const (
	stream = "CREATE STREAM s (n int);"
	rows   = "TABLE history.s"
	count  = "SELECT count(*) FROM history.s"
	wayOn  = "ALTER SOURCE i SET (on_gap = 'skip')"
)

func source(address, options string) string {
	return "CREATE SOURCE i INTO s FROM nats WITH (url = 'nats://" + address + "', " + options + ")"
}

func sink(address, options string) string {
	return "CREATE SINK o FROM s INTO nats WITH (url = 'nats://" + address + "', " + options + ")"
}

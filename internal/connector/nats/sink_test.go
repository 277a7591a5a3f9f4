package nats_test

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/conformance/testbed"
)

func insert(from, to int) string {
	return fmt.Sprintf("INSERT INTO s SELECT generate_series(%d, %d);", from, to)
}

func expectContents(s *testbed.Server, b *broker, subject string, count int) {
	b.t.Helper()
	s.Eventually(fmt.Sprint(count), b.count(subject))
	if got := b.contents(subject); got != testbed.Numbered(`{"n":%d}`, count) {
		b.t.Fatalf("the stream has:\n%.1000s", got)
	}
}

func TestSinksThatShareAStreamEachKeepTheirOrder(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.Start(t)
	s.SQL(stream + sink(b.address, "subject = 's.a'") + ";" + strings.Replace(sink(b.address, "subject = 's.b', stream = 'S'"), "SINK o", "SINK p", 1))
	s.SQL(insert(1, 2000))
	expectContents(s, b, "s.a", 2000)
	expectContents(s, b, "s.b", 2000)
	s.Await("SELECT sum(rows), sum(failures) FROM aurora.connectors", "4000|0")
}

func TestNoMessageOvertakesOneThatTheStreamRefuses(t *testing.T) {
	config := jetstream.StreamConfig{MaxBytes: 20_000, Discard: jetstream.DiscardNew}
	b, s := startBroker(t, config), testbed.Start(t)
	s.SQL("CREATE STREAM s (n text); INSERT INTO s SELECT CASE i WHEN 20 THEN repeat('x', 19000) ELSE i::text END FROM generate_series(1, 40) i")
	s.SQL(sink(b.address, "subject = 's.a', format = 'text'"))
	s.AwaitState("o", "failed", "maximum bytes exceeded")
	s.Eventually("19", b.count("s.a"))
	config.MaxBytes = -1
	b.create(config)
	s.Eventually("40", b.count("s.a"))
	if got := b.contents("s.a"); got != strings.Replace(testbed.Numbered("%d", 40), "20", strings.Repeat("x", 19000), 1) {
		t.Errorf("the stream has:\n%.1000s", got)
	}
}

func TestAMessageOverALimitStopsTheSink(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.Start(t)
	s.SQL("CREATE STREAM s (n text); INSERT INTO s VALUES ('a'), (repeat('b', 2000000)), ('c');" + sink(b.address, "subject = 's.a'"))
	s.AwaitState("o", "failed", "max_payload leaves room for")
	s.Eventually("1", b.count("s.a"))
}

func TestASinkIsExactAcrossKillsAndCuts(t *testing.T) {
	// The shortest window that NATS allows is over before the sink tries again, so that IDs alone would not do.
	for name, config := range map[string]jetstream.StreamConfig{"beyond the duplicate window": {Duplicates: 100 * time.Millisecond}, "on a shared subject": {}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, s := startBroker(t, config), testbed.StartProcess(t)
			proxy, sent, foreign := testbed.NewProxy(t, b.address), 0, 0
			s.SQL(stream + sink(proxy.Address, "subject = 's.a'"))
			s.Turmoil(proxy, 2, *kills, 30_000, func() {
				s.SQL(insert(sent+1, sent+200))
				if sent += 200; config.Duplicates == 0 {
					for range 20 {
						b.publish("s.a", 0, 0)
						foreign++
					}
				}
			})
			s.Await("SELECT lag FROM aurora.connectors", "0")
			s.Eventually(fmt.Sprint(sent+foreign), b.count("s.a"))
			s.Eventually(testbed.Numbered(`{"n":%d}`, sent), func() string {
				return strings.TrimSpace(strings.ReplaceAll(b.contents("s.a")+"\n", `{"n":0}`+"\n", ""))
			})
		})
	}
}

func TestAReplicatedStreamInAndOut(t *testing.T) {
	t.Parallel()
	var routes []*url.URL
	for range 3 {
		routes = append(routes, &url.URL{Scheme: "nats", Host: testbed.FreeAddress(t)})
	}
	var servers []*server.Server
	for i, route := range routes {
		address, err := net.ResolveTCPAddr("tcp", route.Host)
		testbed.Check(t, err)
		servers = append(servers, startServer(t, server.Options{ServerName: fmt.Sprint("n", i), JetStream: true, StoreDir: t.TempDir(),
			Cluster: server.ClusterOpts{Name: "c", Host: "127.0.0.1", Port: address.Port}, Routes: routes}))
	}
	b, s := connectTo(t, servers[0], natsgo.NoReconnect()), testbed.Start(t)
	s.Eventually("<nil>", func() string { // until the cluster has a leader, it does not answer
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		var err error
		b.Stream, err = b.js.CreateStream(ctx, jetstream.StreamConfig{Name: "S", Subjects: []string{"s.a"}, Replicas: 3})
		return fmt.Sprint(err)
	})
	urls := testbed.FreeAddress(t) + ", nats://" + b.address
	s.SQL(stream + "CREATE STREAM back (n int)")
	s.SQL(sink(urls, "subject = 's.a'") + ";" + strings.Replace(source(urls, "subject = 's.a'"), "INTO s", "INTO back", 1))
	s.SQL(insert(1, 3000))
	s.Await("TABLE history.back", testbed.Numbered("%d", 3000))

	s.SQL("DROP STREAM s CASCADE")
	b.create(jetstream.StreamConfig{Replicas: 3}) // with a second subject, on which another sink cuts in
	s.SQL(stream + sink(urls, "subject = 's.a'") + ";" + strings.Replace(sink(urls, "subject = 's.b'"), "SINK o", "SINK p", 1))
	s.SQL(insert(3001, 3100))
	s.Await("SELECT count(*), max(n) FROM history.back", "3100|3100")
	s.Eventually("100", b.count("s.b"))
}

func TestARestoredSinkStopsAtMessagesFromAfterTheBackup(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.StartRestorable(t)
	s.SQL(stream + sink(b.address, "subject = 's.a'") + ";" + insert(1, 1))
	restore := s.BackUp()
	s.SQL(insert(2, 2))
	expectContents(s.Server, b, "s.a", 2)
	restore()
	s.SQL(insert(2, 2))
	s.SQL("ALTER SINK o RESUME")
	s.AwaitState("o", "failed", "which this server has never had")
	expectContents(s.Server, b, "s.a", 2)
}

package nats_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/conformance/testbed"
)

func TestASourceHasEachMessageOfItsSubject(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.Start(t)
	b.publish("s.a", 1, 1)
	b.publish("s.b", 2, 2)
	s.SQL("CREATE STREAM s (subject text, sequence bigint, body text, h jsonb);" + source(b.address, "subject = '*.a', format = 'text'") +
		" AS SELECT topic, offset, value, headers WHERE timestamp > '2000-01-01'")
	// The server's own notices look much like this.
	_, err := b.js.PublishMsg(t.Context(), &natsgo.Msg{Subject: "s.a", Header: natsgo.Header{"Status": {"100"}}})
	testbed.Check(t, err)
	s.Await(rows, `s.a|1|{"n":1}|{}`+"\n"+`s.a|3||{"Status": "100"}`)
	s.Await("SELECT lag FROM aurora.connectors", "0")
	s.SQL("DROP SOURCE i")
	if info, err := b.Info(t.Context()); err != nil || info.State.Consumers > 0 {
		t.Errorf("the consumer remains: %v", err)
	}
}

func TestASourceBeginsWhereItIsTold(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.Start(t)
	b.publish("s.a", 1, 3)
	testbed.Check(t, b.DeleteMsg(t.Context(), 2)) // a hole that is older than the sources
	third, err := b.GetMsg(t.Context(), 3)
	testbed.Check(t, err)
	starts := []string{"earliest", "latest", third.Time.Format(time.RFC3339Nano)[:26] + "Z", "2100-01-01"}
	for i, start := range starts {
		s.SQL(fmt.Sprintf("CREATE STREAM s%d (n int); CREATE SOURCE i%[1]d INTO s%[1]d FROM nats WITH (url = 'nats://%s', stream = 'S', start = '%s')", i, b.address, start))
	}
	s.Stop()
	b.publish("s.b", 4, 4)
	s.Resume()
	for i, want := range []string{"1\n3\n4", "4", "3\n4", ""} {
		s.Await(fmt.Sprint("TABLE history.s", i), want)
	}
	s.Await("SELECT sum(failures), sum(lag) FROM aurora.connectors", "0|0")
}

func TestABacklogOfManyPullsIsReadAndNoneOfItIsLate(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.Start(t)
	for n := range 10_000 {
		pad := ""
		if n < 12 { // more than one pull's bytes
			pad = strings.Repeat("x", 1_000_000)
		}
		_, err := b.js.PublishAsync("s.a", fmt.Appendf(nil, `{"n":%d,"pad":%q}`, n, pad), jetstream.WithStallWait(testbed.Patience))
		testbed.Check(t, err)
	}
	<-b.js.PublishAsyncComplete()
	s.SQL("CREATE STREAM s (n bigint) WITH (event_time = n, slack = 0); CREATE STREAM w AS SELECT count(*) FROM s WINDOW TUMBLE (SIZE 5000)")
	s.SQL(source(b.address, "subject = 's.a'"))
	s.Await(count, "10000")
	s.SQL("ADVANCE STREAM s TO 10000")
	s.Await("SELECT count FROM history.w", "5000\n5000")
	s.Expect("SELECT failures FROM aurora.connectors", "0")
}

func TestAGapStopsASourceUntilItIsAccepted(t *testing.T) {
	ctx := context.Background()
	for _, c := range []struct {
		name, reads string
		config      jetstream.StreamConfig
		lose        func(*broker) error // after the source has read 1, and 2 and 3 have been published
		cause       string
		before      string // the rows while it is stopped, if not just 1
		after       string
	}{
		{name: "a limit", reads: "stream = 'S'", config: jetstream.StreamConfig{MaxMsgs: 1}, cause: "messages 3 to 3 were removed", after: "1\n3"},
		{name: "a limit, with a filter", reads: "subject = 's.a'", config: jetstream.StreamConfig{MaxMsgs: 1}, cause: `may have had the subject "s.a"`, after: "1\n3"},
		{name: "a limit by subject", reads: "subject = 's.a'", config: jetstream.StreamConfig{MaxMsgsPerSubject: 1}, cause: "messages 3 to 3", after: "1\n3"},
		{name: "a purge", reads: "subject = 's.*'", lose: func(b *broker) error { return b.Purge(ctx) }, cause: "messages 3 to 4", after: "1"},
		{name: "a purge of the subject", reads: "subject = 's.a'", lose: func(b *broker) error { return b.Purge(ctx, jetstream.WithPurgeSubject("s.a")) },
			cause: "messages 3 to 4", after: "1"},
		{name: "a deletion", reads: "stream = 'S'", lose: func(b *broker) error { return b.DeleteMsg(ctx, 4) }, cause: "messages 4 to 4", before: "\n2", after: "1\n2"},
		{name: "a new stream", reads: "subject = 's.a'", cause: "created again", after: "1\n4\n5\n6\n7\n8", lose: func(b *broker) error {
			err := b.js.DeleteStream(ctx, "S")
			b.create(jetstream.StreamConfig{})
			b.publish("s.a", 4, 8)
			return err
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			b, s := startBroker(t, c.config), testbed.Start(t)
			b.publish("s.b", 0, 0)
			s.SQL(stream + source(b.address, c.reads+", start = 'latest'"))
			b.publish("s.a", 1, 1)
			s.Await(rows, "1")
			s.Stop()
			if b.publish("s.a", 2, 3); c.lose != nil {
				testbed.Check(t, c.lose(b))
			}
			s.Resume()
			s.AwaitState("i", "failed", c.cause)
			s.Restart()
			s.AwaitState("i", "failed", wayOn)
			s.Expect(rows, "1"+c.before)
			s.SQL(wayOn)
			s.Await(rows, c.after)
			b.publish("s.a", 9, 9)
			s.Await(rows, c.after+"\n9")
			s.AwaitState("i", "running", c.cause)
		})
	}
}

func TestTheExpiryOfOtherSubjectsIsNoGap(t *testing.T) {
	b, s := startBroker(t, jetstream.StreamConfig{MaxMsgs: 20, MaxMsgsPerSubject: 10, Subjects: []string{"s.*"}}), testbed.Start(t)
	s.SQL(stream + source(b.address, "subject = 's.a'"))
	for ours := 1; ours <= 2; ours++ {
		for n := range 100 { // while the source is waiting, the whole stream is replaced several times
			b.publish(fmt.Sprint("s.other", n), 0, 0)
		}
		b.publish("s.a", ours, ours)
		s.Await(rows, testbed.Numbered("%d", ours))
	}
	s.Stop()
	b.publish("s.b", 1, 100) // while it is away, another subject leaves holes
	b.publish("s.a", 3, 3)
	s.Resume()
	s.Await(rows, "1\n2\n3")
	s.Expect("SELECT failures, last_error FROM aurora.connectors", "0|NULL")
}

func TestAStreamThatHasGoneBackIsAGap(t *testing.T) {
	live, backup := t.TempDir(), t.TempDir()
	running, s := startServer(t, server.Options{JetStream: true, StoreDir: live}), testbed.Start(t)
	port := running.Addr().(*net.TCPAddr).Port
	restart := func(dir string, meanwhile func()) *broker {
		running.Shutdown()
		running.WaitForShutdown()
		meanwhile()
		running = startServer(t, server.Options{JetStream: true, StoreDir: dir, Port: port})
		return connectTo(t, running)
	}
	b := connectTo(t, running)
	b.create(jetstream.StreamConfig{})
	s.SQL(stream + source(b.address, "subject = 's.a'"))
	b.publish("s.a", 1, 1)
	restart(live, func() { testbed.Check(t, os.CopyFS(backup, os.DirFS(live))) }).publish("s.a", 2, 2)
	s.Await(rows, "1\n2") // an ordinary restart is no gap
	restart(backup, s.Stop).publish("s.a", 3, 4)
	s.Resume()
	s.AwaitState("i", "failed", "has lost its newest messages")
	s.SQL(wayOn)
	s.Await(rows, "1\n2\n3\n4")
}

func TestASourceIsExactAcrossKillsAndCuts(t *testing.T) {
	t.Parallel()
	b, s := startBroker(t, jetstream.StreamConfig{}), testbed.StartProcess(t)
	proxy, sent := testbed.NewProxy(t, b.address), 0
	s.SQL(stream + source(proxy.Address, "subject = 's.a'"))
	s.Turmoil(proxy, 1, *kills, 15_000, func() {
		b.publish("s.a", sent+1, sent+200)
		b.publish("s.b", 0, 10)
		sent += 200
	})
	s.Await(rows, testbed.Numbered("%d", sent))
}

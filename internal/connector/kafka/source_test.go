package kafka_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"aurora-sql/conformance/testbed"
)

const watermark = "SELECT watermark FROM aurora.streams WHERE name = 's'"

func TestEveryCodecIsRead(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(1, "in"))
	for i, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		c.produce(c.client(kgo.ProducerBatchCompression(codec)), "in", 0, slices.Repeat([]int{i}, 100)...)
	}
	s := testbed.Start(t)
	s.SQL(numbers + "CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + ")")
	s.Await("SELECT count(*), count(DISTINCT n) FROM history.s", "500|5")
}

func TestABatchThatExpandsTooFarStopsTheSource(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(1, "in"), kfake.BrokerConfigs(map[string]string{"message.max.bytes": "100000000"}))
	client := c.client(kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(50<<20))
	for _, size := range []int{20 << 20, 20 << 20, 20 << 20, 40 << 20, 45 << 20, 1 << 20} {
		testbed.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "in", Value: make([]byte, size)}).FirstErr())
	}
	s := testbed.Start(t)
	s.SQL("CREATE STREAM s (n int); CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + ", format = 'bytes', max_message_size = '21MB') AS SELECT length(value)")
	s.AwaitState("i", "failed", "the batch at offset 3")
	s.SQL("ALTER SOURCE i SET (max_message_size = '40MB', on_gap = 'skip')")
	s.Await("SELECT count(*), sum(n) >> 20 FROM history.s", "5|101")
}

func TestASelectSeesARecordsMetadata(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(2, "a", "b"))
	record := &kgo.Record{Topic: "b", Partition: 1, Key: []byte("k"), Value: []byte("{}"), Timestamp: time.Unix(60, 0), Headers: []kgo.RecordHeader{{Key: "h", Value: []byte("1")}}}
	testbed.Check(t, c.client().ProduceSync(t.Context(), record).FirstErr())
	s := testbed.Start(t)
	s.SQL(`CREATE STREAM s (topic text, p int, o bigint, k text, ts timestamptz, h jsonb);
		CREATE SOURCE i INTO s FROM kafka WITH (` + c.with("a, b") + ") AS SELECT topic, partition, offset, key, timestamp, headers")
	s.Await("TABLE history.s", `b|1|0|k|1970-01-01 00:01:00+00|{"h": "1"}`)
}

func TestOnlyCommittedRecordsAreRead(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(2, "in"))
	checkTransactions(t, c)
}

// checkTransactions needs an empty topic, in, with two partitions.
func checkTransactions(t *testing.T, c *cluster) {
	s, client := testbed.Start(t), c.client(kgo.TransactionalID("test"))
	transact := func(n int, end kgo.TransactionEndTry) {
		testbed.Check(t, client.BeginTransaction())
		c.produce(client, "in", 0, n)
		testbed.Check(t, client.EndTransaction(t.Context(), end))
	}
	transact(1, kgo.TryCommit)
	transact(2, kgo.TryAbort)
	testbed.Check(t, client.BeginTransaction())
	c.produce(client, "in", 0, 3)
	c.produce(c.client(), "in", 1, 50)
	s.SQL(numbers + "CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + ", idle_after = '0')")
	s.Await(stored, "1 50")
	s.Expect(watermark, "1") // the open transaction holds it back
	testbed.Check(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	transact(4, kgo.TryAbort)
	s.Await(watermark, "50")
	s.Await("SELECT lag FROM aurora.connectors", "0")
	s.Await(stored, "1 3 50")
}

func TestWhereANewSourceStarts(t *testing.T) {
	for start, want := range map[string]string{"earliest": "1 2 3 4", "latest": "3 4", "1970-01-01 00:01:30+00": "2 3 4"} {
		t.Run(start, func(t *testing.T) {
			c, _ := startFake(t, kfake.SeedTopics(1, "in"))
			s, client := testbed.Start(t), c.client()
			for n := range int64(2) {
				record := &kgo.Record{Topic: "in", Value: fmt.Appendf(nil, `{"n": %d}`, n+1), Timestamp: time.Unix(60*(n+1), 0)}
				testbed.Check(t, client.ProduceSync(t.Context(), record).FirstErr())
			}
			s.SQL(numbers + "CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + ", start = '" + start + "')")
			s.Stop()
			c.produce(client, "in", 0, 3)
			_, err := c.admin().CreatePartitions(t.Context(), 1, "in")
			testbed.Check(t, err)
			c.produce(c.client(), "in", 1, 4)
			s.Resume()
			s.Await(stored, want)
		})
	}
}

func TestPartitionsAreFollowedAsTheyComeAndMove(t *testing.T) {
	fake := newFake(t, kfake.NumBrokers(3), kfake.SeedTopics(3, "in"))
	c, s := &cluster{t: t, address: fake.ListenAddrs()[0]}, testbed.Start(t)
	s.SQL(numbers + "CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + ")")
	c.produce(c.client(), "in", 2, 1)
	s.Await(watermark, "1") // the empty partitions hold nothing up
	fake.ShufflePartitionLeaders()
	_, err := c.admin().CreatePartitions(t.Context(), 1, "in")
	testbed.Check(t, err)
	c.produce(c.client(), "in", 2, 2)
	c.produce(c.client(), "in", 3, 3)
	s.Await(stored, "1 2 3")
}

func TestABacklogMakesNoRowLate(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(3, "in"))
	client, times := c.client(kgo.ProducerBatchCompression(kgo.NoCompression())), make([]int, 150_000)
	for partition := range int32(3) {
		for i := range times {
			times[i] = i / int(partition+1)
		}
		c.produce(client, "in", partition, times...)
	}
	s := testbed.Start(t)
	s.SQL(numbers + `CREATE STREAM d AS SELECT count(*) FROM s WINDOW TUMBLE (SIZE 1000);
		CREATE SOURCE i INTO s FROM kafka WITH (` + c.with("in") + ", idle_after = '0')")
	s.Await(watermark, "149999")
	s.Await("SELECT sum(count), (SELECT count(*) FROM aurora.rejects) FROM history.d", "449000|0")
}

func TestOffsetsAreCopiedToAGroup(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(1, "in"))
	s, admin := testbed.Start(t), c.admin()
	c.produce(c.client(), "in", 0, 1, 2, 3)
	s.SQL(numbers + "CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + ")")
	s.Eventually("3", func() string {
		offsets, _ := admin.FetchOffsets(t.Context(), "aurora-sql.i")
		return fmt.Sprint(offsets["in"][0].At)
	})
}

func TestAGapStopsTheSource(t *testing.T) {
	for cause, lose := range map[string]func(*cluster, *kfake.Cluster) error{
		"offsets 1 to 1 of partition 0 of topic \"in\" were deleted": func(c *cluster, fake *kfake.Cluster) error {
			c.produce(c.client(), "in", 0, 2)
			return fake.DeleteRecords("in", 0, 2)
		},
		"offsets 0 to 0 of partition 1": func(c *cluster, fake *kfake.Cluster) error {
			_, err := c.admin().CreatePartitions(c.t.Context(), 1, "in")
			c.produce(c.client(), "in", 1, 2)
			return cmp.Or(err, fake.DeleteRecords("in", 1, 1))
		},
		"has been deleted and created again": func(c *cluster, fake *kfake.Cluster) error {
			err := fake.DeleteTopic("in")
			c.createTopic("in", 1)
			return err
		},
	} {
		t.Run("", func(t *testing.T) {
			c, fake := startFake(t, kfake.SeedTopics(1, "in"))
			s := testbed.Start(t)
			c.produce(c.client(), "in", 0, 1)
			s.SQL(numbers + "CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + ")")
			s.SQL("ALTER SOURCE i PAUSE")
			testbed.Check(t, lose(c, fake))
			c.produce(c.client(), "in", 0, 3)
			s.SQL("ALTER SOURCE i RESUME")
			s.AwaitState("i", "failed", cause)
			s.Expect(stored, "1")
			s.SQL("ALTER SOURCE i SET (on_gap = 'skip')")
			s.Await(stored, "1 3")
		})
	}
}

func TestAnOutageIsShownAndLosesNothing(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(1, "in", "out"))
	s := testbed.Start(t)
	s.SQL(numbers + "CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("in") + "); CREATE SINK o FROM s INTO kafka WITH (" + c.with("out") + ")")
	c.proxy.SetDown(true)
	s.SQL("INSERT INTO s VALUES (1)")
	s.AwaitState("i", "failed", c.address)
	s.AwaitState("o", "failed", c.address)
	c.proxy.SetDown(false)
	c.produce(c.client(), "in", 0, 2)
	s.Await("SELECT string_agg(state || ' ' || rows, ', ' ORDER BY name) FROM aurora.connectors", "running 1, running 2")
	if records := c.consumeThrough("out", `{"n":2}`); len(records) != 2 {
		t.Fatalf("got %d records, want 2", len(records))
	}
}

func TestTLSAndSASL(t *testing.T) {
	config, certificate := testbed.SelfSigned(t)
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			c, _ := startFake(t, kfake.SeedTopics(1, "t"), kfake.TLS(config), kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "ann", "sesame"))
			s, login := testbed.Start(t), c.with("t")+", sasl = '"+mechanism+"', user = 'ann', password = "
			with := login + "'sesame', tls_ca = '" + certificate + "'"
			s.SQL(numbers + "CREATE STREAM first (n int); INSERT INTO first VALUES (7)")
			s.Refuse("CREATE SOURCE i INTO s FROM kafka WITH ("+login+"'sesame', tls = true)", "08001", "certificate")
			s.Refuse("CREATE SOURCE i INTO s FROM kafka WITH ("+strings.Replace(with, "sesame", "wrong", 1)+")", "08001", "password") // this broker just hangs up
			s.SQL("CREATE SINK o FROM first INTO kafka WITH (" + with + "); CREATE SOURCE i INTO s FROM kafka WITH (" + with + ")")
			s.Await(stored, "7")
		})
	}
}

func TestWhatCreateRefuses(t *testing.T) {
	c, _ := startFake(t, kfake.SeedTopics(1, "t"))
	s := testbed.Start(t)
	s.SQL(numbers)
	for _, refused := range []struct{ with, code, text string }{
		{"brokers = 'kafka://k1:9092', topic = 't'", "22023", "Leave out any scheme"},
		{c.with("a b"), "22023", "must be the name of a topic"},
		{c.with("t") + ", user = 'ann'", "22023", `"sasl" is needed`},
		{c.with("t") + ", sasl = 'plain'", "22023", "needs the options user and password"},
		{c.with("t") + ", tls = false, tls_ca = 'x'", "22023", "without TLS"},
		{c.with("missing"), "42704", `topic "missing" does not exist`},
		{"brokers = '" + testbed.FreeAddress(t) + "', topic = 't'", "08001", "connection refused"},
	} {
		s.Refuse("CREATE SOURCE i INTO s FROM kafka WITH ("+refused.with+")", refused.code, refused.text)
	}
	s.Refuse("CREATE SINK o FROM s INTO kafka WITH ("+c.with("a, b")+")", "22023", "one topic")
}

package kafka_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"aurora-sql/conformance/testbed"
)

var (
	kills = flag.Int("kills", 4, "how many times a seeded run kills the server")
	seed  = flag.Uint64("seed", 1, "the seed of those runs")
)

func TestKafkaToKafkaIsExactAcrossKillsAndCuts(t *testing.T) {
	t.Parallel()
	c, _ := startFake(t)
	checkTurmoil(t, c, func() {})
}

func TestWithApacheKafka(t *testing.T) {
	t.Parallel()
	broker, proxy := testbed.StartKafkaBehindProxy(t, "offsets.topic.num.partitions=1", "transaction.state.log.num.partitions=1")
	c := &cluster{t: t, address: proxy.Address, proxy: proxy}
	c.createTopic("in", 2)
	checkTransactions(t, c)
	checkTurmoil(t, c, func() {
		broker.Stop()
		broker.Resume()
	})
}

// checkTurmoil passes numbers from one topic to another, while the server is killed and its connections are cut.
func checkTurmoil(t *testing.T, c *cluster, restartBroker func()) {
	const partitions, batch = 3, 300
	c.createTopic("from", partitions)
	c.createTopic("to", 1)
	s, random, sent := testbed.StartProcess(t), rand.New(rand.NewPCG(*seed, 0)), 0
	client := c.client(kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }), kgo.MetadataMinAge(10*time.Millisecond))
	send := func() {
		var numbers []int
		for range batch {
			sent, numbers = sent+1, append(numbers, sent+1)
		}
		c.produce(client, "from", random.Int32N(partitions), numbers...)
	}
	s.SQL("CREATE STREAM s (n int); CREATE SOURCE i INTO s FROM kafka WITH (" + c.with("from") + "); CREATE SINK o FROM s INTO kafka WITH (" + c.with("to") + ")")
	for round := range *kills {
		// A cut at a random byte lets the kill that follows it land at any step of a fetch or of a transaction.
		for range 1 + random.IntN(3) {
			send()
			cut := c.proxy.CutAfter(random.IntN(20 * batch))
			for isCut := false; !isCut; {
				select {
				case <-cut:
					isCut = true
				case <-time.After(100 * time.Millisecond):
					send()
				}
			}
		}
		if s.Restart(); round%10 == 1 {
			restartBroker()
		}
		if random.IntN(2) == 0 {
			s.Await("SELECT lag FROM aurora.connectors WHERE name = 'o'", "0")
		}
	}
	s.Await("SELECT count(*), count(DISTINCT n) FROM history.s", fmt.Sprintf("%d|%d", sent, sent))
	s.SQL("INSERT INTO s VALUES (0)")
	var got []string
	for _, record := range c.consumeThrough("to", `{"n":0}`) {
		got = append(got, string(record.Value))
	}
	s.Expect(`SELECT '{"n":' || n || '}' FROM history.s`, strings.Join(got, "\n"))
}

func TestLoggingInToApacheKafka(t *testing.T) {
	t.Parallel()
	broker := testbed.StartKafka(t, "listener.security.protocol.map=PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT", "inter.broker.listener.name=PLAINTEXT",
		"sasl.enabled.mechanisms=PLAIN", "sasl.mechanism.inter.broker.protocol=PLAIN", "offsets.topic.num.partitions=1", "transaction.state.log.num.partitions=1",
		`listener.name.plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="ann" password="sesame" user_ann="sesame";`)
	c, s := &cluster{t: t, address: broker.Address}, testbed.Start(t)
	c.opts = []kgo.Opt{kgo.SASL(plain.Auth{User: "ann", Pass: "sesame"}.AsMechanism())}
	c.createTopic("t", 1)
	login := c.with("t") + ", sasl = 'plain', user = 'ann', password = "
	s.SQL(numbers + "CREATE STREAM first (n int); INSERT INTO first VALUES (7)")
	s.Refuse("CREATE SOURCE i INTO s FROM kafka WITH ("+login+"'wrong')", "28P01", "password")
	s.SQL("CREATE SINK o FROM first INTO kafka WITH (" + login + "'sesame'); CREATE SOURCE i INTO s FROM kafka WITH (" + login + "'sesame')")
	s.Await(stored, "7")
}

package kafka_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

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

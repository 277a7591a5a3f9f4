package kafka_test

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"aurora-sql/conformance/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// cluster is Kafka, real or not, as a test's own clients see it.
type cluster struct {
	t       *testing.T
	address string
	proxy   *testbed.Proxy // which all connections go through; nil if there are several brokers
	opts    []kgo.Opt
}

// behindProxy is a listener that gives a proxy's address as its own.
type behindProxy struct {
	net.Listener
	address net.Addr
}

func (l behindProxy) Addr() net.Addr { return l.address }

// startFake starts one broker in this process.
func startFake(t *testing.T, opts ...kfake.Opt) (*cluster, *kfake.Cluster) {
	c := &cluster{t: t, proxy: testbed.NewProxy(t, "")}
	c.address = c.proxy.Address
	fake := newFake(t, append(opts, kfake.NumBrokers(1), kfake.ListenFn(func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		testbed.Check(t, err)
		c.proxy.SetTarget(listener.Addr().String())
		advertised, err := net.ResolveTCPAddr("tcp", c.address)
		return behindProxy{listener, advertised}, err
	}))...)
	return c, fake
}

func newFake(t *testing.T, opts ...kfake.Opt) *kfake.Cluster {
	fake, err := kfake.NewCluster(append([]kfake.Opt{kfake.DefaultNumPartitions(3)}, opts...)...)
	testbed.Check(t, err)
	t.Cleanup(fake.Close)
	return fake
}

// with gives the options that name the cluster and a topic.
func (c *cluster) with(topic string) string {
	return fmt.Sprintf("brokers = '%s', topic = '%s'", c.address, topic)
}

func (c *cluster) client(opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(append(opts, c.opts...), kgo.SeedBrokers(c.address), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	testbed.Check(c.t, err)
	c.t.Cleanup(client.Close)
	return client
}

func (c *cluster) admin() *kadm.Client { return kadm.NewClient(c.client()) }

func (c *cluster) createTopic(topic string, partitions int32) {
	_, err := c.admin().CreateTopic(c.t.Context(), partitions, 1, nil, topic)
	testbed.Check(c.t, err)
}

// produce writes a message with one field, n, for each of some numbers.
func (c *cluster) produce(client *kgo.Client, topic string, partition int32, numbers ...int) {
	c.t.Helper()
	var records []*kgo.Record
	for _, n := range numbers {
		records = append(records, &kgo.Record{Topic: topic, Partition: partition, Value: fmt.Appendf(nil, `{"n": %d}`, n)})
	}
	testbed.Check(c.t, client.ProduceSync(c.t.Context(), records...).FirstErr())
}

// consumeThrough reads a topic's committed records, up to one with some value.
func (c *cluster) consumeThrough(topic, last string) (records []*kgo.Record) {
	client := c.client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(50*time.Millisecond))
	ctx, cancel := context.WithTimeout(c.t.Context(), testbed.Patience)
	defer cancel()
	for len(records) == 0 || string(records[len(records)-1].Value) != last {
		records = append(records, client.PollFetches(ctx).Records()...)
		testbed.Check(c.t, ctx.Err())
	}
	return records
}

const (
	numbers = "CREATE STREAM s (n bigint) WITH (event_time = n, slack = 0);"
	stored  = "SELECT string_agg(n::text, ' ' ORDER BY n) FROM history.s"
)

package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

// surveyInterval is how often a connector asks about its topics, to find new partitions and to notice an outage.
const surveyInterval = 2 * time.Second

// brokerDefault leaves the number of a new topic's partitions and replicas to the broker.
const brokerDefault = -1

type partitionID struct {
	topic  string
	number int32
}

func (id partitionID) String() string {
	return fmt.Sprintf("partition %d of topic %q", id.number, id.topic)
}

// placement says where a partition is.
type placement struct {
	topicID       kadm.TopicID // zero before Kafka 2.8
	leader, epoch int32
	address       string // of the leader; empty if there is none
}

// layout is the partitions of some topics.
type layout map[partitionID]placement

// survey asks for the layout of the connector's topics, and lists those that do not exist.
func (c *client) survey(ctx context.Context) (_ layout, missing []string, err error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range c.topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(ctx, c)
	if err != nil {
		return nil, nil, c.explain("connect to Kafka", err)
	}
	found, addresses := layout{}, map[int32]string{}
	for _, broker := range response.Brokers {
		addresses[broker.NodeID] = net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
	}
	for _, topic := range response.Topics {
		switch err := kerr.ErrorForCode(topic.ErrorCode); {
		case topic.Topic == nil:
		case errors.Is(err, kerr.UnknownTopicOrPartition):
			missing = append(missing, *topic.Topic)
		case err != nil:
			return nil, nil, c.explain(fmt.Sprintf("describe topic %q", *topic.Topic), err)
		default:
			for _, p := range topic.Partitions {
				found[partitionID{*topic.Topic, p.Partition}] = placement{topic.TopicID, p.Leader, p.LeaderEpoch, addresses[p.Leader]}
			}
		}
	}
	return found, missing, nil
}

// surveyOrCreate is survey that first creates the missing topics, unless a function refuses one.
func (c *client) surveyOrCreate(ctx context.Context, mayCreate func(topic string) error) (layout, error) {
	found, missing, err := c.survey(ctx)
	if err != nil || len(missing) == 0 {
		return found, err
	}
	for _, topic := range missing {
		if err := mayCreate(topic); err != nil {
			return nil, err
		}
		if _, err := c.admin.CreateTopic(ctx, brokerDefault, brokerDefault, nil, topic); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return nil, c.explain(fmt.Sprintf("create topic %q", topic), err)
		}
	}
	err = settle(ctx, func() (err error) {
		if found, missing, err = c.survey(ctx); len(missing) > 0 {
			return kerr.UnknownTopicOrPartition
		}
		return err
	})
	return found, c.explain("find a new topic", err)
}

// createsTopics reports whether the cluster is known to create a topic when it is first used.
func (c *client) createsTopics(ctx context.Context) bool {
	brokers, err := c.admin.ListBrokers(ctx)
	if err != nil || len(brokers) == 0 {
		return false
	}
	configs, _ := c.admin.DescribeBrokerConfigs(ctx, brokers[0].NodeID) // not every user may
	return configValue(configs, "auto.create.topics.enable") == "true"
}

func configValue(resources kadm.ResourceConfigs, key string) string {
	for _, resource := range resources {
		for _, config := range resource.Configs {
			if config.Key == key {
				return config.MaybeValue()
			}
		}
	}
	return ""
}

func errNoTopic(topic string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, "topic %q does not exist", topic)
}

func probeSource(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return probe(ctx, spec, func(c *client, topic string) error {
		if !c.createsTopics(ctx) {
			return errNoTopic(topic).WithHint("Check its name, or create it first.")
		}
		return nil
	})
}

func probeSink(ctx context.Context, spec *driver.Spec) (driver.Findings, error) {
	return probe(ctx, spec, func(c *client, topic string) error {
		results, err := c.admin.ValidateCreateTopics(ctx, brokerDefault, brokerDefault, nil, topic)
		if err == nil {
			err = results.Error()
		}
		return c.explain(fmt.Sprintf("create topic %q", topic), err)
	})
}

// probe connects, and asks a function whether each missing topic may be created.
func probe(ctx context.Context, spec *driver.Spec, mayCreate func(c *client, topic string) error) (findings driver.Findings, err error) {
	c, err := connect(ctx, spec)
	if err != nil {
		return findings, err
	}
	defer c.Close()
	found, missing, err := c.survey(ctx)
	if err != nil {
		return findings, err
	}
	for id, at := range found { // one leader shows whether the addresses that the brokers give can be reached
		if _, err := kmsg.NewPtrApiVersionsRequest().RequestWith(ctx, c.Broker(int(at.leader))); err != nil && at.leader >= 0 {
			return findings, sqlerr.From(c.explain(fmt.Sprint("reach the leader of ", id), err)).WithHint("Check the brokers' advertised.listeners.")
		}
		break
	}
	for _, topic := range missing {
		if err := mayCreate(c, topic); err != nil {
			return findings, err
		}
		findings.Notices = append(findings.Notices, sqlerr.New(sqlerr.SuccessfulCompletion, "topic %q does not exist, and will be created", topic))
	}
	return findings, message.Probe(ctx, spec)
}

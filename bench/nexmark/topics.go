package main

import (
	"context"
	"iter"
	"syscall"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	partitions = 4
	// producerBatch is the default of Kafka's own producer, which also does not compress.
	producerBatch = 16 << 10
)

// topics are a broker's topics for the three streams, each named by a prefix and the stream.
type topics struct {
	broker, prefix string
	events         [len(streamNames)]int
}

func (t topics) name(s stream) string { return t.prefix + streamNames[s] }

// eventsOf counts the events that a query reads.
func (t topics) eventsOf(q query) (events int) {
	for _, s := range q.inputs() {
		events += t.events[s]
	}
	return events
}

// produce makes the topics, and deals each stream's events to its partitions in turn, as JSON.
func produce(ctx context.Context, broker, prefix string, batches iter.Seq[batch]) (topics, error) {
	t := topics{broker: broker, prefix: prefix}
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(producerBatch))
	if err != nil {
		return t, err
	}
	defer client.Close()
	for s := range stream(len(streamNames)) {
		if _, err := kadm.NewClient(client).CreateTopic(ctx, partitions, 1, nil, t.name(s)); err != nil {
			return t, err
		}
	}
	for b := range batches {
		var records []*kgo.Record
		for s := range stream(len(streamNames)) {
			topic := t.name(s)
			for object := range b.objects(s) {
				records = append(records, &kgo.Record{Topic: topic, Partition: int32(t.events[s] % partitions), Value: object})
				t.events[s]++
			}
		}
		if err := client.ProduceSync(ctx, records...).FirstErr(); err != nil {
			return t, err
		}
	}
	syscall.Sync() // keeps the broker's write-back out of the timings
	return t, nil
}

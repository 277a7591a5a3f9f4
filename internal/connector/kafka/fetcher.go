package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

const (
	// fetchWait is how long a broker may hold a request for which it has no records.
	fetchWait = 500 * time.Millisecond
	// A request asks for so many bytes in all, and of each partition. The broker exceeds them to send a larger first batch.
	fetchBytes, partitionBytes = 8 << 20, 2 << 20
	// expandedBytes is how much of one answer is decompressed. The rest is fetched again.
	expandedBytes = 32 << 20
	readCommitted = 1
)

// fetched is one broker's answer. Each fetcher has two, so it can fill one while the source reads the other.
type fetched struct {
	leader   int32
	parts    []fetchedPart
	answered time.Time
	buffer   []byte        // which the parts refer to
	expanded int           // the bytes that have been decompressed
	free     chan *fetched // where it goes back to
}

type fetchedPart struct {
	id        partitionID
	batches   []recordBatch // the committed ones, decompressed
	next, end int64
}

// fetcher reads the partitions that one broker leads.
type fetcher struct {
	*client
	rt     driver.Runtime
	layout layout
	ids    []partitionID
	next   map[partitionID]int64
	conn   *leader
}

// mostExpanded is the most that a batch may expand to.
func (f *fetcher) mostExpanded() int { return f.OptValue(kgo.MaxDecompressBatchBytes).(int) }

// dial connects to the leader. The caller closes f.conn.
func (f *fetcher) dial(ctx context.Context) (err error) {
	f.conn, err = f.dialLeader(ctx, f.layout[f.ids[0]].address, f.mostExpanded()+100<<20)
	return f.explain(fmt.Sprint("reach the leader of ", f.ids[0]), err)
}

// run sends each answer on, until something fails.
func (f *fetcher) run(ctx context.Context, answers chan<- *fetched) error {
	if err := f.dial(ctx); err != nil {
		return err
	}
	defer f.conn.close()
	free := make(chan *fetched, 2)
	for range cap(free) {
		free <- &fetched{leader: f.layout[f.ids[0]].leader, free: free}
	}
	for wait := time.Duration(0); ; wait = fetchWait { // the first answer, which comes at once, finds the empty partitions
		var answer *fetched
		select {
		case answer = <-free:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := f.fetch(wait, answer); err != nil {
			return err
		}
		select {
		case answers <- answer:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (f *fetcher) request(wait time.Duration) *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.ReplicaID, request.SessionEpoch = f.conn.fetchVersion, -1, -1 // a consumer, with no session
	request.MaxWaitMillis, request.MinBytes, request.MaxBytes, request.IsolationLevel = int32(wait.Milliseconds()), 1, fetchBytes, readCommitted
	for _, id := range f.ids {
		if last := len(request.Topics) - 1; last < 0 || request.Topics[last].Topic != id.topic {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: id.topic, TopicID: f.layout[id].topicID})
		}
		p := kmsg.NewFetchRequestTopicPartition()
		p.Partition, p.CurrentLeaderEpoch, p.FetchOffset, p.PartitionMaxBytes = id.number, f.layout[id].epoch, f.next[id], partitionBytes
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, p)
	}
	return request
}

func (f *fetcher) fetch(wait time.Duration, answer *fetched) error {
	request, response := f.request(wait), kmsg.NewPtrFetchResponse()
	err := f.conn.exchange(request, response, &answer.buffer)
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return f.explain("fetch from Kafka", err)
	}
	answer.parts, answer.expanded, answer.answered = nil, 0, time.Now()
	moved := map[partitionID]bool{}
	for _, topic := range response.Topics {
		// A newer answer names its topics only by their ids.
		if i := slices.IndexFunc(request.Topics, func(t kmsg.FetchRequestTopic) bool { return t.TopicID == topic.TopicID }); topic.Topic == "" && i >= 0 {
			topic.Topic = request.Topics[i].Topic
		}
		for i := range topic.Partitions {
			part := fetchedPart{id: partitionID{topic.Topic, topic.Partitions[i].Partition}, end: topic.Partitions[i].HighWatermark}
			if err := f.parse(&topic.Partitions[i], &part, answer); err != nil {
				return err
			}
			moved[part.id], f.next[part.id], answer.parts = part.next > f.next[part.id], part.next, append(answer.parts, part)
		}
	}
	// The broker fills its answer in the order of the request, so the partitions that have had a turn go last.
	waiting := slices.DeleteFunc(slices.Clone(f.ids), func(id partitionID) bool { return moved[id] })
	f.ids = slices.Concat(waiting, slices.DeleteFunc(f.ids, func(id partitionID) bool { return !moved[id] }))
	return nil
}

// parse finds the committed batches of one partition.
func (f *fetcher) parse(raw *kmsg.FetchResponseTopicPartition, part *fetchedPart, answer *fetched) error {
	from, asked := f.next[part.id]
	if !asked {
		return sqlerr.New(sqlerr.ProtocolViolation, "the broker has sent %s, which was not asked for", part.id)
	}
	if err := kerr.ErrorForCode(raw.ErrorCode); err != nil {
		return f.explain(fmt.Sprint("read ", part.id), err)
	}
	aborted := newAborts(raw.AbortedTransactions)
	part.next = from
	for b, err := range batchesOf(raw.RecordBatches) {
		if answer.expanded >= expandedBytes {
			break
		}
		wanted := err == nil && aborted.hasData(&b) && b.end() > from
		if wanted && b.Attributes&codecBits != 0 {
			b.Records, err = f.decompress(&b)
			answer.expanded += len(b.Records)
		}
		switch {
		case err == nil && wanted:
			part.batches = append(part.batches, b)
		case err == nil:
		case part.next > from: // what came before it is committed first
			return nil
		default:
			part.next = max(from+1, min(b.end(), part.end))
			return unreadableBatch(f.rt, part.id, from, err)
		}
		part.next = max(part.next, b.end())
	}
	return nil
}

func (f *fetcher) decompress(b *recordBatch) ([]byte, error) {
	data, err := f.OptValue(kgo.WithDecompressor).(kgo.Decompressor).Decompress(b.Records, kgo.CompressionCodecType(b.Attributes&codecBits))
	if errors.Is(err, kgo.ErrMaxDecompress) {
		return nil, fmt.Errorf("it expands to more than %s, which max_message_size can raise", bytesize.Format(int64(f.mostExpanded())))
	}
	return data, err
}

func unreadableBatch(rt driver.Runtime, id partitionID, offset int64, cause error) error {
	return driver.Gap(rt, "the batch at offset %d of %s cannot be read: %s", offset, id, cause)
}

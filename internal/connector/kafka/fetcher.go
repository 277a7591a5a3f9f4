package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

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
	fetchBytes, partitionBytes = 8 << 20, 1 << 20
	// expandedBytes and expandedRecords are how much of one answer is decompressed. The rest is fetched again.
	expandedBytes, expandedRecords = 32 << 20, 200_000
	readCommitted                  = 1
)

// fetched is one broker's answer. Each fetcher has two, so it can fill one while the source reads the other.
type fetched struct {
	leader   int32
	parts    []fetchedPart
	answered time.Time
	size     int           // the memory that it takes, roughly
	expanded int           // the bytes that have been decompressed
	free     chan *fetched // where it goes back to

	decompressor kgo.Decompressor
	records      []kgo.Record // the memory of the parts' records, which is reused
}

type fetchedPart struct {
	id        partitionID
	records   []*kgo.Record // the committed ones
	next, end int64
}

// GetRecords implements kgo.PoolRecords.
func (f *fetched) GetRecords(n int) []kgo.Record {
	if cap(f.records)-len(f.records) < n {
		f.records = make([]kgo.Record, 0, max(n, 2*cap(f.records)))
	}
	start := len(f.records)
	f.records = f.records[:start+n]
	return f.records[start : start+n : start+n]
}

// PutRecords implements kgo.PoolRecords. They are all reclaimed at once instead.
func (*fetched) PutRecords([]kgo.Record) {}

// Decompress implements kgo.Decompressor. The library keeps what it has read of a partition before an error here.
func (f *fetched) Decompress(compressed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if f.expanded >= expandedBytes || len(f.records) >= expandedRecords {
		return nil, errEnough
	}
	data, err := f.decompressor.Decompress(compressed, codec)
	f.expanded += len(data)
	return data, err
}

var errEnough = errors.New("enough has been decompressed for now")

// fetcher reads the partitions that one broker leads.
type fetcher struct {
	*client
	rt     driver.Runtime
	leader int32
	layout layout
	ids    []partitionID
	next   map[partitionID]int64
}

// run sends each answer on, until something fails.
func (f *fetcher) run(ctx context.Context, answers chan<- *fetched) error {
	free := make(chan *fetched, 2)
	for range cap(free) {
		free <- &fetched{leader: f.leader, free: free, decompressor: f.OptValue(kgo.WithDecompressor).(kgo.Decompressor)}
	}
	for wait := time.Duration(0); ; wait = fetchWait { // the first answer, which comes at once, finds the empty partitions
		var answer *fetched
		select {
		case answer = <-free:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := f.fetch(ctx, wait, answer); err != nil {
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
	request.ReplicaID, request.SessionEpoch, request.IsolationLevel = -1, -1, readCommitted // a consumer, with no session
	request.MaxWaitMillis, request.MinBytes, request.MaxBytes = int32(wait.Milliseconds()), 1, fetchBytes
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

func (f *fetcher) fetch(ctx context.Context, wait time.Duration, answer *fetched) error {
	request := f.request(wait)
	response, err := request.RequestWith(ctx, f.Broker(int(f.leader)))
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return f.explain("fetch from Kafka", err)
	}
	clear(answer.records)
	answer.parts, answer.records, answer.size, answer.expanded, answer.answered = answer.parts[:0], answer.records[:0], 0, 0, time.Now()
	moved := map[partitionID]bool{}
	for _, topic := range response.Topics {
		// A newer answer names its topics only by their ids.
		if i := slices.IndexFunc(request.Topics, func(t kmsg.FetchRequestTopic) bool { return t.TopicID == topic.TopicID }); topic.Topic == "" && i >= 0 {
			topic.Topic = request.Topics[i].Topic
		}
		for i := range topic.Partitions {
			id := partitionID{topic.Topic, topic.Partitions[i].Partition}
			before := f.next[id]
			if err := f.parse(id, &topic.Partitions[i], answer); err != nil {
				return err
			}
			moved[id], answer.size = f.next[id] > before, answer.size+len(topic.Partitions[i].RecordBatches)
		}
	}
	answer.size += answer.expanded + cap(answer.records)*int(unsafe.Sizeof(kgo.Record{}))
	// The broker fills its answer in the order of the request, so the partitions that have had a turn go last.
	waiting := slices.DeleteFunc(slices.Clone(f.ids), func(id partitionID) bool { return moved[id] })
	f.ids = slices.Concat(waiting, slices.DeleteFunc(f.ids, func(id partitionID) bool { return !moved[id] }))
	return nil
}

func (f *fetcher) parse(id partitionID, raw *kmsg.FetchResponseTopicPartition, answer *fetched) error {
	from, asked := f.next[id]
	if !asked {
		return sqlerr.New(sqlerr.ProtocolViolation, "the broker has sent %s, which was not asked for", id)
	}
	options := kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted(), Topic: id.topic, Partition: id.number, Pools: []kgo.Pool{answer}}
	parsed, next := kgo.ProcessFetchPartition(options, raw, answer, nil)
	switch {
	case parsed.Err == nil || errors.Is(parsed.Err, errEnough):
	case raw.ErrorCode != 0:
		return f.explain(fmt.Sprint("read ", id), parsed.Err)
	case len(parsed.Records) > 0: // the batch that cannot be read will come first in the next answer
	default:
		cause := parsed.Err.Error()
		if errors.Is(parsed.Err, kgo.ErrMaxDecompress) {
			cause = "it expands to more than " + bytesize.Format(int64(f.OptValue(kgo.MaxDecompressBatchBytes).(int))) + ", which max_message_size can raise"
		}
		if err := driver.Gap(f.rt, "the batch at offset %d of %s cannot be read: %s", next, id, cause); err != nil {
			return err
		}
		next = afterBatch(raw.RecordBatches, next)
	}
	f.next[id], answer.parts = next, append(answer.parts, fetchedPart{id, parsed.Records, next, raw.HighWatermark})
	return nil
}

// afterBatch gives the offset that follows the first of some batches to reach an offset.
func afterBatch(batches []byte, offset int64) int64 {
	const lengthEnd = 12 // a batch's length counts from here
	for {
		var batch kmsg.RecordBatch
		if batch.ReadFrom(batches) != nil || batch.Length <= 0 || lengthEnd+int(batch.Length) > len(batches) {
			return offset + 1
		}
		if last := batch.FirstOffset + int64(batch.LastOffsetDelta); last >= offset {
			return last + 1
		}
		batches = batches[lengthEnd+batch.Length:]
	}
}

package kafka

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
)

const (
	// A transaction takes whole commits until it has gathered for gatherTime. Only a commit that takes longer than splitTime to
	// send is split, since the broker aborts a transaction after transactionTimeout.
	gatherTime, splitTime, transactionTimeout = 200 * time.Millisecond, 30 * time.Second, time.Minute
	// bufferBytes bounds the records that are on their way, unless the topic takes larger ones.
	bufferBytes = 16 << 20
	// A batch may be as large as the topic allows, within these bounds. Kafka's default is for a topic that does not say.
	leastBatch, defaultBatch, greatestBatch = 512, 1_000_012, 90 << 20
)

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// sink writes chunks in transactions.
type sink struct {
	*transactor
	out     driver.Outflow
	encoder message.Encoder
	// mostCommits doubles with each transaction, so that after a failure the commits before a refused record get through.
	mostCommits int
	refused     atomic.Pointer[error]      // the first error of a record
	written     atomic.Pointer[kgo.Record] // the last that has been acknowledged
}

func runSink(ctx context.Context, out driver.Outflow) error {
	spec := out.Spec()
	// The producer's requests could hold up those of a client that it shared, and its settings depend on the topic's.
	surveyor, err := connect(ctx, spec)
	if err != nil {
		return err
	}
	defer surveyor.Close()
	last, err := driver.Load[attempt](out, attemptRecord)
	if err != nil {
		return err
	}
	found, err := surveyor.surveyOrCreate(ctx, func(topic string) error {
		if last != nil {
			return errNoTopic(topic).WithHint("It has been deleted, with what the sink had sent. Create it again, and the sink goes on.")
		}
		return nil
	})
	if err != nil {
		return err
	}
	batchBytes := surveyor.largestBatch(ctx)
	if err := out.Hold(int64(max(bufferBytes, batchBytes))); err != nil {
		return err
	}
	s := &sink{out: out, mostCommits: 1}
	if s.encoder, err = message.NewEncoder(spec, surveyor.topics[0]); err != nil {
		return err
	}
	s.transactor, err = newTransactor(ctx, spec, kgo.ProducerBatchCompression(codecs[spec.Options.Text("compression")]),
		kgo.ProducerBatchMaxBytes(int32(batchBytes)), kgo.MaxBufferedBytes(max(bufferBytes, batchBytes)), kgo.MaxBufferedRecords(100_000))
	if err != nil {
		return err
	}
	defer s.close()
	workers := driver.NewGroup(ctx, out.Logger())
	defer workers.Close()
	workers.Go("a survey of Kafka's topics", func() error { // the producer would wait out an outage in silence
		return every(workers.Context, out.Clock(), surveyInterval, func() error {
			_, _, err := surveyor.survey(workers.Context)
			return err
		})
	})
	if err := s.resume(workers.Context, found, last); err != nil {
		return workers.Blame(err)
	}
	return workers.Blame(s.run(workers.Context))
}

func (c *client) largestBatch(ctx context.Context) int {
	configs, _ := c.admin.DescribeTopicConfigs(ctx, c.topics...) // not every user may
	limit, err := strconv.Atoi(configValue(configs, "max.message.bytes"))
	if err != nil {
		return defaultBatch
	}
	return min(max(limit, leastBatch), greatestBatch)
}

// resume finds out how far the sink has got.
func (s *sink) resume(ctx context.Context, found layout, last *attempt) error {
	mark, known, err := s.recover(ctx)
	if err == nil && !known && last != nil && s.out.Delivered().Before(last.End) {
		mark = last.End
		known, err = s.hasCommitted(ctx, s.out, found, last)
	}
	if err != nil || !known {
		return err
	}
	if err := s.out.Seek(mark); err != nil {
		return err
	}
	return s.out.Commit(mark, nil)
}

func (s *sink) run(ctx context.Context) error {
	chunk, err := s.out.Poll()
	if chunk == nil && err == nil { // with rows to send it is ready only once they have gone, since Kafka may refuse one each time
		s.out.Ready()
	}
	for err == nil {
		if chunk == nil {
			chunk, err = s.out.Next(ctx)
		} else if err = s.transact(ctx, chunk); err == nil {
			chunk = nil
			s.out.Ready()
		}
	}
	return err
}

// transact sends a chunk, and those that are waiting behind it, in one transaction.
func (s *sink) transact(ctx context.Context, chunk *driver.Chunk) (err error) {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	if err := s.begin(); err != nil {
		return err
	}
	var end driver.Mark
	for began, commits := time.Now(), 0; chunk != nil; {
		if err := s.send(ctx, chunk); err != nil {
			return err
		}
		if end = chunk.End; end.EndsCommit() {
			commits++
		}
		if taken := time.Since(began); taken > splitTime || end.EndsCommit() && (taken > gatherTime || commits == s.mostCommits) {
			break
		}
		if chunk, err = s.out.Poll(); err != nil {
			return err
		}
	}
	if err := s.check(s.Flush(ctx)); err != nil {
		return err
	}
	written := s.written.Load()
	if err := driver.DeliverWith(s.out, s.out.Delivered(), attemptRecord, attempt{end, written.Partition, written.Offset}); err != nil {
		return err
	}
	if err := s.commit(ctx, end); err != nil {
		return err
	}
	s.mostCommits = min(2*s.mostCommits, math.MaxInt32)
	return s.out.Commit(end, nil)
}

func (s *sink) send(ctx context.Context, chunk *driver.Chunk) error {
	sent := 0
	answered := func(record *kgo.Record, err error) {
		if err != nil {
			s.refused.CompareAndSwap(nil, new(err))
		} else if s.written.Store(record); record.Partition == 0 {
			s.offset.Store(record.Offset + 2) // past the transaction's marker too
		}
	}
	err := s.encoder.Encode(ctx, chunk, func(key, value []byte, _ int) error {
		sent += len(key) + len(value)
		s.Produce(ctx, &kgo.Record{Topic: s.topics[0], Key: bytes.Clone(key), Value: bytes.Clone(value)}, answered)
		return nil
	})
	if s.out.CountBytes(sent); err != nil {
		return err
	}
	return s.check(nil)
}

// check gives the first error of a record, or else another.
func (s *sink) check(err error) error {
	if refused := s.refused.Load(); refused != nil {
		err = *refused
	}
	return s.explain(fmt.Sprintf("write to topic %q", s.topics[0]), err)
}

package kafka

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"aurora-sql/internal/connector/driver"
)

// randomLog makes a partition's answer in which three producers commit and abort transactions among plain batches.
func randomLog(random *rand.Rand) *kmsg.FetchResponseTopicPartition {
	answer, began, offset := &kmsg.FetchResponseTopicPartition{HighWatermark: 1 << 20}, map[int64]int64{}, int64(0)
	add := func(producer int64, attributes int16, keys ...[]byte) {
		b := kmsg.RecordBatch{FirstOffset: offset, Magic: 2, Attributes: attributes, ProducerID: producer, NumRecords: int32(len(keys)), LastOffsetDelta: int32(len(keys) - 1)}
		for i, key := range keys {
			r := kmsg.Record{OffsetDelta: int32(i), TimestampDelta64: random.Int64N(1000), Key: key, Value: [][]byte{nil, {}, {1, 2}}[random.IntN(3)]}
			r.Headers = []kmsg.Header{{Key: "a"}, {Key: "b", Value: []byte{3}}}[:random.IntN(3)]
			r.Length = int32(len(r.AppendTo(nil)) - 1)
			b.Records = r.AppendTo(b.Records)
		}
		b.Length = int32(len(b.AppendTo(nil)) - lengthEnd)
		data := b.AppendTo(nil)
		binary.BigEndian.PutUint32(data[magicAt+1:], crc32.Checksum(data[checkedFrom:], castagnoli))
		answer.RecordBatches, offset = append(answer.RecordBatches, data...), offset+int64(len(keys))
	}
	for step := 0; step < 30 || len(began) > 0; step++ {
		producer := random.Int64N(4)
		first, isOpen := began[producer]
		switch {
		case producer == 0:
			add(-1, logAppendTimeBit*int16(random.IntN(2)), nil, []byte("key"))
		case isOpen && random.IntN(2) == 0:
			commits := byte(random.IntN(2))
			if delete(began, producer); commits == 0 {
				answer.AbortedTransactions = append(answer.AbortedTransactions, kmsg.FetchResponseTopicPartitionAbortedTransaction{ProducerID: producer, FirstOffset: first})
			}
			add(producer, transactionalBit|controlBit, []byte{0, 0, 0, commits})
		case isOpen || step < 30:
			if !isOpen {
				began[producer] = offset
			}
			add(producer, transactionalBit, []byte{}, nil)
		}
	}
	return answer
}

func TestRecordsAreReadAsTheLibraryReadsThem(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		raw := randomLog(random)
		raw.RecordBatches = raw.RecordBatches[:len(raw.RecordBatches)-random.IntN(200)]
		parsed, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{IsolationLevel: kgo.ReadCommitted()}, raw, kgo.DefaultDecompressor(), nil)
		var want, got [][]any
		for _, r := range parsed.Records {
			want = append(want, []any{r.Offset, r.Key, r.Value, r.Timestamp.UnixMilli(), len(r.Headers)})
		}
		var part fetchedPart
		if err := (&fetcher{next: map[partitionID]int64{{}: 0}}).parse(raw, &part, &fetched{}); err != nil {
			t.Fatal(err)
		}
		for _, b := range part.batches {
			for m := (driver.Message{}); len(b.Records) > 0 && b.readRecord(&m); {
				got = append(got, []any{m.Offset, m.Key, m.Value, m.Timestamp.UnixMilli(), len(m.Headers)})
			}
		}
		if !reflect.DeepEqual(got, want) || part.next != next {
			t.Fatalf("seed %d: got, up to %d:\n%v\nwant, up to %d:\n%v", seed, part.next, got, next, want)
		}
	}
}

func TestADamagedBatchIsFound(t *testing.T) {
	data := randomLog(rand.New(rand.NewPCG(1, 0))).RecordBatches
	for at := magicAt + 1; at < lengthEnd+int(binary.BigEndian.Uint32(data[lengthAt:])); at++ {
		data[at] ^= 0x40
		for _, err := range batchesOf(data) {
			if err == nil {
				t.Errorf("a change to byte %d went unnoticed", at)
			}
			break
		}
		data[at] ^= 0x40
	}
}

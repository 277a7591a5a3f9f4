package kafka

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"aurora-sql/internal/connector/driver"
)

// Records are read where they lie in a broker's answer. The layout is Kafka's "record batch", of magic 2.

const (
	// A batch begins with its first offset and its length, which counts from lengthEnd. Its checksum covers all from checkedFrom.
	lengthAt, lengthEnd, magicAt, checkedFrom = 8, 12, 16, 21

	codecBits, logAppendTimeBit, transactionalBit, controlBit = 0x07, 0x08, 0x10, 0x20
)

var (
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
	errDamaged   = errors.New("it is damaged")
	errOldFormat = errors.New("it has the format of Kafka 0.10 or earlier")
)

type recordBatch struct{ kmsg.RecordBatch }

// end is the offset after the batch, whose last records compaction may have removed.
func (b *recordBatch) end() int64 { return b.FirstOffset + int64(b.LastOffsetDelta) + 1 }

// batchesOf gives the whole batches of a partition's answer, each with what is wrong with it, if anything.
func batchesOf(data []byte) iter.Seq2[recordBatch, error] {
	return func(yield func(recordBatch, error) bool) {
		for len(data) > magicAt {
			size := lengthEnd + int(binary.BigEndian.Uint32(data[lengthAt:]))
			if size > len(data) { // the broker has cut its answer short
				return
			}
			var b recordBatch
			var err error
			switch {
			case data[magicAt] < 2:
				b.FirstOffset, err = int64(binary.BigEndian.Uint64(data)), errOldFormat
			case b.ReadFrom(data[:size]) != nil || crc32.Checksum(data[checkedFrom:size], castagnoli) != uint32(b.CRC):
				err = errDamaged
			}
			if data = data[size:]; !yield(b, err) {
				return
			}
		}
	}
}

// aborts follows which producers are in a transaction that has been aborted.
type aborts struct {
	coming []kmsg.FetchResponseTopicPartitionAbortedTransaction
	open   map[int64]bool
}

func newAborts(list []kmsg.FetchResponseTopicPartitionAbortedTransaction) aborts {
	if len(list) == 0 {
		return aborts{}
	}
	slices.SortFunc(list, func(a, b kmsg.FetchResponseTopicPartitionAbortedTransaction) int {
		return cmp.Compare(a.FirstOffset, b.FirstOffset)
	})
	return aborts{list, map[int64]bool{}}
}

// hasData reports whether a batch has committed records. It must be shown every batch, in order.
func (a *aborts) hasData(b *recordBatch) bool {
	for ; len(a.coming) > 0 && a.coming[0].FirstOffset < b.end(); a.coming = a.coming[1:] {
		a.open[a.coming[0].ProducerID] = true
	}
	if b.Attributes&controlBit != 0 { // the marker that ends a transaction
		delete(a.open, b.ProducerID)
		return false
	}
	return b.Attributes&transactionalBit == 0 || !a.open[b.ProducerID]
}

// readRecord takes the first of a batch's remaining records, which have been decompressed, and reports whether that is sound.
func (b *recordBatch) readRecord(m *driver.Message) bool {
	rest := kbin.Reader{Src: b.Records}
	r := kbin.Reader{Src: rest.VarintBytes()}
	b.Records = rest.Src
	r.Int8() // attributes, of which there are none
	millis := b.FirstTimestamp + r.Varlong()
	if b.Attributes&logAppendTimeBit != 0 {
		millis = b.MaxTimestamp
	}
	if m.Timestamp = time.UnixMilli(millis); millis < 0 || millis > latestMillis {
		m.Timestamp = time.Time{}
	}
	m.Offset = b.FirstOffset + int64(r.Varint())
	m.Key, m.Value, m.Headers = r.VarintBytes(), r.VarintBytes(), m.Headers[:0]
	for count := r.Varint(); count > 0 && r.Ok() && len(m.Headers) < maxHeaders; count-- {
		m.Headers = append(m.Headers, driver.Header{Name: r.UnsafeVarintString(), Value: r.VarintBytes()})
	}
	return rest.Ok() && r.Ok() && len(r.Src) == 0
}

const (
	// latestMillis is in the year 255,000, near the last that a timestamptz can hold.
	latestMillis = 8e15
	maxHeaders   = 1 << 16
)

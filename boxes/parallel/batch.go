package parallel

import (
	"sync"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// maxInFlight is how many batches the shards may be behind. The slack evens out batches that load one shard most.
const maxInFlight = 3

// batch is a copy of some trains, which all the shards read at once.
type batch struct {
	rows   *train.Train
	memory train.Reusable      // of rows
	hashes []uint64            // of each row's key; empty if there is only one shard
	rowsOf [shardCount][]int32 // by shard
	jobs   []*job
}

// batches is a pool that all boxes share, so that an idle box holds none.
var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch(columns []types.Type) *batch {
	b := batches.Get().(*batch)
	b.rows, b.hashes, b.jobs = b.memory.Retype(columns), b.hashes[:0], b.jobs[:0]
	return b
}

// size is about the bytes of the batch's rows. It leaves out the spare capacity from earlier users of the batch.
func (b *batch) size() int {
	size := 0
	for _, column := range b.rows.Columns {
		size += 8*b.rows.Len + len(column.Bytes)
	}
	return size
}

// assignRows gives each row to a shard, by the top bits of its key's hash, since hash tables use the bottom bits.
// The assignment is part of the stored format: a checkpoint has each key's state in that key's shard.
func (s *sharded) assignRows(b *batch) {
	if b.rowsOf[0] = lists.AppendUpTo(b.rowsOf[0][:0], b.rows.Len); len(s.shards) == 1 {
		return
	}
	b.hashes = keys.Hash(b.hashes, b.rows, s.keys, b.rowsOf[0])
	for i := range b.rowsOf {
		b.rowsOf[i] = b.rowsOf[i][:0]
	}
	for row, hash := range b.hashes {
		share := &b.rowsOf[hash>>32*shardCount>>32]
		*share = append(*share, int32(row))
	}
}

// dispatch gives the batch that is being filled to the shards' goroutines.
func (s *sharded) dispatch() error {
	b := s.filling
	s.assignRows(b)
	for i, sh := range s.shards {
		if share := b.rowsOf[i]; len(share) > 0 {
			sh.isDirty, b.jobs = true, append(b.jobs, sh.start(func() error {
				sh.push(b, share)
				return nil
			}))
		}
	}
	s.filling, s.inFlight = nil, append(s.inFlight, b)
	return s.awaitBatches(maxInFlight)
}

// pushInline pushes the batch that is being filled into the shards, on the caller's goroutine.
func (s *sharded) pushInline() {
	b := s.filling
	s.assignRows(b)
	for i, sh := range s.shards {
		sh.isDirty = sh.isDirty || len(b.rowsOf[i]) > 0
		sh.push(b, b.rowsOf[i])
	}
	s.filling = nil
	batches.Put(b)
}

// awaitBatches waits until no more than so many batches are in flight.
func (s *sharded) awaitBatches(left int) error {
	for len(s.inFlight) > left {
		b := s.inFlight[0]
		for _, j := range b.jobs {
			if err := j.wait(); err != nil {
				return err
			}
		}
		s.inFlight = s.inFlight[1:]
		batches.Put(b)
	}
	return nil
}

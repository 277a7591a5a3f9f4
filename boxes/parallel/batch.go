package parallel

import (
	"sync"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// maxInFlight is how many batches the parts may be behind. It lets them even out their shares.
const maxInFlight = 3

// batch is a copy of some trains, which all the parts read at once.
type batch struct {
	rows   *train.Train
	memory train.Reusable      // of rows
	hashes []uint64            // of each row's key; empty if the box is in one part
	rowsOf [shardCount][]int32 // the rows of each part
	jobs   []*job
}

// batches are shared by all boxes, so that an idle one holds none.
var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch(columns []types.Type) *batch {
	b := batches.Get().(*batch)
	b.rows, b.hashes, b.jobs = b.memory.Retype(columns), b.hashes[:0], b.jobs[:0]
	return b
}

// size leaves out the memory that earlier users of the batch left in it.
func (b *batch) size() int {
	size := 0
	for _, column := range b.rows.Columns {
		size += 8*b.rows.Len + len(column.Bytes)
	}
	return size
}

// assignRows deals the rows out by the top bits of their keys' hashes. Tables use the bottom ones.
// Checkpoints depend on which part has which key.
func (d *sharded) assignRows(b *batch) {
	if b.rowsOf[0] = lists.AppendUpTo(b.rowsOf[0][:0], b.rows.Len); len(d.shards) == 1 {
		return
	}
	b.hashes = keys.Hash(b.hashes, b.rows, d.shards[0].box.Keys(), b.rowsOf[0])
	for i := range b.rowsOf {
		b.rowsOf[i] = b.rowsOf[i][:0]
	}
	for row, hash := range b.hashes {
		share := &b.rowsOf[hash>>32*shardCount>>32]
		*share = append(*share, int32(row))
	}
}

// dispatch gives the batch that is being filled to the parts' goroutines.
func (d *sharded) dispatch() error {
	b := d.filling
	d.assignRows(b)
	for i, p := range d.shards {
		if share := b.rowsOf[i]; len(share) > 0 {
			p.isDirty, b.jobs = true, append(b.jobs, p.start(func() error {
				p.push(b, share)
				return nil
			}))
		}
	}
	d.filling, d.inFlight = nil, append(d.inFlight, b)
	return d.awaitBatches(maxInFlight)
}

// pushInline has the parts take the batch that is being filled, on the caller's goroutine.
func (d *sharded) pushInline() {
	b := d.filling
	d.assignRows(b)
	for i, p := range d.shards {
		p.isDirty = p.isDirty || len(b.rowsOf[i]) > 0
		p.push(b, b.rowsOf[i])
	}
	d.filling = nil
	batches.Put(b)
}

// awaitBatches waits until the parts are no more than so many batches behind.
func (d *sharded) awaitBatches(left int) error {
	for len(d.inFlight) > left {
		b := d.inFlight[0]
		for _, j := range b.jobs {
			if err := j.wait(); err != nil {
				return err
			}
		}
		d.inFlight = d.inFlight[1:]
		batches.Put(b)
	}
	return nil
}

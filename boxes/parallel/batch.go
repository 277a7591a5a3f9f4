package parallel

import (
	"sync"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// maxHanded is how many batches the parts may be behind. It lets them even out their shares.
const maxHanded = 3

// batch is a copy of some trains, which all the parts read at once.
type batch struct {
	rows   *train.Train
	memory train.Reusable     // of rows
	hashes []uint64           // of each row's key; empty if the box is in one part
	shares [partCount][]int32 // the rows of each part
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

// share deals the rows out by the top bits of their keys' hashes. Tables use the bottom ones.
// Checkpoints depend on which part has which key.
func (d *divided) share(b *batch) {
	if b.shares[0] = lists.AppendUpTo(b.shares[0][:0], b.rows.Len); len(d.parts) == 1 {
		return
	}
	b.hashes = keys.Hash(b.hashes, b.rows, d.parts[0].box.Keys(), b.shares[0])
	for i := range b.shares {
		b.shares[i] = b.shares[i][:0]
	}
	for row, hash := range b.hashes {
		share := &b.shares[hash>>32*partCount>>32]
		*share = append(*share, int32(row))
	}
}

// handOver gives the batch that is being filled to the parts' goroutines.
func (d *divided) handOver() error {
	b := d.filling
	d.share(b)
	for i, p := range d.parts {
		if share := b.shares[i]; len(share) > 0 {
			p.isDue, b.jobs = true, append(b.jobs, p.start(func() error {
				p.take(b, share)
				return nil
			}))
		}
	}
	d.filling, d.handed = nil, append(d.handed, b)
	return d.awaitBatches(maxHanded)
}

// takeHere has the parts take the batch that is being filled, on the caller's goroutine.
func (d *divided) takeHere() {
	b := d.filling
	d.share(b)
	for i, p := range d.parts {
		p.isDue = p.isDue || len(b.shares[i]) > 0
		p.take(b, b.shares[i])
	}
	d.filling = nil
	batches.Put(b)
}

// awaitBatches waits until the parts are no more than so many batches behind.
func (d *divided) awaitBatches(left int) error {
	for len(d.handed) > left {
		b := d.handed[0]
		for _, j := range b.jobs {
			if err := j.wait(); err != nil {
				return err
			}
		}
		d.handed = d.handed[1:]
		batches.Put(b)
	}
	return nil
}

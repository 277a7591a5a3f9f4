package parallel

import (
	"sync"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// maxHanded is how many batches the parts may be behind. It lets them even out their shares.
const maxHanded = 3

// batch is a copy of some trains, which all the parts read at once.
type batch struct {
	rows    train.Train
	vectors []*train.Vector    // those of rows, and any that it had before
	shares  [partCount][]int32 // the rows of each part
	jobs    []*job
}

// batches are shared by all boxes, so that an idle one holds none.
var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch(columns []graph.Column) *batch {
	b := batches.Get().(*batch)
	for len(b.vectors) < len(columns) {
		b.vectors = append(b.vectors, new(train.Vector))
	}
	for i, column := range columns {
		b.vectors[i].Type = column.Type
	}
	b.rows.Columns, b.jobs = b.vectors[:len(columns)], b.jobs[:0]
	b.rows.Reset()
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
	all := b.shares[0][:0]
	for row := range int32(b.rows.Len) {
		all = append(all, row)
	}
	if b.shares[0] = all; len(d.parts) == 1 {
		return
	}
	d.hashes = keys.Hash(d.hashes[:0], &b.rows, d.parts[0].box.Keys(), all)
	for i := range b.shares {
		b.shares[i] = b.shares[i][:0]
	}
	for row, hash := range d.hashes {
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
				p.take(&b.rows, share)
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
		p.take(&b.rows, b.shares[i])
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

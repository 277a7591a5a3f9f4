package join

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// deferredRows are the newest rows of a join's side, which have not yet been stored or indexed. When the other side
// seldom has a row, as when a stream is joined to its own windows, nearly all rows expire unmatched. It is then far
// cheaper to scan their hashes for each train that does come than to index them all.
//
// Nothing that the join sends depends on which rows are deferred: the rows of one key are indexed in the order in
// which they came, and no batch is left partly expired.
type deferredRows struct {
	mode           tuning.Mode
	batchRows      int
	batches, spare []*deferredBatch
	least          []int64 // by input column, if it is a time column: see rowstore.Store.Least
	earliest       int64   // of the bounded column
	bytes          int

	// wasted counts the deferred rows that had to be indexed after all, less those that never were. When it exceeds
	// maxWasted, deferring does not pay, and the next pauseRows rows are indexed as they come. Pause counts those
	// down.
	wasted, pause int

	wanted train.Bitmap // scratch: the low 16 bits of the hashes in a train of the other side
	hashes []uint64
	rows   []int32
}

type deferredBatch struct {
	rows             *train.Train
	hashes           []uint16
	indexed          train.Bitmap
	unindexed, scans int
	least            []int64
	earliest, latest int64
}

const (
	// These bound the time that a train of the other side can take. Rows are indexed when there are too many
	// batches, or when their batch has been scanned too often.
	maxDeferredBatches, maxScans = 512, 32
	maxWasted, pauseRows         = 8 * train.TargetRows, 1024 * train.TargetRows
)

// tune sets the mode. Where tests force deferring the batches are tiny, so that a few rows make many.
func (d *deferredRows) tune(mode tuning.Mode) {
	if d.mode = mode; mode == tuning.Always {
		d.batchRows = 2
	}
}

// mayDefer decides whether the rows of a train are deferred. It must be called once for each train.
func (s *joinSide) mayDefer(rows int) bool {
	d := &s.deferred
	if d.wasted > maxWasted && d.mode != tuning.Always {
		d.wasted, d.pause = 0, pauseRows
	}
	d.pause = max(d.pause-rows, 0)
	return d.mode != tuning.Never && d.pause == 0 && s.bounded() && !s.outer && len(s.keys) > 0
}

func (s *joinSide) deferRows(t *train.Train, rows []int32, hashes []uint64) {
	if len(rows) == 0 {
		return
	}
	d := &s.deferred
	b := d.openBatch(t)
	first, footprint := b.rows.Len, b.rows.Footprint()
	if len(rows) == t.Len {
		b.rows.AppendRange(t, 0, t.Len)
	} else {
		b.rows.AppendRows(t, rows)
	}
	for _, hash := range hashes {
		b.hashes = append(b.hashes, uint16(hash))
	}
	times := b.rows.Columns[s.time].Ints[first:]
	b.earliest, b.latest = min(b.earliest, slices.Min(times)), max(b.latest, slices.Max(times))
	for _, column := range s.timeColumns {
		for v, row := b.rows.Columns[column], first; row < b.rows.Len; row++ {
			b.least[column] = min(b.least[column], v.Allowed(row))
		}
	}
	b.unindexed, d.bytes = b.unindexed+len(rows), d.bytes+b.rows.Footprint()-footprint
	d.include(b)
}

// openBatch gives a batch that has room for more rows.
func (d *deferredRows) openBatch(like *train.Train) (b *deferredBatch) {
	if last := len(d.batches) - 1; last >= 0 && d.batches[last].rows.Len+like.Len <= d.batchRows && !d.batches[last].rows.Full() {
		return d.batches[last]
	}
	if last := len(d.spare) - 1; last >= 0 {
		b, d.spare = d.spare[last], d.spare[:last]
	} else {
		b = &deferredBatch{rows: train.New(like.Types()), least: make([]int64, len(like.Columns))}
		d.bytes += b.rows.Footprint()
	}
	b.rows.Reset()
	*b = deferredBatch{
		rows: b.rows, hashes: b.hashes[:0], indexed: b.indexed[:0], least: b.least,
		earliest: train.FinalWatermark, latest: train.NoWatermark,
	}
	for i := range b.least {
		b.least[i] = train.FinalWatermark
	}
	d.batches = append(d.batches, b)
	return b
}

func (d *deferredRows) include(b *deferredBatch) {
	if b == d.batches[0] {
		d.earliest, d.least = b.earliest, append(d.least[:0], b.least...)
	}
	d.earliest = min(d.earliest, b.earliest)
	for i := range d.least {
		d.least[i] = min(d.least[i], b.least[i])
	}
}

// leastOf is the greatest watermark that the deferred rows allow for a column. Like earliestTime, it gives
// train.FinalWatermark if there are none.
func (d *deferredRows) leastOf(column int) int64 {
	if len(d.batches) == 0 {
		return train.FinalWatermark
	}
	return d.least[column]
}

func (d *deferredRows) earliestTime() int64 {
	if len(d.batches) == 0 {
		return train.FinalWatermark
	}
	return d.earliest
}

// indexMatching indexes those deferred rows of a side whose hashes occur in a train of the other side.
func (j *hashJoin) indexMatching(side *joinSide, t *train.Train, columns []int) {
	d := &side.deferred
	if len(d.batches) == 0 || t.Len == 0 {
		return
	}
	d.rows = lists.AppendUpTo(d.rows[:0], t.Len)
	d.hashes, d.wanted = keys.Hash(d.hashes[:0], t, columns, d.rows), append(d.wanted[:0], make(train.Bitmap, 1<<16/64)...)
	for _, hash := range d.hashes {
		d.wanted.Add(int(uint16(hash)))
	}
	worn := 0
	for i, b := range d.batches {
		j.indexRows(side, b, d.wanted)
		if b.scans++; b.scans > maxScans {
			worn = i + 1
		}
	}
	j.retireBatches(side, worn, train.NoWatermark)
}

// indexRows indexes the rows of a batch whose hashes are wanted, or all of them if wanted is nil.
func (j *hashJoin) indexRows(side *joinSide, b *deferredBatch, wanted train.Bitmap) {
	d := &side.deferred
	d.rows = d.rows[:0]
	for row, hash := range b.hashes {
		if (wanted == nil || wanted.Has(int(hash))) && !b.indexed.Has(row) {
			d.rows = append(d.rows, int32(row))
			b.indexed.Add(row)
		}
	}
	if len(d.rows) == 0 {
		return
	}
	j.ids = j.table.InsertRows(j.ids[:0], b.rows, side.keys, d.rows)
	j.refs = side.store.Add(j.refs[:0], b.rows, side.held, d.rows)
	for i, row := range d.rows {
		side.indexRow(j.refs[i], j.ids[i], side.timeOf(b.rows, row), false)
	}
	b.unindexed, d.wasted = b.unindexed-len(d.rows), d.wasted+len(d.rows)
}

// retireBatches removes the oldest batches. It indexes their rows, unless a batch lies wholly before the horizon.
func (j *hashJoin) retireBatches(side *joinSide, count int, horizon int64) {
	d := &side.deferred
	if count <= 0 {
		return
	}
	for _, b := range d.batches[:count] {
		if b.latest >= horizon {
			j.indexRows(side, b, nil)
		}
		d.wasted = max(d.wasted-b.unindexed, -pauseRows)
	}
	d.spare, d.batches = append(d.spare, d.batches[:count]...), slices.Delete(d.batches, 0, count)
	for _, b := range d.batches {
		d.include(b)
	}
}

func (j *hashJoin) indexAll(side *joinSide) {
	j.retireBatches(side, len(side.deferred.batches), train.NoWatermark)
}

// expireDeferred retires every batch that has a row before the horizon, and all older ones.
func (j *hashJoin) expireDeferred(side *joinSide, horizon int64) {
	d := &side.deferred
	if d.earliestTime() >= horizon {
		return
	}
	count := len(d.batches)
	for d.batches[count-1].earliest >= horizon {
		count--
	}
	j.retireBatches(side, count, horizon)
}

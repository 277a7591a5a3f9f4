package sharedscan

import (
	"slices"
	"sort"
	"sync/atomic"
	"unsafe"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/layout"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// batch is some trains of a stream, of any number of commits, decoded end to end. Once dispatched it does not change.
type batch struct {
	scan       *Scan
	slots      []int // the stored column for each of its own
	rows       *train.Train
	trains     []batchedTrain
	watermarks [][]int64 // by column, after each train
	earlier    []Mark    // the watermarks before the first train, as far as they are known
	ticks      []int     // the trains with no rows
	ids        []int32   // by row, in the index that is sorting it
	sorted     []int32   // for each index in turn, the rows of each key

	bytes                   int64
	rowsBefore, bytesBefore int64 // in the scan's earlier batches
	holders                 atomic.Int64
}

type batchedTrain struct {
	stamp      commitlog.Stamp
	place      commitlog.Place
	start, end int32 // its rows
	lastOfRun  int32 // the index of the last train of its run
}

// A run is up to trainsPerRun consecutive trains of one commit. A subscriber whose results cannot show where
// trains were cut may take a run as one train.
const trainsPerRun = 64

// RunOf is the stamp that all the trains of a run have in common.
func RunOf(stamp commitlog.Stamp) commitlog.Stamp {
	stamp.Seq -= stamp.Seq % trainsPerRun
	return stamp
}

// newBatch gives an empty batch, which the caller holds.
func (s *Scan) newBatch(at *progress) *batch {
	b, _ := s.batches.Get().(*batch)
	if b == nil || !slices.Equal(b.slots, s.slots) {
		b = &batch{scan: s, slots: s.slots, rows: s.reader.NewTrain(), watermarks: make([][]int64, len(s.slots))}
	}
	b.rows.Reset()
	for i := range b.watermarks {
		b.watermarks[i] = b.watermarks[i][:0]
	}
	b.trains, b.ticks, b.sorted = b.trains[:0], b.ticks[:0], b.sorted[:0]
	b.bytes, b.rowsBefore, b.bytesBefore = 0, at.rows, at.bytes
	b.earlier = at.watermarks
	b.holders.Store(1)
	return b
}

func (b *batch) release() {
	if b.holders.Add(-1) == 0 {
		b.scan.manager.heldBytes.Add(-b.bytes)
		b.scan.batches.Put(b)
	}
}

// take adds the train that a reader has just found.
func (b *batch) take(reader *commitlog.Reader, stamp commitlog.Stamp, place commitlog.Place) error {
	t, err := layout.Read(reader, b.slots, b.scan.stream.Relation())
	if err != nil {
		return err
	}
	if t.Len == 0 {
		b.ticks = append(b.ticks, len(b.trains))
	}
	b.trains = append(b.trains, batchedTrain{stamp: stamp, place: place, start: int32(b.rows.Len), end: int32(b.rows.Len + t.Len)})
	for i, column := range t.Columns {
		makeRoom(b.rows.Columns[i], column)
		b.watermarks[i] = append(b.watermarks[i], column.Watermark)
		b.bytes += int64(len(column.Bytes) + 8*(t.Len+1))
	}
	b.rows.AppendRange(&t, 0, t.Len)
	b.bytes += int64(unsafe.Sizeof(batchedTrain{})) + 4*int64(t.Len)
	return nil
}

// makeRoom has a column grow by doubling, since append's smaller steps would copy it many times.
func makeRoom(v, more *train.Vector) {
	v.Ints, v.Floats = lists.Grow(v.Ints, len(more.Ints)), lists.Grow(v.Floats, len(more.Floats))
	v.Decimals = lists.Grow(v.Decimals, len(more.Decimals))
	v.Offsets, v.Bytes = lists.Grow(v.Offsets, len(more.Offsets)), lists.Grow(v.Bytes, len(more.Bytes))
}

// markRuns is called once the batch has all its trains. A tick is a run by itself.
func (b *batch) markRuns() {
	for i := len(b.trains) - 1; i >= 0; i-- {
		t := &b.trains[i]
		t.lastOfRun = int32(i)
		if i+1 < len(b.trains) {
			if next := &b.trains[i+1]; t.start < t.end && next.start < next.end && RunOf(t.stamp) == RunOf(next.stamp) {
				t.lastOfRun = next.lastOfRun
			}
		}
	}
}

func (b *batch) work() int64 { return int64(b.rows.Len + checkpoint.RowsPerTrain*len(b.trains)) }

func (b *batch) column(slot int) int { return slices.Index(b.slots, slot) }

// watermark is that of a stored column, or of ClockSlot, after a train.
func (b *batch) watermark(slot, index int) int64 {
	if slot == ClockSlot {
		return b.trains[index].stamp.Time
	}
	return b.watermarks[b.column(slot)][index]
}

// peak is the greater of a column's watermarks before and after a train.
func (b *batch) peak(column, index int) int64 {
	before := train.NoWatermark
	if index > 0 {
		before = b.watermarks[column][index-1]
	} else if i := slices.IndexFunc(b.earlier, func(last Mark) bool { return last.Slot == b.slots[column] }); i >= 0 {
		before = b.earlier[i].Watermark
	}
	return max(before, b.watermarks[column][index])
}

// rewinds reports whether a train lowers a watermark.
func (b *batch) rewinds(index int) bool {
	for column, watermarks := range b.watermarks {
		if b.peak(column, index) > watermarks[index] {
			return true
		}
	}
	return false
}

// lastWatermarks lists those that stand after the batch.
func (b *batch) lastWatermarks() (marks []Mark) {
	if len(b.trains) == 0 {
		return b.earlier
	}
	for column, slot := range b.slots {
		if watermark := b.watermarks[column][len(b.trains)-1]; watermark != train.NoWatermark {
			marks = append(marks, Mark{slot, watermark})
		}
	}
	return marks
}

// search finds the first train, from one index up to another, of which a test holds. It must hold of all later ones.
func (b *batch) search(from, to int, holds func(index int) bool) int {
	return from + sort.Search(to-from, func(i int) bool { return holds(from + i) })
}

// nextTick is the first train from an index on that has no rows, or else the end.
func (b *batch) nextTick(from int) int {
	if i, _ := slices.BinarySearch(b.ticks, from); i < len(b.ticks) {
		return b.ticks[i]
	}
	return len(b.trains)
}

// rowsUpTo counts the scan's rows before a train, or before the end.
func (b *batch) rowsUpTo(index int) int64 {
	if index == len(b.trains) {
		return b.rowsBefore + int64(b.rows.Len)
	}
	return b.rowsBefore + int64(b.trains[index].start)
}

package rank

import (
	"math"
	"slices"

	"aurora-sql/boxes/internal/ordered"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// finalTopN is a TopN whose partitions are sent whole and in order: at the end, or as the watermark
// passes their window.
type finalTopN struct {
	*topN
	bound      int            // the column of the window, or graph.None
	open       rowstore.Queue // keys, by their window
	isOpen     train.Bitmap   // by key: it is in that queue
	watermarks []int64        // by column
	sorter     keys.Sorter
	closing    []int32
}

func newFinalTopN(top *topN, node *graph.Box, spec *graph.TopN) *finalTopN {
	b := &finalTopN{
		topN: top, bound: graph.None, watermarks: slices.Repeat([]int64{train.NoWatermark}, len(node.Input(0).Columns)),
		sorter: keys.Sorter{Order: keys.Ascending(spec.Partition), Poll: top.out.Poll},
	}
	if spec.Pace == graph.ByPartition && node.Schema.Endless {
		b.bound = spec.Partition[0]
	}
	return b
}

func (b *finalTopN) Push(_ int, t *train.Train) error {
	if b.rows = b.onTimeRows(t); b.last > b.offset {
		b.admit(t, b.rows)
	}
	if b.bound == graph.None {
		return nil
	}
	for i, column := range t.Columns {
		b.watermarks[i] = column.Watermark
	}
	if watermark := b.watermarks[b.bound]; watermark != train.NoWatermark {
		if err := b.closeThrough(watermark - 1); err != nil {
			return err
		}
	}
	return b.out.Finish(func(column int) int64 { return min(b.watermarks[column], b.partitions.Store().Least(column)) })
}

func (b *finalTopN) onTimeRows(t *train.Train) []int32 {
	rows := b.rows[:0]
	if b.bound == graph.None || len(t.Columns[b.bound].Arrivals) == 0 {
		return lists.AppendUpTo(rows, t.Len)
	}
	for row := range t.Len {
		if b.windowOf(t, row) < t.Columns[b.bound].Arrival(row) {
			b.out.Late(t, row, b.bound)
		} else {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// windowOf is the window of a row. A row without one is given a window that only the end of the input closes.
func (b *finalTopN) windowOf(t *train.Train, row int) int64 {
	if b.bound == graph.None || t.Columns[b.bound].IsNull(row) {
		return math.MaxInt64
	}
	return t.Columns[b.bound].Ints[row]
}

func (b *finalTopN) admit(t *train.Train, rows []int32) {
	ids := b.partitions.KeysOf(t, rows)
	for i, key := range ids {
		if !b.isOpen.Has(int(key)) {
			b.isOpen.Add(int(key))
			b.open.Push(b.windowOf(t, int(rows[i])), key)
		}
	}
	b.keepBest(t, rows, ids)
}

func (b *finalTopN) End(int) error { return b.closeThrough(train.FinalWatermark) }

// closeThrough sends and forgets the partitions whose window is at or before a time.
func (b *finalTopN) closeThrough(time int64) error {
	b.closing = b.open.PopThrough(b.closing[:0], time)
	if err := b.sorter.Sort(lastRows{b.partitions}, b.closing); err != nil {
		return err
	}
	for _, key := range b.closing {
		if err := b.close(key); err != nil {
			return err
		}
	}
	if err := b.out.Flush(); err != nil {
		return err
	}
	b.partitions.Settled()
	return nil
}

// lastRows implements keys.Rows with one row of each partition, so that partitions can be sorted.
type lastRows struct{ partitions *ordered.Partitions }

func (l lastRows) At(key int32) (t *train.Train, row int) {
	return l.partitions.Row(l.partitions.Last(key))
}

// close sends a partition, and forgets it.
func (b *finalTopN) close(key int32) error {
	n, rank := b.partitions.At(key, 0), int32(1)
	for position := int32(1); n != rowstore.NoNode; position++ {
		if rank > b.offset {
			if err := b.send(n, rank, train.Insertion); err != nil {
				return err
			}
		}
		next := b.partitions.Step(n, rowstore.Forward)
		if next != rowstore.NoNode {
			rank = b.nextRank(n, rank, next, position)
		}
		n = next
	}
	b.partitions.DropPartition(key)
	b.isOpen.Remove(int(key))
	b.peerGroups[key] = 0
	return nil
}

func (b *finalTopN) Awaited(int) (watermark int64, waiting bool) {
	if b.bound == graph.None || b.open.Len() == 0 {
		return 0, false
	}
	first, _ := b.open.Peek()
	return saturating.Add(first, 1), true
}

func (b *finalTopN) Archive(a *state.Archive) {
	b.out.Archive(a)
	state.Numbers(a, &b.watermarks)
	b.open.Archive(a, b.archive(a))
	for key := 0; a.Restored() && key < b.partitions.KeySpan(); key++ {
		b.isOpen.Add(key)
	}
}

func (b *finalTopN) StateBytes() int {
	return b.bytes() + b.open.Bytes() + b.sorter.Bytes() + lists.Footprint(b.closing) + lists.Footprint(b.isOpen)
}

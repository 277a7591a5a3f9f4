package boxes

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// topNFinal is a TopN whose partitions are sent whole and in order: at the end, or as the watermark
// passes their window.
type topNFinal struct {
	*topN
	bound      int            // the column of the window, or graph.None
	open       rowstore.Queue // keys, by their window
	watermarks []int64        // by column
	sorter     keys.Sorter
	closing    []int32
}

func newTopNFinal(top *topN, node *graph.Box, spec *graph.TopN) *topNFinal {
	b := &topNFinal{
		topN: top, bound: graph.None, watermarks: slices.Repeat([]int64{train.NoWatermark}, len(top.columns)),
		sorter: keys.Sorter{Order: ascending(spec.Partition), Poll: top.out.Poll},
	}
	if spec.Pace == graph.ByPartition && node.Schema.Endless {
		b.bound = spec.Partition[0]
	}
	return b
}

func (b *topNFinal) Push(_ int, t *train.Train) error {
	if b.rows = b.timelyRows(t); b.last > b.offset {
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
	return b.out.finish(func(column int) int64 { return min(b.watermarks[column], b.store.Least(column)) })
}

func (b *topNFinal) timelyRows(t *train.Train) []int32 {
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

// windowOf puts a row that has none in a window that only the end closes.
func (b *topNFinal) windowOf(t *train.Train, row int) int64 {
	if b.bound == graph.None || t.Columns[b.bound].IsNull(row) {
		return math.MaxInt64
	}
	return t.Columns[b.bound].Ints[row]
}

func (b *topNFinal) admit(t *train.Train, rows []int32) {
	b.keysOf(t, rows, b.hash(t, rows))
	for i, key := range b.ids {
		if line := &b.lines[key]; !line.queued {
			line.queued = true
			b.open.Push(b.windowOf(t, int(rows[i])), key)
		}
	}
	b.keepBest(t, rows, b.ids)
}

func (b *topNFinal) End(int) error { return b.closeThrough(train.FinalWatermark) }

// closeThrough sends and forgets the partitions whose window is at or before a time.
func (b *topNFinal) closeThrough(time int64) error {
	b.closing = b.open.PopThrough(b.closing[:0], time)
	if err := b.sorter.Sort(lastRows{b.lineup}, b.closing); err != nil {
		return err
	}
	for _, key := range b.closing {
		if err := b.close(key); err != nil {
			return err
		}
	}
	if err := b.out.flush(); err != nil {
		return err
	}
	b.settled()
	return nil
}

// lastRows finds a row of each partition by its key.
type lastRows struct{ *lineup }

func (l lastRows) At(key int32) (t *train.Train, row int) { return l.row(l.lines[key].Last()) }

func (b *topNFinal) close(key int32) error {
	s := &b.lines[key].Sequence
	n, place := b.At(s, 0), int32(1)
	for position := int32(1); n != rowstore.NoNode; position++ {
		if place > b.offset {
			if err := b.send(n, place, added); err != nil {
				return err
			}
		}
		next := b.Step(n, rowstore.Forward)
		if next != rowstore.NoNode {
			place = b.nextPlace(n, place, next, position)
		}
		b.forget(n)
		n = next
	}
	b.table.Delete(key)
	b.lines[key] = line{}
	return nil
}

func (b *topNFinal) Awaited(int) (watermark int64, waiting bool) {
	if b.bound == graph.None || b.open.Len() == 0 {
		return 0, false
	}
	first, _ := b.open.Peek()
	return saturating.Add(first, 1), true
}

func (b *topNFinal) Archive(a *state.Archive) {
	b.out.archive(a)
	state.Numbers(a, &b.watermarks)
	b.open.Archive(a, b.archive(a))
	for key := 0; a.Restored() && key < len(b.lines); key++ {
		b.lines[key].queued = true
	}
}

func (b *topNFinal) StateBytes() int {
	return b.bytes() + b.open.Bytes() + b.sorter.Bytes() + lists.Footprint(b.closing)
}

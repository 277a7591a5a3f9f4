package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// overByOrder is an Over that is ordered by time. It sends each row as soon as the watermark, and the
// later rows that its calls look at, have made it final.
type overByOrder struct {
	*over
	partitionBy    []int
	table          *keys.Table
	partitions     []livePartition // by key
	partitionBytes int

	// These hold keys, not rows: those whose next row waits for a watermark, and all those that a
	// watermark will make it safe to forget.
	wakes, expiries rowstore.Queue

	// For each of the rows just released, its key and its position in its partition.
	ids       []int32
	positions []int64
	keyRows   *train.Train
	keyPlaces []int // all of its columns
}

type livePartition struct {
	overPartition
	waking bool // it is in wakes
}

// endOfInput is the watermark needed by a row that waits for more rows, and not for a time.
const endOfInput = train.FinalWatermark

func newOverByOrder(o *over, input graph.Schema, spec *graph.Over) *overByOrder {
	o.backlog = newBacklog(input, spec.Order, true, o.out.Outlet)
	o.store = o.backlog.store
	// Where every row waits for its peers it may as well do so in the backlog, unless an earlier row
	// could be waiting for it.
	looksAhead := o.needs.ahead > 0 || slices.ContainsFunc(o.frames, (*overFrame).countsRowsAhead)
	if !looksAhead && slices.ContainsFunc(o.frames, (*overFrame).includesPeers) {
		o.backlog.waitsForTies = true
	}
	keyTypes := columnTypes(input, spec.Partition)
	return &overByOrder{
		over: o, partitionBy: spec.Partition, table: keys.NewTable(keyTypes),
		keyRows: train.New(keyTypes), keyPlaces: lists.UpTo[int](len(keyTypes)),
	}
}

func (b *overByOrder) Push(_ int, t *train.Train) error {
	b.backlog.add(t)
	refs, err := b.backlog.release()
	if err != nil {
		return err
	}
	if err := b.advance(refs); err != nil {
		return err
	}
	b.expire()
	return b.finish()
}

func (b *overByOrder) End(int) error {
	refs, err := b.backlog.releaseAll()
	if err != nil {
		return err
	}
	if err := b.advance(refs); err != nil {
		return err
	}
	open := slices.DeleteFunc(lists.AppendUpTo(b.ids[:0], len(b.partitions)), func(key int32) bool { return !b.table.Has(key) })
	sorter := keys.Sorter{Order: ascending(b.partitionBy), Poll: b.out.Poll}
	if err := sorter.Sort(b, open); err != nil {
		return err
	}
	for _, key := range open {
		if err := b.sendRest(&b.partitions[key].overPartition); err != nil {
			return err
		}
	}
	b.table.Reset()
	b.partitions, b.partitionBytes, b.wakes, b.expiries = nil, 0, rowstore.Queue{}, rowstore.Queue{}
	return b.flush()
}

// At implements keys.Rows, with a row of each partition.
func (b *overByOrder) At(key int32) (t *train.Train, row int) {
	return b.store.At(b.partitions[key].last().ref)
}

func (b *overByOrder) watermark() int64 { return b.backlog.watermarks[b.backlog.time] }

// advance adds released rows to their partitions and sends all that is final, as nearly in time order
// as the calls allow.
func (b *overByOrder) advance(refs []rowstore.Ref) error {
	b.distribute(refs)
	for b.wakes.Len() > 0 {
		due, key := b.wakes.Peek()
		if due > b.watermark() {
			break
		}
		b.wakes.Pop()
		p := &b.partitions[key]
		p.waking = false
		if err := b.sendFinal(key, p.len()); err != nil {
			return err
		}
	}
	for i, key := range b.ids {
		if err := b.sendFinal(key, b.positions[i]+1); err != nil {
			return err
		}
	}
	return nil
}

func (b *overByOrder) distribute(refs []rowstore.Ref) {
	b.ids, b.positions = b.ids[:0], b.positions[:0]
	for rest := refs; len(rest) > 0; rest = rest[b.keyRows.Len:] {
		b.keyRows.Reset()
		b.keyRows.Len = b.store.Fit(rest)
		for i, column := range b.partitionBy {
			b.store.Locate(rest[:b.keyRows.Len]).AppendColumn(b.keyRows.Columns[i], column)
		}
		b.ids = b.table.Insert(b.ids, b.keyRows, b.keyPlaces)
	}
	b.partitions = lists.Extend(b.partitions, b.table.Span())
	for i, key := range b.ids {
		p := &b.partitions[key].overPartition
		before, isNew := p.bytes(), len(p.rows) == 0
		if isNew {
			b.open(p)
		}
		b.positions = append(b.positions, p.len())
		b.extend(p, refs[i])
		b.partitionBytes += p.bytes() - before
		if isNew && b.needs.memory != forEver {
			b.expiries.Push(b.expiry(p), key)
		}
	}
}

// sendFinal sends the final rows of a partition that come before a position.
func (b *overByOrder) sendFinal(key int32, end int64) error {
	p := &b.partitions[key]
	for !p.waking && p.sent < end {
		needed := b.finalAt(&p.overPartition)
		if needed == endOfInput {
			break
		}
		if needed > b.watermark() {
			p.waking = true
			b.wakes.Push(needed, key)
		} else if err := b.sendNext(&p.overPartition); err != nil {
			return err
		}
	}
	b.partitionBytes -= p.bytes()
	b.trim(&p.overPartition)
	b.partitionBytes += p.bytes()
	return nil
}

// finalAt is the watermark that makes a partition's next row final.
func (b *overByOrder) finalAt(p *overPartition) int64 {
	if b.needs.ahead >= p.len()-p.sent || p.at(p.sent).null {
		return endOfInput
	}
	needed := train.NoWatermark
	for _, frame := range b.frames {
		needed = max(needed, frame.finalAt(p))
	}
	return needed
}

// expiry is the watermark from which no row still to come can see any of a partition's rows.
func (b *overByOrder) expiry(p *overPartition) int64 {
	return saturating.Add(saturating.Add(p.last().value, b.needs.memory), 1)
}

// expire forgets the partitions that have nothing left to send or to be seen.
func (b *overByOrder) expire() {
	watermark := min(b.watermark(), endOfInput-1)
	b.ids = b.expiries.PopThrough(b.ids[:0], watermark)
	for _, key := range b.ids {
		p := &b.partitions[key].overPartition
		switch expiry := b.expiry(p); {
		case expiry > watermark:
			b.expiries.Push(expiry, key)
		case p.sent < p.len():
			b.expiries.Push(max(b.finalAt(p), watermark+1), key)
		default:
			b.close(p)
			b.table.Delete(key)
		}
	}
}

// Awaited may be too low for a row that, once released, turns out to need later ones.
func (b *overByOrder) Awaited(int) (watermark int64, waiting bool) {
	watermark, waiting = b.backlog.awaited()
	if b.wakes.Len() == 0 {
		return watermark, waiting
	}
	if due, _ := b.wakes.Peek(); !waiting || due < watermark {
		watermark = due
	}
	return watermark, true
}

func (b *overByOrder) Archive(a *state.Archive) {
	b.out.archive(a)
	refs, ids, slots := b.backlog.archive(a), b.table.Archive(a), b.archiveFrames(a)
	state.By(a, ids, &b.partitions, func(p *livePartition) {
		b.archivePartition(a, &p.overPartition, refs, slots)
		if state.Bool(a, &p.waking); a.Loading() {
			b.partitionBytes += p.bytes()
		}
	})
	b.wakes.Archive(a, ids)
	b.expiries.Archive(a, ids)
}

func (b *overByOrder) StateBytes() int {
	return b.bytes() + b.table.Bytes() + b.wakes.Bytes() + b.expiries.Bytes() +
		b.partitionBytes + lists.Footprint(b.partitions) + lists.Footprint(b.ids) + lists.Footprint(b.positions)
}

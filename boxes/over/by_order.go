package over

import (
	"slices"

	"aurora-sql/boxes/internal/reorder"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// byOrder is an Over that is ordered by time. It sends each row as soon as the watermark, and the
// later rows that its calls look at, have made it final.
type byOrder struct {
	*evaluator
	partitionBy    []int
	table          *keys.Table
	partitions     []livePartition // by key
	partitionBytes int

	// These queues hold keys. Wakeups has the partitions whose next row waits for a watermark, under that
	// watermark. Expiries has the partitions under the watermark at which they may be forgotten.
	wakeups, expiries rowstore.Queue

	// For each of the rows just released, its key and its position in its partition.
	ids       []int32
	positions []int64
	keyRows   *train.Train
	keyPlaces []int // every column of keyRows
}

type livePartition struct {
	partition
	waiting bool // it is in wakeups
}

// endOfInput is what finalAt gives for a row that waits for more rows, and not for a time.
const endOfInput = train.FinalWatermark

func newByOrder(o *evaluator, input graph.Schema, spec *graph.Over) *byOrder {
	// If every row has to wait for its peers, it may as well wait in the input buffer, unless an earlier row
	// could be waiting for it.
	looksAhead := o.needs.ahead > 0 || slices.ContainsFunc(o.frames, (*windowFrame).countsRowsAhead)
	waitForTies := !looksAhead && slices.ContainsFunc(o.frames, (*windowFrame).includesPeers)
	o.input = reorder.New(input, reorder.Options{Order: spec.Order, Timed: true, WaitForTies: waitForTies}, o.out.Outlet)
	o.store = o.input.Store()
	keyTypes := lists.Pick(input.Types(), spec.Partition)
	return &byOrder{
		evaluator: o, partitionBy: spec.Partition, table: keys.NewTable(keyTypes),
		keyRows: train.New(keyTypes), keyPlaces: lists.UpTo[int](len(keyTypes)),
	}
}

func (b *byOrder) Push(_ int, t *train.Train) error {
	b.input.Add(t)
	refs, err := b.input.Release()
	if err != nil {
		return err
	}
	if err := b.advance(refs); err != nil {
		return err
	}
	b.expire()
	return b.finish()
}

func (b *byOrder) End(int) error {
	refs, err := b.input.ReleaseAll()
	if err != nil {
		return err
	}
	if err := b.advance(refs); err != nil {
		return err
	}
	open := slices.DeleteFunc(lists.AppendUpTo(b.ids[:0], len(b.partitions)), func(key int32) bool { return !b.table.Has(key) })
	sorter := keys.Sorter{Order: keys.Ascending(b.partitionBy), Poll: b.out.Poll}
	if err := sorter.Sort(b, open); err != nil {
		return err
	}
	for _, key := range open {
		if err := b.sendRest(&b.partitions[key].partition); err != nil {
			return err
		}
	}
	b.table.Reset()
	b.partitions, b.partitionBytes, b.wakeups, b.expiries = nil, 0, rowstore.Queue{}, rowstore.Queue{}
	return b.flush()
}

// At implements keys.Rows, with a row of each partition.
func (b *byOrder) At(key int32) (t *train.Train, row int) {
	return b.store.At(b.partitions[key].last().ref)
}

func (b *byOrder) watermark() int64 { return b.input.InputWatermark() }

// advance adds released rows to their partitions and sends all that is final, as nearly in time order
// as the calls allow.
func (b *byOrder) advance(refs []rowstore.Ref) error {
	b.distribute(refs)
	for b.wakeups.Len() > 0 {
		due, key := b.wakeups.Peek()
		if due > b.watermark() {
			break
		}
		b.wakeups.Pop()
		p := &b.partitions[key]
		p.waiting = false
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

func (b *byOrder) distribute(refs []rowstore.Ref) {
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
		p := &b.partitions[key].partition
		before, isNew := p.bytes(), len(p.rows) == 0
		if isNew {
			b.open(p)
		}
		b.positions = append(b.positions, p.len())
		b.extend(p, refs[i])
		b.partitionBytes += p.bytes() - before
		if isNew && b.needs.lifetime != unbounded {
			b.expiries.Push(b.expiry(p), key)
		}
	}
}

// sendFinal sends the final rows of a partition that come before a position.
func (b *byOrder) sendFinal(key int32, end int64) error {
	p := &b.partitions[key]
	for !p.waiting && p.sent < end {
		needed := b.finalAt(&p.partition)
		if needed == endOfInput {
			break
		}
		if needed > b.watermark() {
			p.waiting = true
			b.wakeups.Push(needed, key)
		} else if err := b.sendNext(&p.partition); err != nil {
			return err
		}
	}
	b.partitionBytes -= p.bytes()
	b.trim(&p.partition)
	b.partitionBytes += p.bytes()
	return nil
}

// finalAt is the watermark that makes a partition's next row final.
func (b *byOrder) finalAt(p *partition) int64 {
	if b.needs.ahead >= p.len()-p.sent || p.at(p.sent).null {
		return endOfInput
	}
	needed := train.NoWatermark
	for _, frame := range b.frames {
		needed = max(needed, frame.finalAt(p))
	}
	return needed
}

// expiry is the watermark from which no future row can see any of a partition's rows.
func (b *byOrder) expiry(p *partition) int64 {
	return saturating.Add(saturating.Add(p.last().value, b.needs.lifetime), 1)
}

// expire forgets the partitions that have no rows left to send, and none that a future row can see.
func (b *byOrder) expire() {
	watermark := min(b.watermark(), endOfInput-1)
	b.ids = b.expiries.PopThrough(b.ids[:0], watermark)
	for _, key := range b.ids {
		p := &b.partitions[key].partition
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
func (b *byOrder) Awaited(int) (watermark int64, waiting bool) {
	watermark, waiting = b.input.Awaited()
	if b.wakeups.Len() == 0 {
		return watermark, waiting
	}
	if due, _ := b.wakeups.Peek(); !waiting || due < watermark {
		watermark = due
	}
	return watermark, true
}

func (b *byOrder) Archive(a *state.Archive) {
	b.out.Archive(a)
	refs, ids, slots := b.input.Archive(a), b.table.Archive(a), b.archiveFrames(a)
	state.By(a, ids, &b.partitions, func(p *livePartition) {
		b.archivePartition(a, &p.partition, refs, slots)
		if state.Bool(a, &p.waiting); a.Loading() {
			b.partitionBytes += p.bytes()
		}
	})
	b.wakeups.Archive(a, ids)
	b.expiries.Archive(a, ids)
}

func (b *byOrder) StateBytes() int {
	return b.bytes() + b.table.Bytes() + b.wakeups.Bytes() + b.expiries.Bytes() +
		b.partitionBytes + lists.Footprint(b.partitions) + lists.Footprint(b.ids) + lists.Footprint(b.positions)
}

package sharedscan

import (
	"math"
	"slices"

	"aurora-sql/exec/layout"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Peeked is what Peek has found.
type Peeked uint8

// The results of Peek.
const (
	Nothing  Peeked = iota // no train within the limit concerns the subscriber
	Ready                  // Next will return a train
	Pending                // the scan has yet to get to the limit, and no train will come before the stamp
	Detached               // the subscriber has to read the log by itself
)

// Peek looks for the next train whose position is within a limit, and gives its stamp.
func (sub *Subscriber) Peek(limit int64) (commitlog.Stamp, Peeked) {
	found := Nothing
	if !sub.peeked {
		found = sub.peek(limit)
	} else if sub.next.Position <= limit {
		found = Ready
	}
	return sub.next, found
}

func (sub *Subscriber) peek(limit int64) Peeked {
	at := sub.scan.progress.Load() // first, so that the inbox has all that it covers
	sub.mu.Lock()
	defer sub.mu.Unlock()
	if sub.detached {
		return Detached
	}
	for ; len(sub.inbox) > 0; sub.pop() {
		p := &sub.inbox[0]
		if sub.skip(p); p.at == len(p.batch.trains) {
			continue
		}
		if sub.next = p.batch.trains[p.at].stamp; sub.next.Position > limit {
			return Nothing
		}
		if sub.take(p, limit); p.at == len(p.batch.trains) {
			sub.pop()
		}
		return Ready
	}
	if limit < sub.from || sub.scan.reached(at, limit) == limit {
		return Nothing
	}
	if sub.next = at.next; at.next.Position < sub.from {
		sub.next = startOf(sub.from)
	}
	return Pending
}

// HasPeeked reports whether Peek has taken a train that Next has yet to return. To unsubscribe now would lose it.
func (sub *Subscriber) HasPeeked() bool { return sub.peeked }

// skip moves on to the next train that concerns the subscriber, or to the end of the batch.
func (sub *Subscriber) skip(p *delivery) {
	b, end := p.batch, len(p.batch.trains)
	if p.more != nil {
		p.rows, p.more = slices.Concat(append(p.more, p.rows)...), nil
		slices.Sort(p.rows)
	}
	if b.trains[p.at].stamp.Position < sub.from {
		p.at = b.search(p.at, end, func(i int) bool { return b.trains[i].stamp.Position >= sub.from })
		sub.counted.Store(b.rowsUpTo(p.at))
		earlier, _ := slices.BinarySearch(p.rows, int32(b.rowsUpTo(p.at)-b.rowsBefore))
		p.rows = p.rows[earlier:]
	}
	if sub.request.Key == nil || p.at == end {
		return
	}
	if len(p.rows) > 0 {
		end = b.search(p.at, end, func(i int) bool { return b.trains[i].end > p.rows[0] })
	}
	end = min(end, b.nextTick(p.at))
	// Within a run, the rows will bring a later watermark with them.
	if end > p.at && (!sub.request.Merges || end > int(b.trains[p.at].lastOfRun)) {
		for _, wanted := range sub.consumer.Marks() {
			end = b.search(p.at, end, func(i int) bool { return b.watermark(wanted.Slot, i) >= wanted.Watermark })
		}
	}
	p.at = end
	sub.count(b.rowsUpTo(p.at))
}

// lastToTake is the last of the trains that may be taken as one with the next.
func (sub *Subscriber) lastToTake(p *delivery, limit int64) int {
	b := p.batch
	if !sub.request.Merges {
		return p.at
	}
	last := int(b.trains[p.at].lastOfRun)
	if last+1 < len(b.trains) {
		if closing, through, ok := sub.consumer.MergeLimit(sub.next, limit); ok {
			last = max(last, b.search(p.at, b.nextTick(p.at), func(i int) bool {
				return b.trains[i].stamp.Position > through || b.watermark(closing.Slot, i) >= closing.Watermark
			})-1)
		}
	}
	if len(p.rows) > train.TargetRows {
		last = b.search(p.at, last, func(i int) bool { return b.trains[i].end >= p.rows[train.TargetRows] })
	}
	return last
}

// take copies the subscriber's part of the next train, and of those that may be merged with it.
func (sub *Subscriber) take(p *delivery, limit int64) {
	b, last := p.batch, sub.lastToTake(p, limit)
	if sub.out == nil {
		sub.out = train.New(sub.request.Types)
	}
	start, end := b.trains[p.at].start, b.trains[last].end
	taken, _ := slices.BinarySearch(p.rows, end)
	sub.picked, p.rows = append(sub.picked[:0], p.rows[:taken]...), p.rows[taken:]

	// How far a box goes back depends on how far the watermark had got, perhaps in trains that were skipped.
	p.sawPeak = !p.sawPeak && sub.request.Key != nil && start == end && b.rewinds(last)

	var columns [8]*train.Vector
	stored := train.Train{Columns: columns[:0], Len: b.rows.Len, Diffs: b.rows.Diffs}
	sub.out.Reset()
	for i, slot := range sub.request.Columns {
		column := b.column(slot)
		stored.Columns, sub.out.Columns[i].Watermark = append(stored.Columns, b.rows.Columns[column]), b.watermarks[column][last]
		if p.sawPeak {
			sub.out.Columns[i].Watermark = b.peak(column, last)
		}
	}
	if sub.request.Key == nil {
		sub.out.AppendRange(&stored, int(start), int(end))
	} else {
		sub.out.AppendRows(&stored, sub.picked)
	}
	sub.next = b.trains[last].stamp
	sub.source = provenance{place: b.trains[p.at].place, start: start, end: end}
	sub.peeked, sub.through, p.at = true, b.rowsUpTo(last+1), last+1
	if p.sawPeak {
		p.at = last // the train itself comes next
	}
}

// Next returns the train that Peek has found, which is valid until the next Peek. A tick is one that was stored with no rows.
func (sub *Subscriber) Next() (t *train.Train, isTick bool) {
	sub.count(sub.through - int64(sub.out.Len))
	sub.counted.Store(sub.through)
	sub.peeked = false
	return sub.out, sub.source.start == sub.source.end
}

// provenance is the stored trains from which a subscriber's train was taken.
type provenance struct {
	place      commitlog.Place
	start, end int32 // their rows, in the batch
	// These are set by Whole.
	reader   *commitlog.Reader
	from, to int32 // the rows of the train that it is on
	position int64 // of that train
}

// Whole finds in the log, with all the stream's columns, a row of the train that Next last returned. It gives nil if it cannot.
func (sub *Subscriber) Whole(row int) (*train.Train, int) {
	p := &sub.source
	wanted := p.start + int32(row)
	if sub.request.Key != nil {
		wanted = sub.picked[row]
	}
	if p.reader == nil || wanted < p.from {
		p.reader, p.from, p.to = sub.scan.stream.Stored().NewReaderAt(p.place, nil), p.start, p.start
	}
	for p.to <= wanted {
		stamp, _, _ := p.reader.Peek(math.MaxInt64)
		t, _ := p.reader.Next()
		if t == nil {
			return nil, 0
		}
		p.from, p.to, p.position = p.to, p.to+int32(t.Len), stamp.Position
	}
	return layout.Whole(p.reader, sub.scan.stream.Relation()), int(wanted - p.from)
}

// WholePosition is the position of the row that Whole last found. It may be earlier than that of a merged train.
func (sub *Subscriber) WholePosition() int64 { return sub.source.position }

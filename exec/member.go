package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// idleTrainBytes is the most that a sleeping member keeps of the train that it last lent.
const idleTrainBytes = 16 << 10

// member is a scan's place in a feed. One with a key takes only its own rows, and passes over every train
// that would change nothing: that has none of those, is no tick, and reaches none of the scan's marks.
type member struct {
	feed    *feed
	scan    *scan
	wake    func()
	from    int64 // the first position that it is dealt
	asleep  atomic.Bool
	counted atomic.Int64 // the feed's rows that the meters of its boxes cover

	// These are the feed's.
	serial  int64
	seat    int // its place among those awake, from 1
	alarms  []mark
	offered selection // of the batch being dealt

	mu       sync.Mutex
	inbox    []parcel
	expelled bool
	resume   commitlog.Place // once it is
	resumeAt int64           // the feed's rows before that

	// These belong to whoever drives the pipeline.
	out     *train.Train
	peeked  bool  // out has yet to be lent
	through int64 // the feed's rows up to its end
	source  provenance
	picked  []int32 // its rows, numbered as in the batch, unless it has them all
}

// parcel is what is left of a batch for one member.
type parcel struct {
	batch *batch
	at    int // the next train
	// sawPeak says that the scan has been shown the watermarks which that train takes back.
	sawPeak bool
	selection
}

// selection is rows of a batch, as a list for each key.
type selection struct {
	rows []int32
	more [][]int32
}

func (m *member) offer(rows []int32) {
	if m.offered.rows == nil {
		m.offered.rows = rows
	} else {
		m.offered.more = append(m.offered.more, rows)
	}
}

// receive adds a batch, with the rows that have been offered, and gives the size of the earlier ones that it still holds.
func (m *member) receive(b *batch) (backlog int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inbox, m.offered = append(m.inbox, parcel{batch: b, selection: m.offered}), selection{}
	return b.bytesBefore - m.inbox[0].batch.bytesBefore
}

// abandon gives up the batches, given how far the feed has got.
func (m *member) abandon(d *dealt) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.expelled, m.resume, m.resumeAt = true, d.place.NotBefore(m.from, d.next.Position), d.rows
	if len(m.inbox) > 0 {
		p := m.inbox[0]
		next := p.batch.trains[p.at]
		m.resume, m.resumeAt = next.place.NotBefore(m.from, next.stamp.Position), p.batch.rowsUpTo(p.at)
		if next.stamp.Position < m.from {
			m.resumeAt = m.counted.Load()
		}
	}
	for len(m.inbox) > 0 {
		m.pop()
	}
}

func (m *member) pop() {
	m.inbox[0].batch.release()
	m.inbox = slices.Delete(m.inbox, 0, 1)
}

// peek is scan.peek, unless the member has been expelled. Where the feed has yet to deal all up to the
// limit, it reports a train that the scan must wait for.
func (m *member) peek(limit int64) (ok, expelled bool) {
	s := m.scan
	if m.peeked {
		return s.next.Position <= limit, false
	}
	d := m.feed.dealt.Load() // first, so that the inbox has all that it covers
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.expelled {
		return false, true
	}
	for ; len(m.inbox) > 0; m.pop() {
		p := &m.inbox[0]
		if m.skip(p); p.at == len(p.batch.trains) {
			continue
		}
		if s.next = p.batch.trains[p.at].stamp; s.next.Position > limit {
			return false, false
		}
		if m.take(p, limit); p.at == len(p.batch.trains) {
			m.pop()
		}
		return true, false
	}
	if limit < m.from || m.feed.reached(d, limit) == limit {
		return false, false
	}
	if s.next, s.starved = d.next, true; d.next.Position < m.from {
		s.next = startOf(m.from)
	}
	return true, false
}

// skip moves on to the next train that concerns the scan, or to the end of the batch.
func (m *member) skip(p *parcel) {
	b, end := p.batch, len(p.batch.trains)
	if p.more != nil {
		p.rows, p.more = slices.Concat(append(p.more, p.rows)...), nil
		slices.Sort(p.rows)
	}
	if b.trains[p.at].stamp.Position < m.from {
		p.at = b.search(p.at, end, func(i int) bool { return b.trains[i].stamp.Position >= m.from })
		m.counted.Store(b.rowsUpTo(p.at))
		earlier, _ := slices.BinarySearch(p.rows, int32(b.rowsUpTo(p.at)-b.rowsBefore))
		p.rows = p.rows[earlier:]
	}
	if m.scan.key == nil || p.at == end {
		return
	}
	if len(p.rows) > 0 {
		end = b.search(p.at, end, func(i int) bool { return b.trains[i].end > p.rows[0] })
	}
	end = min(end, b.nextTick(p.at))
	// Within a run, the rows will bring a later watermark with them.
	if end > p.at && (!m.scan.merges || end > int(b.trains[p.at].lastOfRun)) {
		for _, wanted := range m.scan.marks() {
			end = b.search(p.at, end, func(i int) bool { return b.watermark(wanted.slot, i) >= wanted.watermark })
		}
	}
	p.at = end
	m.count(b.rowsUpTo(p.at))
}

// lastToTake is the last of the trains that may be taken as one with the next.
func (m *member) lastToTake(p *parcel, limit int64) int {
	b, s := p.batch, m.scan
	if !s.merges {
		return p.at
	}
	last := int(b.trains[p.at].lastOfRun)
	if last+1 < len(b.trains) {
		if closing, through, ok := s.absorbs(limit); ok {
			last = max(last, b.search(p.at, b.nextTick(p.at), func(i int) bool {
				return b.trains[i].stamp.Position > through || b.watermark(closing.slot, i) >= closing.watermark
			})-1)
		}
	}
	if len(p.rows) > train.TargetRows {
		last = b.search(p.at, last, func(i int) bool { return b.trains[i].end >= p.rows[train.TargetRows] })
	}
	return last
}

// take copies the scan's part of the next train, and of those that may go with it.
func (m *member) take(p *parcel, limit int64) {
	b, s, last := p.batch, m.scan, m.lastToTake(p, limit)
	if m.out == nil {
		m.out = train.New(s.node.box.Schema.Types())
	}
	start, end := b.trains[p.at].start, b.trains[last].end
	taken, _ := slices.BinarySearch(p.rows, end)
	m.picked, p.rows = append(m.picked[:0], p.rows[:taken]...), p.rows[taken:]

	// How far a box goes back depends on how far the watermark had got, in trains that the scan may have passed over.
	p.sawPeak = !p.sawPeak && s.key != nil && start == end && b.takesBack(last)

	var columns [8]*train.Vector
	stored := train.Train{Columns: columns[:0], Len: b.rows.Len, Diffs: b.rows.Diffs}
	m.out.Reset()
	for i, slot := range s.spec.Columns {
		column := b.column(slot)
		stored.Columns, m.out.Columns[i].Watermark = append(stored.Columns, b.rows.Columns[column]), b.watermarks[column][last]
		if p.sawPeak {
			m.out.Columns[i].Watermark = b.peak(column, last)
		}
	}
	if s.key == nil {
		m.out.AppendRange(&stored, int(start), int(end))
	} else {
		m.out.AppendRows(&stored, m.picked)
	}
	s.next = b.trains[last].stamp
	m.source = provenance{place: b.trains[p.at].place, start: start, end: end}
	m.peeked, m.through, p.at = true, b.rowsUpTo(last+1), last+1
	if p.sawPeak {
		p.at = last // the train itself comes next
	}
}

// next lends the train that peek has found.
func (m *member) next() (t *train.Train, isTick bool) {
	m.count(m.through - int64(m.out.Len))
	m.counted.Store(m.through)
	m.peeked = false
	return m.out, m.source.start == m.source.end
}

// count has the meters show the rows passed over, up to so many of the feed's, as read and filtered out.
func (m *member) count(upTo int64) {
	if passed := upTo - m.counted.Load(); passed > 0 && m.scan.key != nil {
		m.counted.Store(upTo)
		n := m.scan.node
		n.rowsIn.Add(passed)
		n.rowsOut.Add(passed)
		n.arcs[0].to.rowsIn.Add(passed)
	}
}

// provenance is the stored trains from which a member's was taken.
type provenance struct {
	place      commitlog.Place
	start, end int32 // their rows, in the batch
	// These are for rejected rows.
	reader   *commitlog.Reader
	from, to int32 // the rows of the train that it is on
	position int64 // of that train
}

// whole finds a row of the train that was last lent in the log, with all the stream's columns. It gives nil if it cannot.
func (m *member) whole(row int) (*train.Train, int) {
	p := &m.source
	wanted := p.start + int32(row)
	if m.scan.key != nil {
		wanted = m.picked[row]
	}
	if p.reader == nil || wanted < p.from {
		p.reader, p.from, p.to = m.feed.stream.stored.NewReaderAt(p.place, nil), p.start, p.start
	}
	for p.to <= wanted {
		stamp, _, _ := p.reader.Peek(never)
		t, _ := p.reader.Next()
		if t == nil {
			return nil, 0
		}
		p.from, p.to, p.position = p.to, p.to+int32(t.Len), stamp.Position
	}
	t, _ := p.reader.Whole()
	return t, int(wanted - p.from)
}

// sleep has the member dealt nothing until a batch concerns it, unless it has more to do. The query's output must be visible.
func (m *member) sleep() {
	f, p := m.feed, m.scan.node.pipeline
	if m.peeked || m.scan.reader != nil || m.asleep.Load() && m.scan.key == nil {
		return
	}
	marks := m.scan.marks()
	f.mu.Lock()
	defer f.mu.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	d := f.dealt.Load()
	if len(m.inbox) > 0 || m.expelled || p.done.Load() < p.wanted.Load() || f.reached(d, m.from-1) < m.from-1 {
		return
	}
	if !slices.Equal(marks, m.alarms) {
		f.alarms.set(m, marks)
	}
	f.dropAwake(m)
	m.asleep.Store(true)
	m.count(d.rows)
	if m.source.reader = nil; m.out != nil && m.out.Footprint() > idleTrainBytes {
		m.out, m.picked = nil, nil
	}
}

// rouse has the pipeline run after each turn of the feed, until it sleeps again. Any goroutine may call it.
func (m *member) rouse() {
	m.feed.mu.Lock()
	slept := m.asleep.Load()
	if slept {
		m.feed.keepAwake(m)
	}
	m.feed.mu.Unlock()
	if slept {
		m.wake() // a turn may just have passed it by
	}
}

package exec

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/storage/commitlog"
)

// feed reads a stream once for the many scans that follow it, its members. It takes turns with the
// persistent queries. In each it decodes a batch of trains, and deals that to the members whom it
// concerns. The others sleep, and cost nothing.
//
// A feed waits for nobody. A member that falls behind is expelled, reads the log by itself, and joins
// again when it has caught up. Locks are taken in the order reading, mu, member.mu.
type feed struct {
	engine    *Engine
	stream    *stream
	task      task
	pace      pace
	turns     broadcast
	followers atomic.Int64 // the live scans of the stream, members or not
	dealt     atomic.Pointer[dealt]
	batches   sync.Pool
	lull      lull

	reading     sync.Mutex // held for a turn, and to join or quit
	members     map[*member]bool
	unkeyed     map[*member]bool
	indexes     []*keyIndex
	uses        map[int]int // how many members read each column
	pacing      int         // how many are persistent queries, for which writers are slowed
	slots       []int       // the columns of the reader
	reader      *commitlog.Reader
	query       *catalog.Query // the stream's, when the first member joined
	unsubscribe func()
	joins       int64
	savedAt     int64 // the work that had been dealt when the members were last to be saved
	woken       []*member

	mu     sync.Mutex
	awake  []*member
	alarms alarms
}

// dealt is how far a feed has got.
type dealt struct {
	place             commitlog.Place
	next              commitlog.Stamp // no later than that of the train at the place
	last              int64           // the position of the train before it
	rows, bytes, work int64           // of all the batches so far
	watermarks        []mark          // after those
}

func (f *feed) init(e *Engine, s *stream) {
	f.engine, f.stream, f.task.run = e, s, f.turn
	f.pace = pace{engine: e, reads: []*stream{s}, moved: &f.turns}
}

func (f *feed) wake() { f.engine.scheduler.wake(&f.task) }

// reached is the last position, up to a complete one, of which all trains had been dealt.
func (f *feed) reached(d *dealt, position int64) int64 {
	if d.next.Position > position || d.next.Position > f.stream.stored.Last().Position {
		return position
	}
	return d.next.Position - 1
}

// admit makes a member of a scan that wants the positions from one on. It is dealt those that the feed
// has not begun. A feed that has read nothing will go back for a member that is replaying.
func (f *feed) admit(m *member, from int64, replays bool) {
	f.reading.Lock()
	defer f.reading.Unlock()
	defer f.wake()
	if len(f.members) == 0 {
		f.members, f.unkeyed, f.uses = map[*member]bool{}, map[*member]bool{}, map[int]int{}
		f.query, f.unsubscribe, f.savedAt = f.stream.relation().Query, f.stream.subscribe(f.wake), 0
	}
	if len(f.members) == 0 || replays && f.reader == nil && from < f.dealt.Load().next.Position {
		f.dealt.Store(&dealt{place: commitlog.PlaceOf(from), next: startOf(from), last: from - 1})
	}
	d := f.dealt.Load()
	f.joins++
	f.members[m], m.serial, m.from = true, f.joins, max(from, d.last+1)
	m.counted.Store(d.rows)
	f.enlist(m, +1)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.keepAwake(m)
}

// startOf precedes the stamps of a position's trains.
func startOf(position int64) commitlog.Stamp { return commitlog.Stamp{Position: position, Seq: -1} }

// enlist adds what a member reads to what the feed does, or takes it away.
func (f *feed) enlist(m *member, sign int) {
	for _, slot := range m.scan.spec.Columns {
		if f.uses[slot] += sign; f.uses[slot] == 0 {
			delete(f.uses, slot)
		}
	}
	if m.scan.node.pipeline.pacesWriters {
		f.pacing += sign
	}
	switch key := m.scan.key; {
	case key == nil && sign > 0:
		f.unkeyed[m] = true
	case key == nil:
		delete(f.unkeyed, m)
	case sign > 0:
		f.indexFor(key).add(m)
	default:
		f.indexFor(key).remove(m)
		f.indexes = slices.DeleteFunc(f.indexes, func(x *keyIndex) bool { return x.table.Len() == 0 })
	}
}

// remove ends a membership, unless it has ended.
func (f *feed) remove(m *member) {
	f.reading.Lock()
	defer f.reading.Unlock()
	f.expel(m)
}

// expel leaves a member the place from which to read on by itself. The caller holds reading.
func (f *feed) expel(m *member) {
	if !f.members[m] {
		return
	}
	f.enlist(m, -1)
	f.dismiss(m)
	if delete(f.members, m); len(f.members) == 0 {
		f.stopReading()
	}
}

func (f *feed) dismiss(m *member) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.alarms.set(m, nil)
	f.dropAwake(m)
	m.asleep.Store(false)
	m.abandon(f.dealt.Load())
}

// stopReading is for a feed that has lost its last member.
func (f *feed) stopReading() {
	f.unsubscribe()
	f.closeReader()
	f.pace.set(false)
	f.turns.notify()
}

func (f *feed) closeReader() {
	if f.reader != nil {
		f.reader.Close()
		f.reader = nil
	}
}

// turn deals one batch. If anything is amiss it sends all the members off to find that for themselves.
func (f *feed) turn() (more bool) {
	f.reading.Lock()
	defer f.reading.Unlock()
	if len(f.members) == 0 || f.inLull() {
		return false
	}
	defer f.turns.notify()
	err := guard.Run(f.engine.logger, "a shared scan", func() (err error) {
		more, err = f.dealNext()
		return err
	})
	if err != nil {
		f.disband()
	}
	return more
}

var errReplaced = errors.New("the stream's query has been replaced")

func (f *feed) dealNext() (more bool, err error) {
	head, before := f.engine.log.Head(), f.dealt.Load().last
	b, after, more, err := f.read(head.Position)
	if err != nil {
		return false, err
	}
	if f.stream.relation().Query != f.query {
		return false, errReplaced
	}
	f.pace.update(b.work(), more && f.pacing > 0 && head.Time-after.next.Time > toleratedLag)
	if f.deal(b, after); !more && after.last > before {
		f.beginLull(len(f.woken))
	}
	return more, nil
}

// disband expels all the members. It throws the indexes and the alarms away whole, since a panic may have
// left them half changed. The caller holds reading.
func (f *feed) disband() {
	f.mu.Lock()
	members := f.members
	for m := range members {
		m.seat = 0
		m.asleep.Store(false)
		m.abandon(f.dealt.Load())
	}
	f.members, f.indexes, f.awake, f.alarms, f.pacing = nil, nil, nil, alarms{}, 0
	f.mu.Unlock()
	f.stopReading()
	for m := range members {
		m.wake()
	}
}

// read decodes the trains that are complete, or as many as make a batch.
func (f *feed) read(head int64) (b *batch, after *dealt, more bool, err error) {
	limit, err := f.stream.frontier(head)
	if err != nil {
		return nil, nil, false, err
	}
	d := *f.dealt.Load()
	if f.reader == nil || len(f.slots) != len(f.uses) || slices.ContainsFunc(f.slots, func(slot int) bool { return f.uses[slot] == 0 }) {
		f.closeReader()
		f.slots = slices.Sorted(maps.Keys(f.uses))
		f.reader = f.stream.stored.NewReaderAt(d.place, f.slots)
	}
	b = f.newBatch(&d)
	for {
		var next commitlog.Stamp
		if next, more, err = f.reader.Peek(max(limit, d.last)); err != nil {
			return nil, nil, false, err
		}
		if d.place = f.reader.Place(); !more {
			d.next = startOf(max(limit+1, d.last+1, d.next.Position))
			break
		}
		if d.next = next; b.bytes >= f.engine.batchBytes {
			break
		}
		if err := b.take(f.reader, next, d.place); err != nil {
			return nil, nil, false, err
		}
		d.last = next.Position
	}
	b.markRuns()
	d.watermarks = b.lastWatermarks()
	d.rows, d.bytes, d.work = d.rows+int64(b.rows.Len), d.bytes+b.bytes, d.work+b.work()
	return b, &d, more, nil
}

package exec

import (
	"cmp"
	"math"

	"github.com/tidwall/btree"
)

const (
	// maxBatchBytes is large so that, when the members cannot keep up, each has several commits to work on
	// while its boxes are in the processor's cache.
	maxBatchBytes = 16 << 20
	// batchesBehind is how many full batches a member may have yet to read, and batchesInAll how many all feeds may hold.
	batchesBehind, batchesInAll = 3, 8
)

// batchBytes keeps all batches together within a sixteenth of a memory budget.
func batchBytes(budget int64) int64 { return min(maxBatchBytes, budget/16/batchesInAll) }

// deal hands a batch to the members that are awake, and to those that it wakes. The caller holds reading.
func (f *feed) deal(b *batch, after *dealt) {
	e := f.engine
	backlog := min(batchesBehind*e.batchBytes, batchesInAll*e.batchBytes-e.batched.Load())
	e.batched.Add(b.bytes)
	for _, x := range f.indexes {
		x.sort(b)
	}
	behind := f.handOut(b, after, backlog)
	b.release()
	for _, m := range behind {
		f.expel(m)
	}
	f.countReplay(after)
	for _, m := range f.woken {
		m.wake()
	}
	clear(f.woken)
}

// handOut gives the members that now have more than a backlog to read.
func (f *feed) handOut(b *batch, after *dealt, backlog int64) (behind []*member) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(b.trains) > 0 {
		f.wakeFor(b)
		b.holders.Add(int64(len(f.awake)))
		for _, m := range f.awake {
			if m.receive(b) > max(backlog, 0) {
				behind = append(behind, m)
			}
		}
	}
	f.dealt.Store(after)
	f.woken = append(f.woken[:0], f.awake...)
	return behind
}

// wakeFor wakes the members whom a batch concerns. The caller holds mu.
func (f *feed) wakeFor(b *batch) {
	for _, x := range f.indexes {
		for _, id := range x.found {
			for _, m := range x.members[id] {
				f.keepAwake(m)
				m.offer(b.sorted[x.spans[id].start:x.spans[id].end])
			}
		}
	}
	concerned := f.unkeyed
	if len(b.ticks) > 0 {
		concerned = f.members
	}
	for m := range concerned {
		f.keepAwake(m)
	}
	for _, slot := range append(b.slots[:len(b.slots):len(b.slots)], clockSlot) {
		f.alarms.each(slot, b.watermark(slot, len(b.trains)-1), f.keepAwake)
	}
}

// keepAwake has a member dealt every batch, and woken after every turn. The caller holds mu.
func (f *feed) keepAwake(m *member) {
	if m.seat == 0 {
		m.asleep.Store(false)
		f.awake = append(f.awake, m)
		m.seat = len(f.awake)
	}
}

func (f *feed) dropAwake(m *member) {
	if m.seat == 0 {
		return
	}
	last := len(f.awake) - 1
	f.awake[m.seat-1], f.awake[last].seat = f.awake[last], m.seat
	f.awake[last], f.awake, m.seat = nil, f.awake[:last], 0
}

// rowsPerSleeper is about how many rows a feed deals in the time that it takes to save a small query.
const rowsPerSleeper = 32 << 10

// countReplay has the members saved now and then, however few rows are theirs, or a restart would have to
// go through the whole stream to find those. The caller holds reading.
func (f *feed) countReplay(d *dealt) {
	if d.work-f.savedAt < max(rowsPerCheckpoint, rowsPerSleeper*int64(len(f.members))) || d.next.Position == d.last {
		return
	}
	f.savedAt = d.work
	for m := range f.members {
		if q, ok := m.scan.node.pipeline.host.(*persistent); ok {
			q.work.Add(rowsPerCheckpoint)
			f.engine.upkeep.wake.raise()
		}
	}
}

// alarms orders the watermarks for which members wait, by column.
type alarms struct {
	tree *btree.BTreeG[alarmFor]
}

type alarmFor struct {
	mark
	serial int64
	member *member
}

// mark is a watermark of a stored column, or a time of commit.
type mark struct {
	slot      int
	watermark int64
}

// clockSlot stands for the time of a commit, whether or not any member reads _time.
const clockSlot = math.MinInt

// set replaces a member's alarms.
func (a *alarms) set(m *member, marks []mark) {
	if a.tree == nil {
		a.tree = btree.NewBTreeGOptions(func(a, b alarmFor) bool {
			return cmp.Or(cmp.Compare(a.slot, b.slot), cmp.Compare(a.watermark, b.watermark), cmp.Compare(a.serial, b.serial)) < 0
		}, btree.Options{NoLocks: true})
	}
	for _, old := range m.alarms {
		a.tree.Delete(alarmFor{old, m.serial, m})
	}
	m.alarms = append(m.alarms[:0], marks...)
	for _, wanted := range marks {
		a.tree.Set(alarmFor{wanted, m.serial, m})
	}
}

// each visits the members that wait for no more than a watermark.
func (a *alarms) each(slot int, watermark int64, visit func(*member)) {
	if a.tree == nil {
		return
	}
	a.tree.Ascend(alarmFor{mark: mark{slot, math.MinInt64}}, func(alarm alarmFor) bool {
		due := alarm.slot == slot && alarm.watermark <= watermark
		if due {
			visit(alarm.member)
		}
		return due
	})
}

package sharedscan

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/schedule"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/storage/commitlog"
)

// Scan is the shared scan of one stream.
type Scan struct {
	manager   *Manager
	stream    *stream.Stream
	task      schedule.Task
	throttle  *backpressure.Throttle
	turns     notify.Broadcast // after each turn
	followers atomic.Int64     // the live scans of the stream, subscribed or not
	progress  atomic.Pointer[progress]
	batches   sync.Pool
	linger    linger

	reading     sync.Mutex // held for a turn, and to add or remove a subscriber
	subscribers map[*Subscriber]bool
	unkeyed     map[*Subscriber]bool
	indexes     []*keyIndex
	uses        map[int]int // how many subscribers read each column
	persistent  int         // how many are persistent queries, for whose sake writers are slowed
	slots       []int       // the columns of the reader
	reader      *commitlog.Reader
	query       *catalog.Query // the stream's, when the first subscriber came
	unsubscribe func()
	lastSerial  int64
	savedAt     int64 // the work that had been dispatched when checkpoints were last asked for
	woken       []*Subscriber

	mu      sync.Mutex
	awake   []*Subscriber
	waiters waiters
}

// progress is how far a scan has got. It is replaced, never changed.
type progress struct {
	place             commitlog.Place
	next              commitlog.Stamp // no later than that of the train at the place
	last              int64           // the position of the train before it
	rows, bytes, work int64           // of all the batches so far
	watermarks        []Mark          // after those
}

func (s *Scan) wake() { s.manager.config.Scheduler.Wake(&s.task) }

// reached is the last position, up to a complete one, of which all trains had been dispatched.
func (s *Scan) reached(at *progress, position int64) int64 {
	if at.next.Position > position || at.next.Position > s.stream.Stored().Last().Position {
		return position
	}
	return at.next.Position - 1
}

// Subscribe adds a subscriber that wants the positions from one on. It gets those that the scan has not begun,
// and has to read the earlier ones by itself: see Subscriber.From. If it is replaying after a restart, a scan
// that has read nothing yet goes back for it, so that one pass over the log serves all the queries.
func (s *Scan) Subscribe(consumer Consumer, request Request, from int64, replaying bool) *Subscriber {
	sub := &Subscriber{scan: s, consumer: consumer, request: request}
	s.reading.Lock()
	defer s.reading.Unlock()
	defer s.wake()
	if len(s.subscribers) == 0 {
		s.subscribers, s.unkeyed, s.uses = map[*Subscriber]bool{}, map[*Subscriber]bool{}, map[int]int{}
		s.query, s.unsubscribe, s.savedAt = s.stream.Relation().Query, s.stream.Subscribe(s.wake), 0
	}
	if len(s.subscribers) == 0 || replaying && s.reader == nil && from < s.progress.Load().next.Position {
		s.progress.Store(&progress{place: commitlog.PlaceOf(from), next: startOf(from), last: from - 1})
	}
	at := s.progress.Load()
	s.lastSerial++
	s.subscribers[sub], sub.serial, sub.from = true, s.lastSerial, max(from, at.last+1)
	sub.counted.Store(at.rows)
	s.register(sub, +1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepAwake(sub)
	return sub
}

// startOf precedes the stamps of a position's trains.
func startOf(position int64) commitlog.Stamp { return commitlog.Stamp{Position: position, Seq: -1} }

// register adds a subscriber's columns and key to what the scan reads, or removes them if the sign is -1.
func (s *Scan) register(sub *Subscriber, sign int) {
	for _, slot := range sub.request.Columns {
		if s.uses[slot] += sign; s.uses[slot] == 0 {
			delete(s.uses, slot)
		}
	}
	if sub.request.Persistent {
		s.persistent += sign
	}
	switch key := sub.request.Key; {
	case key == nil && sign > 0:
		s.unkeyed[sub] = true
	case key == nil:
		delete(s.unkeyed, sub)
	case sign > 0:
		s.indexFor(key).add(sub)
	default:
		s.indexFor(key).remove(sub)
		s.indexes = slices.DeleteFunc(s.indexes, func(x *keyIndex) bool { return x.table.Len() == 0 })
	}
}

// detach removes a subscriber, if it is still one, and leaves it the place from which to read on by itself.
// The caller holds reading.
func (s *Scan) detach(sub *Subscriber) {
	if !s.subscribers[sub] {
		return
	}
	s.register(sub, -1)
	s.release(sub)
	if delete(s.subscribers, sub); len(s.subscribers) == 0 {
		s.stopReading()
	}
}

func (s *Scan) release(sub *Subscriber) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiters.set(sub, nil)
	s.dropAwake(sub)
	sub.asleep.Store(false)
	sub.abandon(s.progress.Load())
}

// stopReading is for a scan that has lost its last subscriber.
func (s *Scan) stopReading() {
	s.unsubscribe()
	s.closeReader()
	s.throttle.Release()
	s.turns.Notify()
}

func (s *Scan) closeReader() {
	if s.reader != nil {
		s.reader.Close()
		s.reader = nil
	}
}

// turn dispatches one batch. After any error it detaches all the subscribers, which then meet the error in their own reads.
func (s *Scan) turn() (more bool) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if len(s.subscribers) == 0 || s.isLingering() {
		return false
	}
	defer s.turns.Notify()
	err := guard.Run(s.manager.config.Logger, "a shared scan", func() (err error) {
		more, err = s.dispatchNext()
		return err
	})
	if err != nil {
		s.detachAll()
	}
	return more
}

var errReplaced = errors.New("the stream's query has been replaced")

func (s *Scan) dispatchNext() (more bool, err error) {
	head, before := s.manager.config.Log.Head(), s.progress.Load().last
	b, after, more, err := s.read(head.Position)
	if err != nil {
		return false, err
	}
	if s.stream.Relation().Query != s.query {
		return false, errReplaced
	}
	s.throttle.Update(b.work(), more && s.persistent > 0 && head.Time-after.next.Time > backpressure.ToleratedLag)
	if s.dispatch(b, after); !more && after.last > before {
		s.beginLinger(len(s.woken))
	}
	return more, nil
}

// detachAll throws the indexes and the waiters away whole, since a panic may have left them half changed.
// The caller holds reading.
func (s *Scan) detachAll() {
	s.mu.Lock()
	subscribers := s.subscribers
	for sub := range subscribers {
		sub.awakeAt = 0
		sub.asleep.Store(false)
		sub.abandon(s.progress.Load())
	}
	s.subscribers, s.indexes, s.awake, s.waiters, s.persistent = nil, nil, nil, waiters{}, 0
	s.mu.Unlock()
	s.stopReading()
	for sub := range subscribers {
		sub.consumer.Wake()
	}
}

// read decodes the trains that are complete, or as many as make a batch.
func (s *Scan) read(head int64) (b *batch, after *progress, more bool, err error) {
	limit, err := s.stream.Frontier(head)
	if err != nil {
		return nil, nil, false, err
	}
	at := *s.progress.Load()
	if s.reader == nil || len(s.slots) != len(s.uses) || slices.ContainsFunc(s.slots, func(slot int) bool { return s.uses[slot] == 0 }) {
		s.closeReader()
		s.slots = slices.Sorted(maps.Keys(s.uses))
		s.reader = s.stream.Stored().NewReaderAt(at.place, s.slots)
	}
	b = s.newBatch(&at)
	for {
		var next commitlog.Stamp
		if next, more, err = s.reader.Peek(max(limit, at.last)); err != nil {
			return nil, nil, false, err
		}
		if at.place = s.reader.Place(); !more {
			at.next = startOf(max(limit+1, at.last+1, at.next.Position))
			break
		}
		if at.next = next; b.bytes >= s.manager.batchBytes {
			break
		}
		if err := b.take(s.reader, next, at.place); err != nil {
			return nil, nil, false, err
		}
		at.last = next.Position
	}
	b.markRuns()
	at.watermarks = b.lastWatermarks()
	at.rows, at.bytes, at.work = at.rows+int64(b.rows.Len), at.bytes+b.bytes, at.work+b.work()
	return b, &at, more, nil
}

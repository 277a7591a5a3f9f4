package sharedscan

import (
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// idleTrainBytes is the most memory that a sleeping subscriber keeps for its next train.
const idleTrainBytes = 16 << 10

// Request is what a subscriber wants of a stream.
type Request struct {
	Columns []int // stored
	Types   []types.Type
	// Key is nil if it wants every train. Otherwise it gets only its own rows, and skips every train that would
	// change nothing: one that has none of those rows, is no tick, and reaches none of its marks.
	Key *Key
	// Merges lets it be given several trains as one. See RunOf.
	Merges bool
	// Persistent says that no client waits on it directly, and that writers are to be slowed for its sake.
	Persistent bool
}

// Consumer is the scan of a query, as its subscriber sees it. No method may block.
type Consumer interface {
	// Wake has the query run. RequestCheckpoint has it saved soon, if it is ever saved. Any goroutine may call these.
	Wake()
	RequestCheckpoint()

	// The rest are called only from the methods of Subscriber that belong to the query's goroutine.

	// Marks lists the least watermarks that could make the query send anything. The result is valid until the next call.
	Marks() []Mark
	// MergeLimit says how far the trains from one on are sure to cause no output, and so may be merged even across
	// commits: to before some mark, and through some position within a limit.
	MergeLimit(next commitlog.Stamp, limit int64) (before Mark, through int64, ok bool)
	// CountSkipped adds to the query's meters rows that its filter would have dropped.
	CountSkipped(rows int64)
	// IsAwaited reports whether somebody waits for the query to get further.
	IsAwaited() bool
}

// Subscriber is one query's place in a shared scan. Its methods belong to the goroutine that drives the query,
// unless they say otherwise.
type Subscriber struct {
	scan     *Scan
	consumer Consumer
	request  Request
	from     int64 // the first position that it is given
	asleep   atomic.Bool
	counted  atomic.Int64 // how many of the scan's rows the query's meters cover

	// These belong to the scan.
	serial  int64
	awakeAt int // its place in Scan.awake, from 1, or 0
	marks   []Mark
	offered selection // of the batch being dispatched

	mu       sync.Mutex
	inbox    []delivery
	detached bool
	resume   commitlog.Place // once it is detached
	resumeAt int64           // the scan's rows before that place

	// These belong to the query's goroutine.
	next    commitlog.Stamp // the last that Peek has given
	out     *train.Train
	peeked  bool  // Next has yet to return out
	through int64 // the scan's rows up to the end of out
	source  provenance
	picked  []int32 // the rows of out, numbered as in the batch, if it has a key
}

// delivery is what a subscriber has yet to read of a batch.
type delivery struct {
	batch *batch
	at    int // the next train
	// sawPeak says that the query has been shown the watermarks which that train takes back.
	sawPeak bool
	selection
}

// selection is rows of a batch, as a list for each key.
type selection struct {
	rows []int32
	more [][]int32
}

func (sub *Subscriber) offer(rows []int32) {
	if sub.offered.rows == nil {
		sub.offered.rows = rows
	} else {
		sub.offered.more = append(sub.offered.more, rows)
	}
}

// receive adds a batch, with the rows that have been offered, and gives the size of the earlier ones that it still holds.
func (sub *Subscriber) receive(b *batch) (backlog int64) {
	sub.mu.Lock()
	defer sub.mu.Unlock()
	sub.inbox, sub.offered = append(sub.inbox, delivery{batch: b, selection: sub.offered}), selection{}
	return b.bytesBefore - sub.inbox[0].batch.bytesBefore
}

// abandon gives up the batches in the inbox, and notes where to read on, given how far the scan has got.
func (sub *Subscriber) abandon(at *progress) {
	sub.mu.Lock()
	defer sub.mu.Unlock()
	sub.detached, sub.resume, sub.resumeAt = true, at.place.NotBefore(sub.from, at.next.Position), at.rows
	if len(sub.inbox) > 0 {
		p := sub.inbox[0]
		next := p.batch.trains[p.at]
		sub.resume, sub.resumeAt = next.place.NotBefore(sub.from, next.stamp.Position), p.batch.rowsUpTo(p.at)
		if next.stamp.Position < sub.from {
			sub.resumeAt = sub.counted.Load()
		}
	}
	for len(sub.inbox) > 0 {
		sub.pop()
	}
}

func (sub *Subscriber) pop() {
	sub.inbox[0].batch.release()
	sub.inbox = slices.Delete(sub.inbox, 0, 1)
}

// From is the first position that the subscriber is given.
func (sub *Subscriber) From() int64 { return sub.from }

// Unsubscribe ends the subscription, unless it has ended.
func (sub *Subscriber) Unsubscribe() {
	sub.scan.reading.Lock()
	defer sub.scan.reading.Unlock()
	sub.scan.detach(sub)
}

// Resume follows Unsubscribe, and gives a reader of the log that starts after the last train that Next returned.
func (sub *Subscriber) Resume() *commitlog.Reader {
	sub.count(sub.resumeAt)
	return sub.scan.stream.Stored().NewReaderAt(sub.resume, sub.request.Columns)
}

// count has the query's meters show the rows that it has skipped, up to so many of the scan's.
func (sub *Subscriber) count(upTo int64) {
	if skipped := upTo - sub.counted.Load(); skipped > 0 && sub.request.Key != nil {
		sub.counted.Store(upTo)
		sub.consumer.CountSkipped(skipped)
	}
}

// Package checkpoint saves the state that a restart would otherwise have to rebuild from the log,
// and decides when that is worth doing.
//
// A checkpoint is first written as a draft, and replaces its predecessor only once the log is durable:
// state must never be ahead of the output that a crash would leave. The package starts no goroutine.
// Its callers hold the Manager's lock, which comes before every other lock of the engine.
package checkpoint

import (
	"context"
	"strconv"
	"sync/atomic"

	"aurora-sql/internal/storage/state"
)

const (
	// IntervalRows is about the most rows that a restart replays, while state is small.
	IntervalRows = 512 << 10
	// RowsPerTrain is the fixed cost of processing a train, as a number of rows.
	RowsPerTrain = 64
	// bytesPerRow bounds the cost of checkpoints once state is large: so much is written for each row of input.
	bytesPerRow = 64
	// bytesPerMicrosecond keeps the checkpoints that expiry asks for to about 10 MB a second for each saver.
	bytesPerMicrosecond = 10
)

// Saver is state that can be checkpointed: the boxes of a query, the heap of a table or a view, or the keys of a stream.
type Saver interface {
	// Draft writes the state out as of some position. It gives a nil draft if there is nothing new.
	Draft(ctx context.Context) (d *state.Draft, position int64, err error)
	// Checkpoint describes the newest checkpoint.
	Checkpoint() *Tracker
}

// Tracker describes a saver's newest checkpoint, and counts the work that a restart from it would
// repeat. The zero value stands for no checkpoint. Any goroutine may use it.
type Tracker struct {
	position, size, time atomic.Int64
	work                 atomic.Int64
	outdated             atomic.Bool
}

// Note records a checkpoint that has been published or loaded.
func (t *Tracker) Note(position, size, time int64) {
	t.position.Store(position)
	t.size.Store(size)
	t.time.Store(time)
}

// TakeOver makes the checkpoint of another saver that of this one.
func (t *Tracker) TakeOver(other *Tracker) {
	t.Note(other.position.Load(), other.size.Load(), other.time.Load())
	t.AddWork(other.Work())
}

// Position is the last one that the checkpoint covers, or 0 if there is none.
func (t *Tracker) Position() int64 { return t.position.Load() }

// Covers reports whether there is no need for a checkpoint at a position.
func (t *Tracker) Covers(position int64) bool { return position <= t.Position() && !t.outdated.Load() }

// Outdate has the state saved again even if its position is the same. The caller holds the Manager's lock.
func (t *Tracker) Outdate() { t.outdated.Store(true) }

// AddWork counts rows that have been processed.
func (t *Tracker) AddWork(rows int64) { t.work.Add(rows) }

// Work is the rows counted since ResetWork.
func (t *Tracker) Work() int64 { return t.work.Load() }

// ResetWork is called when a draft is attempted.
func (t *Tracker) ResetWork() { t.work.Store(0) }

// IsDue reports whether enough work has been done to pay for another checkpoint.
func (t *Tracker) IsDue() bool { return t.work.Load() >= max(IntervalRows, t.size.Load()/bytesPerRow) }

// IsAffordable reports whether enough time has passed, given the size of the state, for a checkpoint that is not due.
func (t *Tracker) IsAffordable(now int64) bool {
	return now-t.time.Load() >= t.size.Load()/bytesPerMicrosecond
}

// QueryFile names the checkpoint of a relation's persistent query.
func QueryFile(id uint64) string { return strconv.FormatUint(id, 10) + "-query" }

// KeysFile names the checkpoint of a stream's unique keys.
func KeysFile(id uint64) string { return strconv.FormatUint(id, 10) + "-keys" }

// RowsFile names the checkpoint of a relation's heap.
func RowsFile(id uint64) string { return strconv.FormatUint(id, 10) + "-rows" }

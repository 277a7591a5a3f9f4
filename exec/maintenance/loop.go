// Package maintenance is the background work that keeps restarts short and the disk from filling: it makes
// checkpoints, deletes what has expired, and starts again the queries that the disk had stopped.
//
// A Loop has one goroutine, which sleeps unless there is work. CHECKPOINT, a backup and a writer that needs room
// do their part on their own goroutines. All hold the lock of the checkpoints, and take that of the definitions
// and those of the queries after it.
package maintenance

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/shed"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
)

const (
	// minInterval is the least time between two rounds that the clock alone brings about.
	minInterval = 1500 * datetime.Millisecond
	// streamsPerDrop is how many streams a round may look at for each one whose drop has brought it about.
	streamsPerDrop = 64
)

// Config is what a Loop looks after.
type Config struct {
	Log         *commitlog.Log
	Streams     *stream.Registry
	Checkpoints *checkpoint.Manager
	Persistent  *persistent.Manager
	Decisions   *shed.DecisionLog
	Rejects     *rejects.List
	Clock       clock.Clock
	Logger      *slog.Logger
}

// Loop does the maintenance of one database. Any goroutine may use it.
type Loop struct {
	config  Config
	wake    notify.Signal
	next    atomic.Int64 // when it will wake by itself; 0 during a round
	watched atomic.Int64 // the earliest expiry that Watch has seen since the last round began
	drops   atomic.Int64 // since then
	garbage atomic.Bool  // there may be files or decisions that belong to nothing
	cancel  context.CancelFunc
	done    sync.WaitGroup
}

// NewLoop makes a loop that does nothing by itself until Start.
func NewLoop(config Config) *Loop {
	return &Loop{config: config, wake: notify.NewSignal(), cancel: func() {}}
}

func (l *Loop) now() int64 { return datetime.FromTime(l.config.Clock.Now()) }

// Start starts the goroutine. Every relation must be known by then, or its files would be taken for garbage.
func (l *Loop) Start() {
	ctx, cancel := context.WithCancel(context.Background())
	l.cancel = cancel
	l.garbage.Store(true)
	l.done.Go(func() {
		for ctx.Err() == nil {
			l.next.Store(0)
			l.watched.Store(saturating.Never)
			l.drops.Store(0)
			var next int64 // after a panic it stays 0, as after any failure
			guard.Do(l.config.Logger, "maintenance", func() { next = l.round(ctx) })
			l.next.Store(next) // first, so that any later Watch wakes the loop if it has to
			next = min(next, l.watched.Load())
			l.next.Store(next)
			l.sleep(ctx, next)
		}
	})
}

// Close stops the goroutine, and waits for it.
func (l *Loop) Close() {
	l.cancel()
	l.done.Wait()
}

// Wake has a round done soon. It does not block.
func (l *Loop) Wake() { l.wake.Raise() }

// NoteGarbage has the next round look for the files and decisions of queries that are gone.
func (l *Loop) NoteGarbage() { l.garbage.Store(true) }

// Watch makes sure that the loop wakes in time for a stream that is new, or has new options.
func (l *Loop) Watch(s *stream.Stream) {
	now := l.now()
	expiry := s.Retention().Expiry(now)
	for earliest := l.watched.Load(); expiry < earliest && !l.watched.CompareAndSwap(earliest, expiry); {
		earliest = l.watched.Load()
	}
	if expiry <= now || expiry < l.next.Load() {
		l.Wake()
	}
}

// NoteDrop has the files of a dropped stream deleted soon. A round looks at every stream, so where there are many it waits
// a moment for other drops.
func (l *Loop) NoteDrop() {
	l.NoteGarbage()
	if drops := l.drops.Add(1); drops*streamsPerDrop >= int64(l.config.Streams.Len()) {
		l.Wake()
	} else if drops == 1 {
		l.config.Clock.At(datetime.ToTime(l.now()+minInterval), l.Wake)
	}
}

// round does all that is due, and says when to do the next. After a failure that is 0.
func (l *Loop) round(ctx context.Context) (next int64) {
	if l.config.Checkpoints.Lock(ctx) != nil {
		return saturating.Never
	}
	defer l.config.Checkpoints.Unlock()
	isDue := func(s checkpoint.Saver) bool { return s.Checkpoint().IsDue() }
	err := errors.Join(l.collectGarbage(), l.freeExpired(ctx), l.save(ctx, isDue))
	if err != nil && ctx.Err() == nil {
		l.config.Logger.Error("maintenance failed, and will be tried again", "error", err)
	}
	if stalled := l.config.Persistent.ResumeStalled(ctx); stalled || err != nil {
		return 0
	}
	return l.nextExpiry()
}

// sleep waits until a time, or until there is work. For time 0 it waits minInterval, and cannot be woken sooner.
func (l *Loop) sleep(ctx context.Context, until int64) {
	due, wake := notify.NewSignal(), l.wake
	if until != saturating.Never {
		defer l.config.Clock.At(datetime.ToTime(max(until, l.now()+minInterval)), due.Raise)()
	}
	if until == 0 {
		wake = nil
	}
	select {
	case <-due:
	case <-wake:
	case <-ctx.Done():
	}
}

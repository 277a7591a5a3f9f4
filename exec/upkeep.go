package exec

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

const (
	// upkeepGrain is the least time between two rounds that the clock alone brings about.
	upkeepGrain = 1500 * datetime.Millisecond
	// draftBytes is how much disk the drafts of a round take before they replace their older versions.
	draftBytes = 64 << 20
)

// upkeep is the work that keeps restarts short and the disk level: it makes checkpoints, deletes
// what has expired, and starts again the queries that the disk had stopped. It sleeps unless there is some.
type upkeep struct {
	// saving is held to change the files of state or to trim the log, and is taken before Engine.defining.
	saving  lock
	wake    signal
	next    atomic.Int64 // when it will wake by itself
	untidy  atomic.Bool  // there may be files that belong to nothing
	backups sync.Map     // the keys are the *state.Copy of each that is under way
	cancel  context.CancelFunc
	done    sync.WaitGroup

	checkpoints, failures, savedBytes atomic.Int64
}

// Start runs the queries and the upkeep, once every relation is known. The queries have all been queued
// by then, so those that replay one stream find each other before its feed has its first turn.
func (e *Engine) Start() {
	e.started.Store(true)
	e.scheduler.start()
	ctx, cancel := context.WithCancel(context.Background())
	e.upkeep.cancel = cancel
	e.upkeep.untidy.Store(true)
	e.upkeep.done.Go(func() {
		for ctx.Err() == nil {
			e.upkeep.next.Store(never)
			var next int64 // after a panic it stays 0, as after any failure
			guard.Do(e.logger, "the upkeep", func() { next = e.keepUp(ctx) })
			e.upkeep.next.Store(next)
			e.pause(ctx, e.upkeep.next.Load())
		}
	})
}

// watch makes sure that the upkeep wakes in time for a stream that is new, or has new options.
func (e *Engine) watch(s *stream) {
	if s.expiry(e.now()) < e.upkeep.next.Load() {
		e.upkeep.wake.raise()
	}
}

// keepUp does one round, and says when the next is due.
func (e *Engine) keepUp(ctx context.Context) (next int64) {
	if e.upkeep.saving.acquire(ctx) != nil {
		return never
	}
	defer e.upkeep.saving.Unlock()
	err := errors.Join(e.tidy(), e.freeExpired(ctx), e.save(ctx, e.savers(func(s saver) bool { return s.saved().isDue() })))
	if err != nil && ctx.Err() == nil {
		e.logger.Error("upkeep failed, and will be tried again", "error", err)
	}
	if stalled := e.reviveStalled(ctx); stalled || err != nil {
		return 0
	}
	return e.nextExpiry()
}

// pause waits until a time, or until there is work. After a failure, which asks for time 0, it just waits a while.
func (e *Engine) pause(ctx context.Context, until int64) {
	due, wake := make(signal, 1), e.upkeep.wake
	if until != never {
		defer e.clock.At(datetime.ToTime(max(until, e.now()+upkeepGrain)), due.raise)()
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

// Checkpoint saves all state as of now, and deletes what has expired.
func (e *Engine) Checkpoint(ctx context.Context) error {
	head, err := e.Newest()
	if err != nil {
		return err
	}
	for _, s := range e.allStreams() {
		if q := s.producer(); q != nil {
			_ = q.awaitUnlessSpinning(ctx, head) // one that has failed, or spins, keeps the checkpoint that it has
		}
	}
	if err := e.upkeep.saving.acquire(ctx); err != nil {
		return err
	}
	defer e.upkeep.saving.Unlock()
	// Trimming comes first too, because on a full disk it makes the room.
	err = errors.Join(e.tidy(), e.trimAll(ctx), e.save(ctx, e.savers(func(saver) bool { return true })), e.rejects.save(), e.trimAll(ctx))
	if err != nil {
		return err
	}
	return e.log.Checkpoint()
}

func (e *Engine) savers(wanted func(saver) bool) (list []saver) {
	for _, s := range e.allStreams() {
		if q := s.producer(); q != nil && wanted(q) {
			list = append(list, q)
		}
		if x := s.index.Load(); x != nil && wanted(x) {
			list = append(list, x)
		}
	}
	return list
}

// save makes checkpoints. The caller holds upkeep.saving.
func (e *Engine) save(ctx context.Context, savers []saver) (err error) {
	for len(savers) > 0 {
		if failure := e.saveSome(ctx, &savers); failure != nil {
			if ctx.Err() != nil {
				return failure
			}
			e.upkeep.failures.Add(1)
			err = failure
		}
	}
	return err
}

// saveSome takes savers off the front of a list. They share one checkpoint of the log, which costs in
// proportion to the whole catalog.
func (e *Engine) saveSome(ctx context.Context, savers *[]saver) (failure error) {
	var drafts []*state.Draft
	var published []func()
	for size := int64(0); len(*savers) > 0 && size < draftBytes; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s := (*savers)[0]
		*savers = (*savers)[1:]
		d, position, err := s.draft(ctx)
		if err != nil {
			failure = err
		} else if d != nil {
			defer d.Discard()
			size += d.Size
			drafts, published = append(drafts, d), append(published, func() {
				s.saved().note(position, d.Size, e.now())
				e.upkeep.checkpoints.Add(1)
				e.upkeep.savedBytes.Add(d.Size)
			})
		}
	}
	if len(drafts) == 0 {
		return failure
	}
	// State must never be ahead of the output that a crash would leave.
	if err := errors.Join(e.log.Checkpoint(), e.rejects.save()); err != nil {
		return err
	}
	for _, d := range drafts {
		e.preserve(d.Name())
	}
	if err := e.store.Publish(drafts); err != nil {
		return err
	}
	for _, note := range published {
		note()
	}
	return failure
}

func (e *Engine) tidy() error {
	if !e.upkeep.untidy.Swap(false) {
		return nil
	}
	e.rejects.saving.Lock() // or its draft would be removed
	defer e.rejects.saving.Unlock()
	wanted := map[string]bool{rejectsFile: true}
	for _, s := range e.allStreams() {
		wanted[queryFile(s.relation().ID)], wanted[rowsFile(s.relation().ID)] = true, true
	}
	keep := func(name string) bool {
		if !wanted[name] {
			e.preserve(name)
		}
		return wanted[name]
	}
	err := errors.Join(e.store.Tidy(keep), e.tidyLedgers())
	if err != nil {
		e.upkeep.untidy.Store(true)
	}
	return err
}

// CheckpointStatus counts the files of state that have been written since the server started.
type CheckpointStatus struct{ Count, Bytes, Failures int64 }

// Checkpoints describes the checkpoints so far.
func (e *Engine) Checkpoints() CheckpointStatus {
	return CheckpointStatus{e.upkeep.checkpoints.Load(), e.upkeep.savedBytes.Load(), e.upkeep.failures.Load() + e.log.CheckpointFailures()}
}

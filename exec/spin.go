package exec

import (
	"context"
	"sync/atomic"
	"time"

	"aurora-sql/internal/base/sqlerr"
)

// One train can keep a persistent query busy for hours, as in a cross join, and it cannot be paused
// in the middle of one. So everything that would wait for it has a way round. These times are by the
// machine's clock, as no result depends on them.
const (
	// sliceTime is how long a query may keep a worker from the others.
	sliceTime = 20 * time.Millisecond
	// spinTime is how long one train may take before checkpoints, DDL and writers stop waiting for it.
	spinTime = 2 * time.Second
	// pollsPerLook spares an ordinary train from reading the clock at all.
	pollsPerLook = 64
)

// spin notices a train that takes long.
type spin struct {
	polls    int
	since    time.Time
	spinning atomic.Bool
}

func (q *persistent) beginTrain() {
	if q.polls >= pollsPerLook {
		q.spinning.Store(false)
	}
	q.polls = 0
}

func (q *persistent) poll() error {
	if q.stopping.Load() {
		return errDropped(q.label)
	}
	switch q.polls++; {
	case q.polls == pollsPerLook:
		q.since = time.Now()
	case q.polls%pollsPerLook == 0:
		q.look(time.Since(q.since))
		return q.checkMemory()
	}
	return nil
}

func (q *persistent) look(busy time.Duration) {
	if busy > sliceTime {
		q.engine.scheduler.setAside(&q.task)
	}
	if busy > spinTime && !q.spinning.Swap(true) {
		q.engine.logger.Warn("a persistent query is taking long over one batch of rows", "query", q.label)
		q.pace.set(false)
		q.derived.progress.notify() // for the writers that it has slowed
		q.engine.spins.notify()
	}
}

// unlessSpinning gives a context that ends, with 55006, as soon as one of some queries spins.
func (e *Engine) unlessSpinning(ctx context.Context, queries ...*persistent) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	look := func() {
		for _, q := range queries {
			if q.spinning.Load() {
				cancel(sqlerr.New(sqlerr.ObjectInUse, `the query of %s "%s" is still busy with one batch of rows`, q.derived.relation().Kind, q.label).
					WithHint("Try again later, or drop it."))
			}
		}
	}
	unsubscribe := e.spins.subscribe(look)
	look()
	return ctx, func() {
		unsubscribe()
		cancel(nil)
	}
}

// awaitUnlessSpinning is await for those who hold a lock, or who can do without the stream.
func (q *persistent) awaitUnlessSpinning(ctx context.Context, position int64) error {
	queries, seen := []*persistent{q}, map[*persistent]bool{nil: true}
	for i := 0; i < len(queries); i++ {
		for _, s := range queries[i].scans {
			if upstream := s.stream.producer(); !seen[upstream] {
				queries, seen[upstream] = append(queries, upstream), true
			}
		}
	}
	ctx, release := q.engine.unlessSpinning(ctx, queries...)
	defer release()
	return q.derived.await(ctx, position)
}

// pause takes q.running and does some of the query's work. If it gives up, because the context has ended
// or the query spins, the work goes on by itself. Otherwise the caller has the lock.
func (q *persistent) pause(ctx context.Context, work func()) error {
	ctx, release := q.engine.unlessSpinning(ctx, q)
	defer release()
	if err := q.running.acquire(ctx); err != nil {
		return err
	}
	done := make(chan struct{})
	go func() {
		work()
		select {
		case done <- struct{}{}:
		case <-ctx.Done():
			q.running.Unlock()
		}
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

package persistent

import (
	"context"
	"time"

	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
)

// One train can keep a query busy for hours, as in a cross join, and it cannot be paused in the middle of one.
// So everything that would wait for a query has a way round one that is stuck. These times are by the machine's
// clock, as no result depends on them.
const (
	// stuckAfter is how long one train may take before checkpoints, DDL and writers stop waiting for it.
	stuckAfter = 2 * time.Second
	// pollsPerCheck spares an ordinary train from reading the clock at all.
	pollsPerCheck = 64
)

// trainWatch times the train that is being pushed, once it has polled pollsPerCheck times.
type trainWatch struct {
	polls int
	since time.Time
}

func (q *Query) beginTrain() {
	if q.watch.polls >= pollsPerCheck {
		q.stuck.Store(false)
	}
	q.watch.polls = 0
}

func (q *Query) poll() error {
	if q.stopping.Load() {
		return stream.ErrDropped(q.name())
	}
	switch q.watch.polls++; {
	case q.watch.polls == pollsPerCheck:
		q.watch.since = time.Now()
	case q.watch.polls%pollsPerCheck == 0:
		q.checkBusy(time.Since(q.watch.since))
		return q.checkMemory()
	}
	return nil
}

// checkBusy acts on how long the present train has taken.
func (q *Query) checkBusy(busy time.Duration) {
	if busy > sliceTime {
		q.manager.config.Scheduler.SetAside(&q.task)
	}
	if busy > stuckAfter && !q.stuck.Swap(true) {
		q.manager.runtime.Logger.Warn("a persistent query is taking long over one batch of rows", "query", q.name())
		q.throttle.Release()
		q.output.NotifyProgress() // for the writers that it has slowed
		q.manager.stuck.Notify()
	}
}

// unlessStuck gives a context that ends, with 55006, as soon as one of some queries is stuck.
func (m *Manager) unlessStuck(ctx context.Context, queries ...*Query) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	check := func() {
		for _, q := range queries {
			if q.stuck.Load() {
				cancel(sqlerr.New(sqlerr.ObjectInUse, `the query of %s "%s" is still busy with one batch of rows`, q.output.Relation().Kind, q.name()).
					WithHint("Try again later, or drop it."))
			}
		}
	}
	unsubscribe := m.stuck.Subscribe(check)
	check()
	return ctx, func() {
		unsubscribe()
		cancel(nil)
	}
}

// AwaitUnlessStuck waits until the query's output is complete up to a position. It fails if that query, or one upstream,
// is stuck, and so is for callers that hold a lock or can do without the output.
func (q *Query) AwaitUnlessStuck(ctx context.Context, position int64) error {
	queries, seen := []*Query{q}, map[*Query]bool{nil: true}
	for i := 0; i < len(queries); i++ {
		for _, input := range queries[i].Inputs() {
			if upstream := Of(input.Stream); !seen[upstream] {
				queries, seen[upstream] = append(queries, upstream), true
			}
		}
	}
	ctx, release := q.manager.unlessStuck(ctx, queries...)
	defer release()
	return q.output.Await(ctx, position)
}

// pause takes q.running and does some of the query's work. If it returns nil, the caller has the lock. If it gives
// up, because the context has ended or the query is stuck, the work goes on by itself and then frees the lock.
func (q *Query) pause(ctx context.Context, work func()) error {
	ctx, release := q.manager.unlessStuck(ctx, q)
	defer release()
	if err := q.running.Acquire(ctx); err != nil {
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

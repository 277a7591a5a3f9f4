package persistent

import (
	"context"
	"time"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/stream"
)

// A slice bounds how long one query keeps a worker from the others.
const (
	trainsPerSlice = 64
	sliceTime      = 20 * time.Millisecond
)

// runSlice is the query's task.
func (q *Query) runSlice() (more bool) {
	if !q.running.TryLock() { // a checkpoint has it, and may keep it for long
		q.manager.config.Scheduler.SetAside(&q.task)
		q.running.Lock()
	}
	defer q.running.Unlock()
	if q.health() != nil {
		return false
	}
	q.attempt(func() (err error) {
		more, err = q.advance()
		return err
	})
	return more && q.health() == nil
}

func (q *Query) advance() (more bool, err error) {
	if err := q.checkMemory(); err != nil {
		return false, err
	}
	if !q.started {
		if q.started, err = q.start(); !q.started || err != nil {
			return false, err
		}
		if q.replaying {
			q.pipeline.Sharing.ShareReplay()
		}
	}
	if err := q.manager.CheckRoom(q.output); err != nil {
		return false, err
	}
	// While an input has failed, the query waits where it is.
	p, head := q.pipeline, q.manager.runtime.Log.Head().Position
	limit, failed := p.Status.Live().Frontier(min(head, q.ceiling.Load()), nil)
	if more, err = q.stepSlice(limit); err != nil || p.Progress.IsReplaying() {
		return more, err
	}
	if q.saved.IsDue() {
		q.manager.config.WakeMaintenance()
	}
	if err := q.writer.publish(); err != nil || more || failed != nil {
		return more, err
	}
	p.Sharing.Rest(limit < head && (p.Status.HasTimers() || p.Status.AwaitsClock())) // it stays awake until its alarm can be set
	return limit == head && q.alarm.Check(), nil
}

// stepSlice pushes one slice's worth of trains within a limit, and reports on the work to whatever regulates it.
func (q *Query) stepSlice(limit int64) (more bool, err error) {
	p, before, firstTime := q.pipeline, q.saved.Work(), int64(0)
	shared := p.Sharing.IsShared() // a shared scan expects its subscribers to finish a batch in a slice
	more = true
	for i, end := 0, dataflow.MeterTime()+sliceTime; more && (shared || i < trainsPerSlice) && p.LastMetered() < end; i++ {
		if more, err = q.step(limit); err != nil {
			return false, err
		}
		if i == 0 && more {
			firstTime = p.Stamp().Time
		}
	}
	if !more && !p.Progress.InCommit() {
		q.service.beginCommit(p.Progress.Done() + 1) // so that an idle query takes its Drop boxes out
	}
	q.service.noteSlice(firstTime, more)
	q.throttle.Update(q.saved.Work()-before, more && q.service.lags())
	return more, nil
}

func (q *Query) step(limit int64) (more bool, err error) {
	q.beginTrain()
	if more, err = q.pipeline.Step(limit); !more || err != nil {
		return false, err
	}
	rows, isTick := q.pipeline.Scans.LastTrain()
	q.saved.AddWork(int64(rows) + checkpoint.RowsPerTrain)
	if isTick {
		return true, q.writer.tick()
	}
	return true, nil
}

// checkMemory fails if the query, or the heap of its view, has been refused memory.
func (q *Query) checkMemory() error {
	if h := q.output.Heap(); h != nil && h.Overflow() != nil {
		return h.Overflow()
	}
	return q.pipeline.Memory.Measure()
}

// TickUpstream makes the ticks that are due to the queries upstream of some inputs, so that a read shows
// what the clock has done by now, as well as the commits.
func TickUpstream(ctx context.Context, inputs stream.Inputs) error {
	return tickUpstream(ctx, inputs, map[*Query]bool{})
}

func tickUpstream(ctx context.Context, inputs stream.Inputs, seen map[*Query]bool) error {
	for _, input := range inputs {
		q := Of(input.Stream)
		if q == nil || seen[q] {
			continue
		}
		seen[q] = true
		err := tickUpstream(ctx, q.Inputs(), seen)
		if err == nil && (q.pipeline.Status.HasTimers() || q.Live().FollowClock()) {
			err = q.makeDueTicks(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// makeDueTicks makes all the ticks that the query is owed. The alarm makes one at a time, and a query with
// several inputs, such as a join, may need one from each.
func (q *Query) makeDueTicks(ctx context.Context) error {
	for range q.Live().Upstream() {
		if ticked, err := q.checkAlarm(ctx); !ticked {
			return err
		}
	}
	return nil
}

// checkAlarm waits for the query to catch up, and then makes a tick if one is due.
func (q *Query) checkAlarm(ctx context.Context) (ticked bool, err error) {
	if err := q.output.Await(ctx, q.manager.runtime.Log.Head().Position); err != nil {
		return false, err
	}
	if err := q.running.Acquire(ctx); err != nil {
		return false, err
	}
	defer q.running.Unlock()
	return q.health() == nil && q.alarm.Check(), nil
}

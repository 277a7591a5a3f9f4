package exec

import (
	"context"
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// Three kinds of watermark follow the clock: that of _time, that of a stream whose rows have earned more
// than the clock yet allows, and that of a stream which has been silent for its idle_timeout. Boxes never
// read the clock, so the passing of time has to be a commit. Such a tick is made only when some box waits for it.

const never = math.MaxInt64

// timerGrain is the least time between ticks for what may be awaited once for each row: a box's timers, and
// a watermark that catches up with the clock.
const timerGrain = 100 * datetime.Millisecond

// alarm makes the ticks that one pipeline needs.
type alarm struct {
	pipeline *pipeline
	wake     func()
	stop     func() // of the timer, if one is set
	ticked   int64  // when it last made a tick
}

// check is called when the pipeline has run out of input. It commits a tick if one is due, and
// otherwise arranges to wake the pipeline when one will be.
func (a *alarm) check() (ticked bool) {
	a.cancel()
	var needs []need
	if a.pipeline.awaitsClock() {
		needs = a.pipeline.needs()
	}
	if at := a.pipeline.deadline(); at != never && a.pipeline.root() != nil {
		needs = append(needs, need{a.pipeline.root(), commitlog.CommitTime, max(at, a.ticked+timerGrain)})
	}
	engine := a.pipeline.engine
	now, next := engine.now(), int64(never)
	for _, n := range needs {
		due := n.due(now)
		if due <= now {
			if engine.tick(n, now) == nil {
				a.ticked = now
				return true
			}
			due = now + datetime.Second // while the log takes no writes, time stands still and reads go on
		}
		if timeout := n.stream.relation().Options.IdleTimeout; timeout > 0 && n.column != commitlog.CommitTime && a.pipeline.shares() {
			// Rows that do not wake it may bring the time forward, but to no earlier than this.
			due = min(due, window.Add(now, timeout))
		}
		next = min(next, due)
	}
	if next != never {
		a.stop = engine.clock.At(datetime.ToTime(next), a.wake)
	}
	return false
}

func (a *alarm) cancel() {
	if a.stop != nil {
		a.stop()
		a.stop = nil
	}
}

// keepTime makes the ticks that are due to the persistent queries upstream, so that a read shows
// what the clock has done by now, as well as the commits.
func (p *pipeline) keepTime(ctx context.Context, seen map[*persistent]bool) error {
	for _, s := range p.scans {
		q := s.stream.producer()
		if q == nil || seen[q] {
			continue
		}
		seen[q] = true
		err := q.keepTime(ctx, seen)
		if err == nil && (len(q.timers) > 0 || q.isMovedByClock()) {
			err = q.checkAlarm(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *persistent) checkAlarm(ctx context.Context) error {
	if err := q.derived.await(ctx, q.engine.log.Head().Position); err != nil {
		return err
	}
	if err := q.running.acquire(ctx); err != nil {
		return err
	}
	defer q.running.Unlock()
	if q.health() == nil {
		q.alarm.check()
	}
	return nil
}

// awaitsClock reports whether a box waits for a watermark, and the clock could move that of any input.
func (p *pipeline) awaitsClock() bool {
	return p.holdsRows() && p.followsClock(func(s *commitlog.Stream) bool {
		_, hasCeiling := s.CeilingReaches(0)
		return hasCeiling
	})
}

// isMovedByClock reports whether the clock is moving the watermark of any input now.
func (p *pipeline) isMovedByClock() bool { return p.followsClock((*commitlog.Stream).IsHeldBack) }

func (p *pipeline) followsClock(catchesUp func(*commitlog.Stream) bool) bool {
	for s := range p.upstream() {
		if slices.Contains(s.spec.Columns, graph.CommitTime) || s.stream.relation().Options.IdleTimeout > 0 || catchesUp(s.stream.stored) {
			return true
		}
	}
	return false
}

// due is the time at which the clock alone will have met the need, or an earlier one at which to ask again.
func (n need) due(now int64) int64 {
	if n.column == commitlog.CommitTime {
		return n.watermark
	}
	return min(n.stream.idleReaches(n.watermark, now), n.stream.catchesUpTo(n.watermark, now))
}

// catchesUpTo is when the clock lets the stream's rows take its watermark to a time. Until then it does not
// ask whether any has: the row that does need not wake the query that waits.
func (s *stream) catchesUpTo(watermark, now int64) int64 {
	at, hasCeiling := s.stored.CeilingReaches(watermark)
	if !hasCeiling || at <= now && s.stored.WatermarkBy(now) < watermark {
		return never
	}
	return max(at, s.silence.ticked.Load()+timerGrain)
}

func (e *Engine) tick(n need, now int64) error {
	reached := train.NoWatermark
	if n.column != commitlog.CommitTime {
		reached = n.stream.idleWatermark(now)
	}
	err := e.advance(n.stream, reached)
	if err == nil && n.column != commitlog.CommitTime {
		n.stream.silence.ticked.Store(now)
	}
	return err
}

// advance commits a tick that also raises a stream's watermark, unless that is higher.
func (e *Engine) advance(s *stream, watermark int64) error {
	return e.commit(func(txn *commitlog.Txn) error { return txn.Advance(s.stored, watermark) })
}

func (e *Engine) commit(write func(*commitlog.Txn) error) error {
	txn := e.log.Begin()
	defer txn.Abort()
	if err := write(txn); err != nil {
		return err
	}
	_, err := txn.Commit(true)
	return err
}

package exec

import (
	"context"
	"math"
	"slices"
	"sync"

	"aurora-sql/internal/commitlog"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/train"
	"aurora-sql/window"
)

// Two kinds of watermark follow the clock: that of _time, and that of a stream which has been silent
// for its idle_timeout. Boxes never read the clock, so the passing of time has to be a commit. Such a
// tick is made only when some box waits for it.

const never = math.MaxInt64

// timerGrain is the least time between ticks for a box's timers, which may be one for each row.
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
	if a.pipeline.followsClock() {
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
		if due != never && n.column != commitlog.CommitTime && a.pipeline.shares() {
			// Rows that do not wake it may bring the time forward, but to no earlier than this.
			due = min(due, window.Add(now, n.stream.relation().Options.IdleTimeout))
		}
		next = min(next, due)
	}
	if next != never {
		a.stop = engine.clock.AfterFunc(datetime.ToDuration(next-now), a.wake)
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
		if err == nil && (len(q.timers) > 0 || q.followsClock()) {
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

// followsClock reports whether the clock can move the watermark of any input.
func (p *pipeline) followsClock() bool {
	return slices.ContainsFunc(p.live, func(s *scan) bool {
		return slices.Contains(s.spec.Columns, graph.CommitTime) || s.stream.relation().Options.IdleTimeout > 0 ||
			s.stream.producer() != nil && s.stream.producer().followsClock()
	})
}

// due is the time at which the clock alone will have met the need.
func (n need) due(now int64) int64 {
	if n.column == commitlog.CommitTime {
		return n.watermark
	}
	return n.stream.idleReaches(n.watermark, now)
}

func (e *Engine) tick(n need, now int64) error {
	if n.column == commitlog.CommitTime {
		return e.commit(func(txn *commitlog.Txn) error { return txn.Tick(n.stream.stored) })
	}
	return e.advance(n.stream, n.stream.idleWatermark(now))
}

func (e *Engine) advance(s *stream, watermark int64) error {
	if watermark == train.NoWatermark {
		return nil
	}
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

// silence is how long nobody has written to a stream that has an idle_timeout.
type silence struct {
	mu      sync.Mutex
	writers int   // writes under way
	since   int64 // when the last one ended, or the server started
	// Ticks move the stored watermark, so the one that the silence began with is kept here.
	running bool
	stood   int64
}

// idleWatermark is where silence has taken the watermark by now, or train.NoWatermark.
func (s *stream) idleWatermark(now int64) int64 {
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	timeout, silent := s.relation().Options.IdleTimeout, now-s.silence.since
	if timeout == 0 || s.silence.writers > 0 || silent < timeout || s.stood() == train.NoWatermark {
		return train.NoWatermark
	}
	s.silence.stood, s.silence.running = s.stood(), true
	return window.Add(s.silence.stood, silent)
}

// idleReaches is when silence will have taken the watermark to a time.
func (s *stream) idleReaches(watermark, now int64) int64 {
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	timeout := s.relation().Options.IdleTimeout
	switch {
	case timeout == 0 || s.stood() == train.NoWatermark:
		return never
	case s.silence.writers > 0:
		return window.Add(now, timeout) // a write that is rolled back wakes nobody, so look again
	}
	return window.Add(s.silence.since, max(timeout, window.Sub(watermark, s.stood())))
}

func (s *stream) stood() int64 {
	if s.silence.running {
		return s.silence.stood
	}
	return s.stored.Watermark()
}

func (s *stream) restartSilence(now int64) {
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	s.silence.since, s.silence.running = now, false
}

// beginWrite ends a silence. The watermark that it had reached is committed first, so that whether
// the coming rows are late does not depend on whether some query happened to ask for a tick.
func (e *Engine) beginWrite(s *stream) error {
	reached := s.idleWatermark(e.now())
	s.silence.mu.Lock()
	s.silence.writers++
	s.silence.mu.Unlock()
	return e.advance(s, reached)
}

func (e *Engine) endWrite(s *stream) {
	s.restartSilence(e.now())
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	s.silence.writers--
}

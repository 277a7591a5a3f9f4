package stream

import (
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// Three kinds of watermark follow the clock: that of _time, that of a stream whose rows are further ahead than
// the clock yet allows, and that of a stream which has been idle for its idle_timeout. Boxes never read the
// clock, so the passing of time has to be a commit. Such a tick is made only when some box waits for it.

// TickInterval is the least time between ticks for what may be awaited once for each row: a box's timers, and
// a watermark that catches up with the clock.
const TickInterval = 100 * datetime.Millisecond

// Ticker moves a stream's watermarks as the clock passes. For that it tracks how long nobody has written to the stream.
type Ticker struct {
	registry *Registry
	stored   *commitlog.Stream
	relation *atomic.Pointer[catalog.Relation]

	mu      sync.Mutex
	writers int   // writes under way
	since   int64 // when the last one ended, or the server started
	// Ticks move the stored watermark, so the one that the idle period began with is kept in base.
	hasBase bool
	base    int64

	ticked atomic.Int64 // when the last tick was made for the event time
}

// Tick commits no rows, so that the watermark of a column moves as far as the clock has taken it by now.
// The column is commitlog.CommitTime or the event time.
func (t *Ticker) Tick(column int, now int64) error {
	if column == commitlog.CommitTime {
		return t.advance(train.NoWatermark)
	}
	err := t.advance(t.idleWatermark(now))
	if err == nil {
		t.ticked.Store(now)
	}
	return err
}

// advance commits a tick that also raises the watermark, unless that is higher.
func (t *Ticker) advance(watermark int64) error {
	return t.registry.commit(func(txn *commitlog.Txn) error { return txn.Advance(t.stored, watermark) })
}

// ClockReaches is when the clock alone will have taken a column to a watermark, or an earlier time at which
// to ask again. It is math.MaxInt64 if only a write can do that.
func (t *Ticker) ClockReaches(column int, watermark, now int64) int64 {
	if column == commitlog.CommitTime {
		return watermark
	}
	return min(t.idleReaches(watermark, now), t.catchesUpTo(watermark, now))
}

// catchesUpTo is when the clock will allow rows that are ahead of it to take the watermark to a time. Before
// then it does not ask whether there is such a row, because that row need not wake the query that waits.
func (t *Ticker) catchesUpTo(watermark, now int64) int64 {
	at, hasCeiling := t.stored.CeilingReaches(watermark)
	if !hasCeiling || at <= now && t.stored.WatermarkBy(now) < watermark {
		return saturating.Never
	}
	return max(at, t.ticked.Load()+TickInterval)
}

// idleWatermark is where idleness has taken the watermark by now, or train.NoWatermark.
func (t *Ticker) idleWatermark(now int64) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	timeout, silent := t.relation.Load().Options.IdleTimeout, now-t.since
	if timeout == 0 || t.writers > 0 || silent < timeout {
		return train.NoWatermark
	}
	t.base, t.hasBase = t.baseWatermark(), true
	reached := saturating.Add(t.base, silent)
	return min(reached, t.stored.Ceiling(now, reached))
}

// idleReaches is when idleness will have taken the watermark to a time.
func (t *Ticker) idleReaches(watermark, now int64) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	timeout := t.relation.Load().Options.IdleTimeout
	switch {
	case timeout == 0:
		return saturating.Never
	case t.writers > 0:
		return saturating.Add(now, timeout) // a write that is rolled back wakes nobody, so look again
	}
	at := saturating.Add(t.since, max(timeout, saturating.Sub(watermark, t.baseWatermark())))
	if t.stored.Ceiling(at, watermark) < watermark {
		allowed, _ := t.stored.CeilingReaches(watermark)
		return max(at, allowed)
	}
	return at
}

// baseWatermark is the one with which the idle period began. A stream that had none starts from the clock.
// The caller holds t.mu.
func (t *Ticker) baseWatermark() int64 {
	if t.hasBase {
		return t.base
	}
	if watermark := t.stored.Watermark(); watermark != train.NoWatermark {
		return watermark
	}
	return saturating.Sub(t.stored.Clock(t.since), t.relation.Load().Options.Slack)
}

// PresentWatermark is that of an input's event time as a tick would leave it now.
func (t *Ticker) PresentWatermark(now int64) int64 {
	return max(t.stored.WatermarkBy(now), t.idleWatermark(now))
}

func (t *Ticker) restartIdleness() {
	now := t.registry.now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.since, t.hasBase = now, false
}

// BeginWrite ends an idle period, and must be followed by EndWrite even if it fails. The watermark that idleness
// had reached is committed first, so that whether the coming rows are late does not depend on whether some query
// happened to ask for a tick. The first rows of a stream are the exception. They may be a recording, so they are
// late only if a query has gone on without them.
func (t *Ticker) BeginWrite() error {
	reached := t.idleWatermark(t.registry.now())
	t.Suspend()
	if reached == train.NoWatermark || t.stored.Watermark() == train.NoWatermark {
		return nil
	}
	return t.advance(reached)
}

// Suspend keeps the stream from counting as idle until Resume.
func (t *Ticker) Suspend() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.writers++
}

// EndWrite follows BeginWrite.
func (t *Ticker) EndWrite() { t.Resume() }

// Resume starts the next idle period.
func (t *Ticker) Resume() {
	t.restartIdleness()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.writers--
}

// MayFollowClock reports whether the clock could move the watermark of any stream upstream.
func (in Inputs) MayFollowClock() bool {
	return in.followClock(func(s *commitlog.Stream) bool {
		_, hasCeiling := s.CeilingReaches(0)
		return hasCeiling
	})
}

// FollowClock reports whether the clock is moving the watermark of any stream upstream now.
func (in Inputs) FollowClock() bool { return in.followClock((*commitlog.Stream).IsHeldBack) }

func (in Inputs) followClock(catchesUp func(*commitlog.Stream) bool) bool {
	for input := range in.Upstream() {
		s := input.Stream
		if slices.Contains(input.Spec.Columns, graph.CommitTime) || s.Relation().Options.IdleTimeout > 0 || catchesUp(s.stored) {
			return true
		}
	}
	return false
}

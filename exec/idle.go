package exec

import (
	"sync"
	"sync/atomic"

	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// silence is how long nobody has written to a stream that has an idle_timeout.
type silence struct {
	mu      sync.Mutex
	writers int   // writes under way
	since   int64 // when the last one ended, or the server started
	// Ticks move the stored watermark, so the one that the silence began with is kept here.
	running bool
	stood   int64

	ticked atomic.Int64 // when the last tick was made for its event time
}

// idleWatermark is where silence has taken the watermark by now, or train.NoWatermark.
func (s *stream) idleWatermark(now int64) int64 {
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	timeout, silent := s.relation().Options.IdleTimeout, now-s.silence.since
	if timeout == 0 || s.silence.writers > 0 || silent < timeout {
		return train.NoWatermark
	}
	s.silence.stood, s.silence.running = s.stood(), true
	reached := window.Add(s.silence.stood, silent)
	return min(reached, s.stored.Ceiling(now, reached))
}

// idleReaches is when silence will have taken the watermark to a time.
func (s *stream) idleReaches(watermark, now int64) int64 {
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	timeout := s.relation().Options.IdleTimeout
	switch {
	case timeout == 0:
		return never
	case s.silence.writers > 0:
		return window.Add(now, timeout) // a write that is rolled back wakes nobody, so look again
	}
	at := window.Add(s.silence.since, max(timeout, window.Sub(watermark, s.stood())))
	if s.stored.Ceiling(at, watermark) < watermark {
		allowed, _ := s.stored.CeilingReaches(watermark)
		return max(at, allowed)
	}
	return at
}

// stood is the watermark when the silence began. A stream that had none starts from the clock.
func (s *stream) stood() int64 {
	if s.silence.running {
		return s.silence.stood
	}
	if watermark := s.stored.Watermark(); watermark != train.NoWatermark {
		return watermark
	}
	return window.Sub(s.stored.Clock(s.silence.since), s.relation().Options.Slack)
}

// presentWatermark is that of an input's event time as a tick would leave it now.
func (s *stream) presentWatermark(now int64) int64 {
	return max(s.stored.WatermarkBy(now), s.idleWatermark(now))
}

func (s *stream) restartSilence(now int64) {
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	s.silence.since, s.silence.running = now, false
}

// beginWrite ends a silence. The watermark that it had reached is committed first, so that whether
// the coming rows are late does not depend on whether some query happened to ask for a tick. The first rows of
// a stream are the exception. They may be a recording, so they are late only if a query has gone on without them.
func (e *Engine) beginWrite(s *stream) error {
	reached := s.idleWatermark(e.now())
	s.silence.mu.Lock()
	s.silence.writers++
	s.silence.mu.Unlock()
	if reached == train.NoWatermark || s.stored.Watermark() == train.NoWatermark {
		return nil
	}
	return e.advance(s, reached)
}

func (e *Engine) endWrite(s *stream) {
	s.restartSilence(e.now())
	s.silence.mu.Lock()
	defer s.silence.mu.Unlock()
	s.silence.writers--
}

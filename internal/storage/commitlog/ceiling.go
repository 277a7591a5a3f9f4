package commitlog

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// The watermark of a stream whose event time is a timestamp is capped by a ceiling that follows the server's clock. So
// a writer whose clock is fast, or who commits first, does not make other writers' rows late.
//
// The part of an advance that the ceiling holds back is recorded as "owed". Each later commit applies as much of it as
// its own ceiling allows, before its first row. Whether a row is late therefore depends on the times of the commits,
// and not on which ticks came between them.

// LocalClock is the clock that timestamps without a zone are presumed to be read from.
type LocalClock struct {
	Zone *datetime.Zone `json:"zone"`
	// Lead is how far ahead a writer's clock can be. Times that are further ahead are taken to be of another zone, and
	// have no ceiling.
	Lead int64 `json:"lead"`
}

// Clock converts an instant to a value of the stream's time column.
func (d *Definition) Clock(time int64) int64 {
	if d.LocalClock == nil {
		return time
	}
	return time + d.LocalClock.Zone.Offset(time)
}

// Ceiling is the greatest watermark that the clock allows at the given time. uncapped is the watermark that the rows
// alone would give.
func (d *Definition) Ceiling(time, uncapped int64) int64 {
	if !d.BehindClock {
		return noCeiling
	}
	ceiling := behind(behind(d.Clock(time), d.Slack), d.ClockMargin)
	if d.LocalClock != nil && uncapped > beyond(ceiling, d.LocalClock.Lead) {
		return noCeiling
	}
	return ceiling
}

// uncapped is the watermark that an input stream would have with no ceiling.
func (p *point) uncapped() int64 { return beyond(p.Watermarks[0], p.Owed) }

// Uncapped is the watermark that an input stream with an event time would have if the clock held nothing back.
func (s *Stream) Uncapped() int64 { return s.newest().uncapped() }

// watermarkUnder is an input stream's watermark after as much of the owed advance as the ceiling allows.
func (p *point) watermarkUnder(ceiling int64) int64 {
	return max(p.Watermarks[0], min(p.uncapped(), ceiling))
}

// setWatermarks fills in the watermarks of an entry that is committed at the given point of an input stream with an
// event time.
func (sp *spool) setWatermarks(e *entry, at *point) {
	uncapped := sp.times.after(at.uncapped(), watermarkRule{e.slack, noCeiling})
	ceiling := sp.definition().Ceiling(e.stamp.Time, uncapped)
	e.before = at.watermarkUnder(ceiling)
	after := sp.times.after(e.before, watermarkRule{e.slack, ceiling})
	e.watermarks = []int64{after}
	if uncapped > after {
		e.owed = int64(min(uint64(uncapped-after), uint64(noCeiling)))
	}
	// Historical data usually lies far below the ceiling, and its entries need not store one.
	if e.owed > 0 || behind(sp.greatest, e.slack) > ceiling {
		e.ceiling = ceiling
	}
}

// Ceiling is Definition.Ceiling for the stream's current definition.
func (s *Stream) Ceiling(time, uncapped int64) int64 { return s.def.Load().Ceiling(time, uncapped) }

// Clock is Definition.Clock for the stream's current definition.
func (s *Stream) Clock(time int64) int64 { return s.def.Load().Clock(time) }

// CeilingReaches is the time at which the ceiling rises to a watermark, if the stream has a ceiling.
func (s *Stream) CeilingReaches(watermark int64) (time int64, ok bool) {
	def := s.def.Load()
	if time = beyond(beyond(watermark, def.Slack), def.ClockMargin); def.LocalClock != nil {
		time = def.LocalClock.Zone.Reaches(time)
	}
	return time, def.BehindClock
}

// IsHeldBack reports whether the ceiling is holding the watermark back. If a tick has let the watermark catch up, Head
// covers that tick by the time this returns.
func (s *Stream) IsHeldBack() bool {
	at := s.visible.Load()
	if at.Last.Position > s.log.Head().Position { // a commit is being published: wait for the head, which moves last
		s.log.mu.Lock()
		defer s.log.mu.Unlock()
	}
	return at.Owed > 0
}

// WatermarkBy is the watermark that a tick at the given time would give an input stream with an event time. It accounts
// for every commit before that time, even one that is not yet visible.
func (s *Stream) WatermarkBy(time int64) int64 {
	settled := s.log.Head().Time >= time // read before the point, so that the point includes all that the head covers
	at := s.visible.Load()
	if !settled {
		s.log.mu.Lock() // a commit may have its time, and not yet be appended to the stream
		at = s.newest()
		s.log.mu.Unlock()
	}
	return at.watermarkUnder(s.Ceiling(time, at.uncapped()))
}

// newest is the end of what has been committed, visible or not.
func (s *Stream) newest() *point {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tip
}

// Watermark is the watermark that an input stream with an event time would have if the transaction committed now.
func (t *Txn) Watermark(s *Stream) int64 {
	t.flushCoalesced()
	def, run := t.definition(s), noTimes
	if sp := t.find(s); sp != nil {
		run = sp.times
	}
	at := s.newest()
	ceiling := def.Ceiling(t.log.now(), run.after(at.uncapped(), watermarkRule{def.Slack, noCeiling}))
	return run.after(at.watermarkUnder(ceiling), watermarkRule{def.Slack, ceiling})
}

// RewindWatermark resets an input stream's watermark to the given value, even a lower one, and cancels any owed advance. It is
// stored as a train of no rows.
func (t *Txn) RewindWatermark(s *Stream, watermark int64) error {
	return t.addMark(s, timeSummary{least: noTimes.least, lead: train.NoWatermark, advance: watermark, resets: true})
}

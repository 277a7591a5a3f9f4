package commitlog

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// The watermark of a stream whose times are timestamps stays behind the clock, so that a writer whose clock is
// fast, or who commits first, makes nobody late. The rest of what the rows have earned is owed to the stream.
// Each later commit pays as much of it as its own time allows, before its first row. Whether a row is late
// therefore depends on the times of the commits, and not on which ticks came between them.

// LocalClock is the clock that timestamps without a zone are presumed to be read from.
type LocalClock struct {
	Zone *datetime.Zone `json:"zone"`
	// Lead is how fast a writer's clock can be. Times that are further ahead are those of another zone, and are not held back.
	Lead int64 `json:"lead"`
}

// Clock is an instant as a value of the stream's time column.
func (d *Definition) Clock(time int64) int64 {
	if d.LocalClock == nil {
		return time
	}
	return time + d.LocalClock.Zone.Offset(time)
}

// Ceiling is the furthest that the clock lets the watermark go by a time, when it has earned some value.
func (d *Definition) Ceiling(time, earned int64) int64 {
	if !d.BehindClock {
		return noCeiling
	}
	ceiling := behind(behind(d.Clock(time), d.Slack), d.ClockMargin)
	if d.LocalClock != nil && earned > beyond(ceiling, d.LocalClock.Lead) {
		return noCeiling
	}
	return ceiling
}

// earned is the watermark that an input would have but for the clock.
func (p *point) earned() int64 { return beyond(p.Watermarks[0], p.Owed) }

// watermarkUnder is an input's watermark once it has been paid as much as a ceiling allows.
func (p *point) watermarkUnder(ceiling int64) int64 {
	return max(p.Watermarks[0], min(p.earned(), ceiling))
}

// setWatermarks completes the entry of an input with an event time, which is committed at a point.
func (sp *spool) setWatermarks(e *entry, at *point) {
	earned := sp.span.after(at.earned(), rule{e.slack, noCeiling})
	ceiling := sp.definition().Ceiling(e.stamp.Time, earned)
	e.before = at.watermarkUnder(ceiling)
	after := sp.span.after(e.before, rule{e.slack, ceiling})
	e.watermarks = []int64{after}
	if earned > after {
		e.owed = int64(min(uint64(earned-after), uint64(noCeiling)))
	}
	// Most recordings lie far below the ceiling, and their entries need not store it.
	if e.owed > 0 || behind(sp.greatest, e.slack) > ceiling {
		e.ceiling = ceiling
	}
}

// Ceiling is that of the stream's definition.
func (s *Stream) Ceiling(time, earned int64) int64 { return s.def.Load().Ceiling(time, earned) }

// Clock is that of the stream's definition.
func (s *Stream) Clock(time int64) int64 { return s.def.Load().Clock(time) }

// CeilingReaches is the time at which the ceiling rises to a watermark, if the stream has a ceiling.
func (s *Stream) CeilingReaches(watermark int64) (time int64, ok bool) {
	def := s.def.Load()
	if time = beyond(beyond(watermark, def.Slack), def.ClockMargin); def.LocalClock != nil {
		time = def.LocalClock.Zone.Reaches(time)
	}
	return time, def.BehindClock
}

// IsHeldBack reports whether the watermark would be further on but for the clock. If a tick has let it
// catch up, Head covers that tick by the time this returns.
func (s *Stream) IsHeldBack() bool {
	at := s.visible.Load()
	if at.Last.Position > s.log.Head().Position { // it is being published, and the head moves last
		s.log.mu.Lock()
		defer s.log.mu.Unlock()
	}
	return at.Owed > 0
}

// WatermarkBy is the watermark that a tick at a time would give an input with an event time. It takes in
// every commit from before that time, even one that is not yet visible.
func (s *Stream) WatermarkBy(time int64) int64 {
	settled := s.log.Head().Time >= time // first, so that the point has all that the head covers
	at := s.visible.Load()
	if !settled {
		s.log.mu.Lock() // a commit may have been given its time, and not yet its place in the stream
		at = s.newest()
		s.log.mu.Unlock()
	}
	return at.watermarkUnder(s.Ceiling(time, at.earned()))
}

// newest is the end of what has been committed, visible or not.
func (s *Stream) newest() *point {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tip
}

// Watermark is the one that an input with an event time would have if the transaction were committed now.
func (t *Txn) Watermark(s *Stream) int64 {
	t.releaseHeld()
	def, run := t.definition(s), emptySpan
	if sp := t.find(s); sp != nil {
		run = sp.span
	}
	at := s.newest()
	ceiling := def.Ceiling(t.log.now(), run.after(at.earned(), rule{def.Slack, noCeiling}))
	return run.after(at.watermarkUnder(ceiling), rule{def.Slack, ceiling})
}

// TakeBack adds a train of no rows that sets an input's watermark, however far it had got, and cancels
// what is owed to it.
func (t *Txn) TakeBack(s *Stream, watermark int64) error {
	return t.addMark(s, span{least: emptySpan.least, lead: train.NoWatermark, advance: watermark, takesBack: true})
}

package aggregate

import (
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// resampler is an accumulator whose result depends on an instant. See Set.MergeAt.
type resampler interface {
	mergeAt(into, from int32, instant int64)
}

// locf is locf: the last value among the rows that are not after the instant.
type locf struct{ *firstLast }

func (locf) mergeAt(_, _ int32, _ int64) {}

// interpolation is interpolate.
type interpolation struct {
	states[ends]
	value, time int
}

// ends is the earliest and the latest of some rows. After mergeAt, both are the point at the instant.
type ends struct {
	first, last point
	seen        bool
}

type point struct {
	time  int64
	value float64
}

func (e *ends) merge(later ends) {
	if !e.seen || later.first.time < e.first.time {
		e.first = later.first
	}
	if !e.seen || later.last.time >= e.last.time {
		e.last = later.last
	}
	e.seen = true
}

func (p *interpolation) add(b *batch) {
	values, times := b.columns[p.value].Floats, b.columns[p.time].Ints
	for i, row := range b.rows {
		only := point{times[row], values[row]}
		p.of[b.slots[i]].merge(ends{only, only, true})
	}
}

func (p *interpolation) merge(into, from int32) {
	if p.of[from].seen {
		p.of[into].merge(p.of[from])
	}
}

func (p *interpolation) mergeAt(into, from int32, instant int64) {
	before, after := p.of[into].last, p.of[from].first
	seen := p.of[into].seen && (before.time == instant || p.of[from].seen)
	at := point{instant, before.value}
	if seen && before.time != instant {
		elapsed, whole := uint64(instant-before.time), uint64(after.time-before.time)
		at.value += (after.value - before.value) * float64(elapsed) / float64(whole)
	}
	p.of[into] = ends{at, at, seen}
}

func (p *interpolation) result(slot int32, out *train.Vector) error {
	return appendFloat(out, p.of[slot].last.value, p.of[slot].seen, false)
}

func (p *interpolation) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &p.of, func(s *ends) {
		state.Int(a, &s.first.time, &s.last.time)
		state.Float(a, &s.first.value, &s.last.value)
		state.Bool(a, &s.seen)
	})
}

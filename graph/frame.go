package graph

import (
	"math"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Frame is the rows that a window function sees.
type Frame struct {
	Unit  FrameUnit  `json:"Unit"`
	Start FrameBound `json:"Start"`
	End   FrameBound `json:"End"`
}

// FrameUnit is what the bounds of a frame count.
type FrameUnit uint8

// The units. Their numbers are stored.
const (
	Rows FrameUnit = iota
	Range
	Groups
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind `json:"Kind"`
	// Offset is a bigint for ROWS, GROUPS and a RANGE over integers, an interval for a RANGE over
	// dates, times and intervals, and otherwise has the ordering column's layout. It is not negative.
	Offset train.Value `json:"Offset"`
}

// BoundKind is the form of one end of a frame.
type BoundKind uint8

// The forms, from the earliest to the latest. Their numbers are stored.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// span is the longest time that a frame can cover. A frame that counts rows has none, since rows may be far apart.
func (f Frame) span() (span int64, bounded bool) {
	if f.Unit != Range || f.Start.Kind == UnboundedPreceding || f.End.Kind == UnboundedFollowing {
		return 0, false
	}
	return saturating.Sum(f.Start.distance(), f.End.distance()), true
}

// distance is the furthest that a bound of a RANGE frame can be from its row. It allows for long months,
// and for days that a change of the clocks stretches.
func (b FrameBound) distance() int64 {
	switch {
	case b.Kind == CurrentRow:
		return 0
	case b.Offset.Type.Kind != types.Interval:
		return b.Offset.Int
	}
	interval := b.Offset.Interval
	days := 31*math.Abs(float64(interval.Months)) + math.Abs(float64(interval.Days))
	if days > 0 {
		days++
	}
	return saturating.Sum(max(interval.Micros, 0), int64(min(days*float64(datetime.Day), math.MaxInt64/2)))
}

func (d *Describer) frame(f Frame) string {
	return words([...]string{"ROWS", "RANGE", "GROUPS"}[f.Unit], "BETWEEN", d.frameBound(f.Start), "AND", d.frameBound(f.End))
}

func (d *Describer) frameBound(bound FrameBound) string {
	text := [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[bound.Kind]
	if bound.Kind == Preceding || bound.Kind == Following {
		return words(d.Constant(bound.Offset), text)
	}
	return text
}

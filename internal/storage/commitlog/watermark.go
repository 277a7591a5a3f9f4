package commitlog

import (
	"math"

	"aurora-sql/internal/value/train"
)

const (
	// noHorizon is the horizon of rows none of which is dated too far ahead.
	noHorizon int64 = math.MaxInt64
	// noCeiling is the ceiling of a commit in which the clock holds nothing back.
	noCeiling int64 = math.MaxInt64
)

// rule is how the rows of one commit move an input's watermark: each takes it to its own time less the
// slack, but no further than the ceiling.
type rule struct {
	slack, ceiling int64
}

func (r rule) watermarkOf(t int64) int64 { return min(behind(t, r.slack), r.ceiling) }

// span sums up the event times of a run of rows. It is made before the run's place in the log is
// known, and is enough to say what the run does to any watermark, under any rule.
type span struct {
	least    int64  // of all the times
	lead     int64  // the greatest time that is not past its horizon
	disorder uint64 // the furthest that a row falls short of the lead before it
	advance  int64  // the greatest watermark that was set by hand
	// takesBack says that the run discards the watermark before it. Lead and advance then cover
	// only what came since.
	takesBack bool
}

var emptySpan = span{least: math.MaxInt64, lead: train.NoWatermark, advance: train.NoWatermark}

// measure also gives the greatest of all the times, and the number that are past the horizon.
func measure(times *train.Vector, horizon int64) (s span, greatest, ahead int64) {
	s, greatest = emptySpan, train.NoWatermark
	for row, t := range times.Ints {
		if times.IsNull(row) {
			continue
		}
		s.least, greatest = min(s.least, t), max(greatest, t)
		switch {
		case t > horizon:
			ahead++
		case t < s.lead:
			s.disorder = max(s.disorder, uint64(s.lead-t))
		default:
			s.lead = t
		}
	}
	return s, greatest, ahead
}

// then is the span of one run followed by another.
func (s span) then(next span) span {
	if next.takesBack {
		return next
	}
	disorder := max(s.disorder, next.disorder)
	if next.least < s.lead {
		disorder = max(disorder, uint64(s.lead-next.least))
	}
	return span{min(s.least, next.least), max(s.lead, next.lead), disorder, max(s.advance, next.advance), s.takesBack}
}

// after is the watermark that the run leaves.
func (s span) after(before int64, r rule) int64 {
	if s.takesBack {
		before = train.NoWatermark
	}
	return max(before, r.watermarkOf(s.lead), s.advance)
}

// mayStraggle is false only if no row of the run arrives behind the watermark.
func (s span) mayStraggle(before int64, r rule) bool {
	return s.takesBack || s.least < max(before, s.advance) || s.disorder > uint64(r.slack) && s.least < r.ceiling
}

// markStragglers follows the watermark row by row.
func markStragglers(times *train.Vector, watermark int64, r rule, horizon int64) {
	for row, t := range times.Ints {
		switch {
		case times.IsNull(row):
		case t < watermark:
			times.SetArrival(row, watermark)
		case t <= horizon:
			watermark = max(watermark, r.watermarkOf(t))
		}
	}
}

// behind is t minus a length that is not negative, stopping at the end of the scale.
func behind(t, length int64) int64 { return max(t, math.MinInt64+length) - length }

// beyond is t plus a length that is not negative, stopping at the end of the scale.
func beyond(t, length int64) int64 { return min(t, math.MaxInt64-length) + length }

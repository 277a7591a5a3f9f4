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

// watermarkRule says how the rows of one commit move an input stream's watermark: each raises it to the row's time less
// the slack, but no further than the ceiling.
type watermarkRule struct {
	slack, ceiling int64
}

func (r watermarkRule) watermarkOf(t int64) int64 { return min(behind(t, r.slack), r.ceiling) }

// timeSummary sums up the event times of a run of rows. It is computed before the run's place in the log is known, and
// is enough to work out how the run moves any watermark, under any watermarkRule.
type timeSummary struct {
	least    int64  // of all the times
	lead     int64  // the greatest time that is not past its horizon
	disorder uint64 // the furthest that a row falls short of the lead before it
	advance  int64  // the greatest watermark that ADVANCE set
	// resets says that the run discards the watermark before it (see Txn.RewindWatermark). lead and advance then cover only
	// the rows since.
	resets bool
}

var noTimes = timeSummary{least: math.MaxInt64, lead: train.NoWatermark, advance: train.NoWatermark}

// measure sums up a time column. It also returns the greatest of all the times, and how many are past the horizon.
func measure(times *train.Vector, horizon int64) (s timeSummary, greatest, ahead int64) {
	s, greatest = noTimes, train.NoWatermark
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

// concat is the summary of one run followed by another.
func (s timeSummary) concat(next timeSummary) timeSummary {
	if next.resets {
		return next
	}
	disorder := max(s.disorder, next.disorder)
	if next.least < s.lead {
		disorder = max(disorder, uint64(s.lead-next.least))
	}
	return timeSummary{min(s.least, next.least), max(s.lead, next.lead), disorder, max(s.advance, next.advance), s.resets}
}

// after is the watermark after the run, given the one before it.
func (s timeSummary) after(before int64, r watermarkRule) int64 {
	if s.resets {
		before = train.NoWatermark
	}
	return max(before, r.watermarkOf(s.lead), s.advance)
}

// mayHaveLateRows is false only if no row of the run arrives behind the watermark.
func (s timeSummary) mayHaveLateRows(before int64, r watermarkRule) bool {
	return s.resets || s.least < max(before, s.advance) || s.disorder > uint64(r.slack) && s.least < r.ceiling
}

// markLateRows follows the watermark row by row, and sets the arrival watermark of each late row.
func markLateRows(times *train.Vector, watermark int64, r watermarkRule, horizon int64) {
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

// behind is t minus a length that is not negative, saturating.
func behind(t, length int64) int64 { return max(t, math.MinInt64+length) - length }

// beyond is t plus a length that is not negative, saturating.
func beyond(t, length int64) int64 { return min(t, math.MaxInt64-length) + length }

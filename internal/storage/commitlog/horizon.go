package commitlog

import (
	"math"
	"slices"

	"aurora-sql/internal/value/train"
)

// A row that is dated past its horizon is stored, but does not move the watermark. For timestamps the horizon is
// MaxAhead past the clock. Integer times cannot be compared with the clock, so their horizon is MaxStep past the
// watermark.

// ProportionalStep is the MaxStep of a stream whose unit of time is unknown. The step then grows with the watermark:
// enough for any real gap in the data, but not for a value in a finer unit, which is a thousand times too large.
const ProportionalStep = -1

const (
	// A watermark of leastEpoch or more is taken for a count since 1970, and may grow a hundredfold.
	leastEpoch, epochGrowth = 100_000_000, 99
	// A smaller watermark says nothing of the unit, so its step must allow a jump to milliseconds since 1970.
	firstStep = 10_000_000_000_000
)

// Furthest is the greatest value to which one row may move the given watermark.
func (d *Definition) Furthest(watermark int64) int64 {
	step, size := d.MaxStep, max(watermark, -watermark)
	switch {
	case step == 0 || watermark == train.NoWatermark:
		return math.MaxInt64
	case step != ProportionalStep:
	case size < leastEpoch:
		step = firstStep
	default:
		step = min(size, math.MaxInt64/epochGrowth) * epochGrowth
	}
	return beyond(watermark, step)
}

// Furthest is Definition.Furthest for the stream's definition as the transaction sees it.
func (t *Txn) Furthest(s *Stream, watermark int64) int64 { return t.definition(s).Furthest(watermark) }

// clockHorizon is the latest timestamp that may move a stream's watermark now.
func (t *Txn) clockHorizon(def *Definition) int64 {
	if def.MaxAhead < 0 {
		return noHorizon
	}
	return beyond(t.log.now(), def.MaxAhead)
}

// appendInSteps is Append for a stream with a MaxStep. The horizon moves from row to row, but a block stores only one.
// So the train is split wherever a row is within its own horizon and past that of an earlier row which was refused.
func (t *Txn) appendInSteps(sp *spool, def *Definition, rows *train.Train) {
	if !sp.times.resets {
		sp.reached = max(sp.reached, sp.stream.newest().Watermarks[0])
	}
	times := rows.Columns[def.EventTime].Ints[:rows.Len]
	for from := 0; from < len(times); {
		count, horizon := sp.step(def, times[from:])
		run := rows
		if count < rows.Len {
			run = train.New(rows.Types())
			run.AppendRange(rows, from, from+count)
		}
		t.appendRun(sp, def, run, horizon)
		from += count
	}
}

// step follows the watermark through the longest prefix of times that can share one horizon. It returns the length of
// the prefix, and that horizon.
func (sp *spool) step(def *Definition, times []int64) (count int, horizon int64) {
	limit := beyond(def.Furthest(sp.reached), def.Slack)
	if greatest := slices.Max(times); greatest <= limit && sp.reached != train.NoWatermark {
		sp.reached = max(sp.reached, behind(greatest, def.Slack))
		return len(times), noHorizon
	}
	horizon, lead := noHorizon, train.NoWatermark
	for i, time := range times {
		switch {
		case time > limit && time > lead:
			horizon = min(horizon, time-1)
		case time > horizon:
			return i, horizon
		default:
			lead, sp.reached = max(lead, time), max(sp.reached, behind(time, def.Slack))
			limit = beyond(def.Furthest(sp.reached), def.Slack)
		}
	}
	return len(times), horizon
}

// heldHorizon is the horizon of rows none of which moves the watermark.
const heldHorizon = math.MinInt64

// HoldWatermark keeps the rows that are added to an input stream from now on from moving its watermark. It returns a function
// that gives the horizon after a row with some time.
func (t *Txn) HoldWatermark(s *Stream) (horizon func(lead int64) int64, err error) {
	sp, err := t.spoolFor(s)
	if err != nil {
		return nil, err
	}
	if !sp.held {
		t.flushCoalesced()
	}
	sp.held = true
	def := t.definition(s)
	byClock, watermark := t.clockHorizon(def), s.newest().Watermarks[0]
	return func(lead int64) int64 {
		return min(byClock, beyond(def.Furthest(max(watermark, behind(lead, def.Slack))), def.Slack))
	}, nil
}

// Lead moves an input stream's watermark as a row with some time would. It is stored as a train of no rows.
func (t *Txn) Lead(s *Stream, time int64) error {
	mark := noTimes
	mark.lead = time
	return t.addMark(s, mark)
}

// appendHeld is Append after HoldWatermark.
func (t *Txn) appendHeld(sp *spool, def *Definition, rows *train.Train) {
	times, greatest, _ := measure(rows.Columns[def.EventTime], heldHorizon)
	sp.greatest = max(sp.greatest, greatest)
	t.flushCoalesced()
	t.encode(sp, &block{times: times, horizon: heldHorizon}, rows)
}

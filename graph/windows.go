package graph

import (
	"math"
	"strings"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Windows are the intervals [start, start+Size), one starting at Origin plus each multiple of
// Advance. They tumble if Advance equals Size, and leave gaps if it is greater.
type Windows struct {
	Size     int64     `json:"Size"`
	Advance  int64     `json:"Advance"`
	Origin   int64     `json:"Origin"`
	Calendar *Calendar `json:"Calendar"` // or nil. Only windows that tumble have one.
}

// Calendar says that windows are measured in the local time of a zone. Each window begins when the
// zone's clocks first show its start.
type Calendar struct {
	Zone *datetime.Zone `json:"Zone"`
	// Months says that Size, Advance and Origin count months from January 2000. A month begins
	// Shift after the midnight of its first day.
	Months bool  `json:"Months"`
	Shift  int64 `json:"Shift"`
	// Steady says instead that the windows, which are shorter than a day, keep their length when the
	// clocks change: see datetime.Periods.
	Steady bool `json:"Steady,omitzero"`
}

// Epoch is the Origin of windows that no OFFSET has shifted, over a time column of some kind. It is
// the origin of time_bucket.
func (w Windows) Epoch(time types.Kind) int64 {
	if !time.IsTimestamp() || w.Calendar != nil && w.Calendar.Months {
		return 0
	}
	return datetime.FirstMonday
}

// Longest is a length of time that neither a window nor the step to the next one exceeds.
func (w Windows) Longest() int64 {
	const longestMonth = 31 * datetime.Day
	longest := max(w.Size, w.Advance)
	switch {
	case w.Calendar == nil:
		return longest
	case w.Calendar.Steady:
		return 2 * longest
	case w.Calendar.Months:
		longest = min(longest, math.MaxInt64/longestMonth) * longestMonth
	}
	return saturating.Sum(longest, datetime.Day)
}

// windows writes the options of some windows over a column of the first input.
func (d *Describer) windows(time int, w Windows) string {
	origin := w.Origin - w.Epoch(d.Box.Input(0).Columns[time].Type.Kind)
	if origin%w.Advance == 0 {
		origin = 0
	}
	var zone string
	if w.Calendar != nil && w.Calendar.Zone != nil {
		zone = "TIME ZONE " + d.Constant(train.Value{Type: types.Text.Type(), Text: w.Calendar.Zone.Name()})
	}
	if w.Calendar == nil || !w.Calendar.Months {
		advance := keyword("ADVANCE "+d.length(time, w.Advance), w.Advance != w.Size)
		return words("SIZE", d.length(time, w.Size), advance, zone, d.lengthOption("OFFSET", time, origin))
	}
	var offsets []string
	if origin != 0 {
		offsets = append(offsets, d.months(origin))
	}
	if w.Calendar.Shift != 0 {
		offsets = append(offsets, d.Length(types.Interval, w.Calendar.Shift))
	}
	return words("SIZE", d.months(w.Size), zone, clause("OFFSET", strings.Join(offsets, " + ")))
}

func (d *Describer) months(count int64) string {
	return d.Constant(train.Value{Type: types.Interval.Type(), Interval: datetime.Interval{Months: int32(count)}})
}

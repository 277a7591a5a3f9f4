package window

import (
	"sort"

	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/datetime"
)

// averageMonth is a twelfth of the Gregorian year.
const averageMonth = 2629746 * datetime.Second

// Of makes the windows that a graph describes. Calendar windows vary in length, and one that lies wholly in an hour
// that a change to summer time skips has length 0.
func Of(windows graph.Windows) Hopping {
	h := NewHopping(windows.Size, windows.Advance, windows.Origin)
	if h.calendar = windows.Calendar; h.calendar != nil && h.calendar.Steady {
		periods := datetime.PeriodsOf(h.calendar.Zone, windows.Size, windows.Origin)
		h.periods = &periods
	}
	return h
}

// instantOf is the first instant at which a calendar's local time reaches a count of its units: months or
// microseconds.
func instantOf(calendar *graph.Calendar, count int64) int64 {
	if calendar.Months {
		if count = datetime.MonthStart(count); datetime.IsFinite(count) {
			count = saturating.Add(count, calendar.Shift)
		}
	}
	return calendar.Zone.Reaches(count)
}

// locateOnCalendar guesses the window from the local time. Near a change of the zone's offset, or the end of a
// month, the guess may be wrong, and it searches the windows nearby.
func (h Hopping) locateOnCalendar(time int64) (span Span, from, to int64) {
	count, doubt := saturating.Add(time, h.calendar.Zone.Offset(time)), 2*datetime.Day
	if h.calendar.Months {
		count, _ = floorDiv(saturating.Sub(count, h.calendar.Shift), averageMonth)
		doubt = 1
	}
	w, _ := floorDiv(saturating.Sub(count, h.origin), h.advance)
	if from, to = h.Start(w), h.End(w); time < from || time >= to {
		radius := doubt/h.advance + 1
		first := saturating.Sub(w, radius)
		w = saturating.Add(first, int64(sort.Search(int(2*radius), func(i int) bool { return h.End(saturating.Add(first, int64(i))) > time })))
		from, to = h.Start(w), h.End(w)
	}
	return Span{w, w}, from, saturating.Sub(to, 1)
}

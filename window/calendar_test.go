package window

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/value/datetime"
)

// These have changed their clocks at midnight, by half an hour and by a whole day.
var testZones = []string{"UTC", "Europe/Berlin", "America/Havana", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"}

func drawZone(t *rapid.T) (*datetime.Zone, *time.Location) {
	name := rapid.SampledFrom(testZones).Draw(t, "zone")
	zone, err := datetime.LoadZone(name)
	location, otherErr := time.LoadLocation(name)
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	return zone, location
}

// drawNearChange draws an instant that is often close to a change of the clocks.
func drawNearChange(t *rapid.T, location *time.Location) time.Time {
	at := time.Date(2011, 1, rapid.IntRange(0, 800).Draw(t, "day"), 0, 0, 0, 0, location)
	if change, _ := at.ZoneBounds(); !change.IsZero() && rapid.Bool().Draw(t, "near a change") {
		at = change
	}
	return at.Add(time.Duration(rapid.IntRange(-200, 200).Draw(t, "quarters")) * 15 * time.Minute)
}

func TestCalendarWindowsAreLocalDaysAndMonths(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, location := drawZone(t)
		windows, layout := graph.Windows{Size: datetime.Day, Advance: datetime.Day, Calendar: &graph.Calendar{Zone: zone}}, time.DateOnly
		if windows.Calendar.Months = rapid.Bool().Draw(t, "months"); windows.Calendar.Months {
			windows.Size, windows.Advance, layout = 1, 1, "2006-01"
		}
		at := drawNearChange(t, location)
		_, from, to := Of(windows).Locate(datetime.FromTime(at))
		isInside := func(instant int64) bool {
			return datetime.ToTime(instant).In(location).Format(layout) == at.Format(layout)
		}
		if isInside(from-1) || !isInside(from) || !isInside(to) || isInside(to+1) {
			t.Fatalf("%v is put in the window from %v to %v", at, datetime.ToTime(from), datetime.ToTime(to))
		}
	})
}

func TestCalendarWindowsLeaveNoGaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, location := drawZone(t)
		size := rapid.SampledFrom([]int64{1, 3, 7 * datetime.Minute, datetime.Hour, 6 * datetime.Hour, 7 * datetime.Day}).Draw(t, "size")
		calendar := &graph.Calendar{Zone: zone, Months: size <= 3 && rapid.Bool().Draw(t, "months"), Shift: rapid.Int64Range(-40, 40).Draw(t, "shift") * datetime.Day}
		calendar.Steady = !calendar.Months && size < datetime.Day && rapid.Bool().Draw(t, "steady")
		windows := graph.Windows{Size: size, Advance: size, Origin: rapid.Int64().Draw(t, "origin"), Calendar: calendar}
		h := Of(windows)
		at := datetime.FromTime(drawNearChange(t, location))
		span, from, to := h.Locate(at)
		w := span.First
		if at < from || at > to || from != h.Start(w) || to+1 != h.Start(w+1) || h.Start(w-1) > from || to-from >= windows.Longest() {
			t.Fatalf("%d is put in window %d, from %d to %d", at, w, from, to)
		}
		if least, greatest := h.Span(math.MinInt64).First, h.Span(math.MaxInt64).First; least > w || greatest < w {
			t.Fatalf("the ends of time are in windows %d and %d, and %d in %d", least, greatest, at, w)
		}
	})
}

func TestShortWindowsKeepTheirLengthWhenTheClocksChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, location := drawZone(t)
		size := rapid.SampledFrom([]int64{10, 45, 60, 120, 360, 480}).Draw(t, "minutes") * datetime.Minute
		h := Of(graph.Windows{Size: size, Advance: size, Calendar: &graph.Calendar{Zone: zone, Steady: true}})
		change, _ := drawNearChange(t, location).ZoneBounds()
		if change.Year() < 2011 || location.String() == "Pacific/Apia" {
			return
		}
		at := datetime.FromTime(change)
		if _, from, to := h.Locate(at); to+1-from != size {
			t.Fatalf("at %v the window runs from %v to %v", change, datetime.ToTime(from), datetime.ToTime(to+1))
		}
		if _, from, _ := h.Locate(at + 3*datetime.Day); (from+zone.Offset(from))%size != 0 {
			t.Fatalf("three days after %v a window starts at %v", change, datetime.ToTime(from).In(location))
		}
	})
}

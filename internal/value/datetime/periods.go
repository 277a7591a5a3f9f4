package datetime

import "math"

// Periods are numbered stretches of time, shorter than a day, that follow a zone's clocks.
//
// Period n starts when the clocks show Origin plus n times Length, give or take whole periods. When the clocks
// change, the periods go on as they were for the rest of that day, so each keeps its length. If Length does
// not divide the change, the day's last period is shorter or longer, and the next day is in step again.
type Periods struct {
	zone          *Zone
	length, start int64 // start is that of period 0, in [0, length)
	usual         int64 // the offset in which start was reckoned
}

// PeriodsOf makes the periods of a positive length, one of which starts at a local time.
func PeriodsOf(zone *Zone, length, origin int64) Periods {
	usual := zone.Offset(0)
	return Periods{zone, length, floorMod(floorMod(origin, length)-usual, length), usual}
}

// Start is the first instant of a period, or the nearer infinity.
func (p Periods) Start(n int64) int64 {
	const margin = 4 * maxZoneOffset
	switch {
	case n < (math.MinInt64+margin)/p.length:
		return math.MinInt64
	case n > (math.MaxInt64-margin)/p.length:
		return math.MaxInt64
	}
	start := p.start + n*p.length
	// Some zones change their clocks at midnight. The day that follows must count as that of the change.
	midnight := floorDiv(start+p.usual, Day)*Day - p.usual
	shift := p.zone.Offset(midnight-3*Hour) - p.usual
	// Whole periods make no difference to where periods start, so the shift is at most half of one.
	half := p.length / 2
	return start - (floorMod(shift+half, p.length) - half)
}

// Holding is the number of the period that holds an instant.
func (p Periods) Holding(instant int64) int64 {
	n := floorDiv(max(instant, math.MinInt64+2*p.length)-p.start, p.length)
	if instant < p.Start(n) {
		return n - 1
	} else if n < math.MaxInt64 && instant >= p.Start(n+1) {
		return n + 1
	}
	return n
}

// Bucket is the start of the bucket that holds an instant, where buckets follow the zone's clocks. One of
// a day or longer begins when the clocks first reach its start.
func (z *Zone) Bucket(width Interval, instant int64) (int64, error) {
	local, err := z.ToLocal(instant)
	if err == nil {
		local, err = Bucket(width, local, BucketOrigin(width))
	}
	if err != nil || !IsFinite(local) {
		return local, err
	}
	if length := int64(width.Days)*Day + width.Micros; width.Months == 0 && length < Day {
		periods := PeriodsOf(z, length, FirstMonday)
		return checked(periods.Start(periods.Holding(instant)))
	}
	return checked(z.Reaches(local))
}

package retention

import (
	"math"
	"slices"
)

// Hold keeps the rows of a restored backup from expiring. It lasts until the restored server is given
// rows, and then for one more period. So a backup of any age can be read at leisure, while a server that
// is put back to work stores no more than twice its usual rows.
type Hold struct {
	From    int64 `json:"from"`    // when the backup was taken
	Resumed int64 `json:"resumed"` // when the restored server was first given rows, or Never
}

// Holds lists the holds of a data directory, oldest first.
type Holds []Hold

func (h Hold) end(p Period) int64 {
	if h.Resumed == Never {
		return Never
	}
	return p.After(h.Resumed)
}

// Clock is the time against which expiry is judged. It stands still during a hold, and is otherwise now.
func (holds Holds) Clock(p Period, now int64) int64 {
	for _, h := range slices.Backward(holds) {
		if h.From < now && now < h.end(p) {
			now = h.From
		}
	}
	return now
}

// Reaches is the earliest real time at which Clock may reach the given time. A hold that has no end yet is treated as
// if it were resumed now, so the caller must ask again at the time returned.
func (holds Holds) Reaches(p Period, time, now int64) int64 {
	for _, h := range holds {
		if h.From < time {
			time = max(time, p.After(min(h.Resumed, now)))
		}
	}
	return time
}

// Oldest is the earliest time of a row that has not expired.
func (holds Holds) Oldest(p Period, now int64) int64 {
	if p == Off {
		return math.MinInt64
	}
	return p.Before(holds.Clock(p, now))
}

// Expiry is the earliest time at which a row of the given time may expire. See Reaches.
func (holds Holds) Expiry(p Period, time, now int64) int64 {
	if p == Off {
		return Never
	}
	return holds.Reaches(p, p.After(time), now)
}

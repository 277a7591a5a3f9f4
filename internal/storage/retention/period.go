// Package retention works out when rows expire: how long a relation keeps them, and how a restore
// from a backup puts that off. Times are timestamps.
package retention

import (
	"encoding/json"
	"math"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/datetime"
)

// Never is the expiry of a row that is kept for ever.
const Never = math.MaxInt64

// Period is how long rows are kept. Months are those of the calendar in UTC.
type Period struct {
	Months int32
	Micros int64
}

// Off is the Period of a relation that keeps its rows for ever.
var Off Period

// Interval is the period as SQL shows it, with whole days apart from the rest.
func (p Period) Interval() datetime.Interval {
	return datetime.Interval{Months: p.Months, Days: int32(p.Micros / datetime.Day), Micros: p.Micros % datetime.Day}
}

// After is the time at which the period ends if it begins at a time.
func (p Period) After(time int64) int64 {
	if time = addMonths(time, p.Months); !datetime.IsFinite(time) {
		return time
	}
	return saturating.Add(time, p.Micros)
}

// Before is the inverse of After.
func (p Period) Before(time int64) int64 { return addMonths(saturating.Sub(time, p.Micros), -p.Months) }

// addMonths moves a day that the target month lacks to the start of the next month. SQL's addition moves it to the last
// day instead, which would make an expired row come back at midnight.
func addMonths(time int64, months int32) int64 {
	if months == 0 || datetime.CheckTimestamp(time) != nil || !datetime.IsFinite(time) {
		return time
	}
	t := datetime.ToTime(time).UTC()
	sum := t.AddDate(0, int(months), 0)
	if sum.Day() != t.Day() {
		return datetime.FromTime(sum.AddDate(0, 0, 1-sum.Day())) - (time%datetime.Day+datetime.Day)%datetime.Day
	}
	return datetime.FromTime(sum)
}

// MarshalJSON writes the microseconds, or a pair of the months and the microseconds if there are months.
func (p Period) MarshalJSON() ([]byte, error) {
	if p.Months == 0 {
		return json.Marshal(p.Micros)
	}
	return json.Marshal([]any{p.Months, p.Micros})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Period) UnmarshalJSON(data []byte) error {
	if *p = Off; data[0] != '[' {
		return json.Unmarshal(data, &p.Micros)
	}
	return json.Unmarshal(data, &[]any{&p.Months, &p.Micros})
}

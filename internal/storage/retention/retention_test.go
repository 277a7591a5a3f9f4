package retention

import (
	"encoding/json"
	"testing"
	"time"

	"aurora-sql/internal/value/datetime"
)

func at(t *testing.T, text string) int64 {
	parsed, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return datetime.FromTime(parsed)
}

func TestMonthsAreThoseOfTheCalendar(t *testing.T) {
	for _, c := range []struct {
		period   Period
		from, to string
	}{
		{Period{Months: 1}, "2030-01-28 10:00", "2030-02-28 10:00"},
		{Period{Months: 1}, "2030-01-31 10:00", "2030-03-01 00:00"},
		{Period{Months: 1}, "1999-01-30 10:00", "1999-03-01 00:00"},
		{Period{Months: 12}, "2031-06-01 10:00", "2032-06-01 10:00"},
		{Period{Months: 1, Micros: datetime.Hour}, "2030-02-28 23:30", "2030-03-29 00:30"},
	} {
		if got := c.period.After(at(t, c.from)); got != at(t, c.to) {
			t.Errorf("%v after %s is %v, want %s", c.period, c.from, datetime.ToTime(got), c.to)
		}
	}
}

func TestAnExpiredRowNeverComesBack(t *testing.T) {
	month, last := Period{Months: 1}, int64(0)
	for now := at(t, "2030-02-01 00:00"); now < at(t, "2032-04-01 00:00"); now += 5 * datetime.Hour {
		oldest := month.Before(now)
		if oldest < last || month.After(oldest) < now || month.After(oldest-1) > now {
			t.Fatalf("at %v the oldest row is of %v", datetime.ToTime(now), datetime.ToTime(oldest))
		}
		last = oldest
	}
}

func TestAHoldEndsOnePeriodAfterItIsResumed(t *testing.T) {
	period := Period{Micros: 10}
	holds := Holds{{From: 100, Resumed: 500}, {From: 505, Resumed: 900}, {From: 2000, Resumed: Never}}
	for now, want := range map[int64]int64{99: 99, 101: 100, 509: 100, 909: 100, 910: 910, 2000: 2000, 9000: 2000} {
		if got := holds.Clock(period, now); got != want {
			t.Errorf("the clock at %d is %d, want %d", now, got, want)
		}
	}
	for row, want := range map[int64]int64{90: 100, 91: 910, 950: 960, 1991: 9010} {
		if got := holds.Expiry(period, row, 9000); got != want {
			t.Errorf("the expiry of %d is %d, want %d", row, got, want)
		}
	}
}

func TestAPeriodIsStoredWhole(t *testing.T) {
	for _, want := range []Period{{Micros: 1 << 60}, {Months: 14, Micros: 1<<60 + 1}} {
		var got Period
		data, err := json.Marshal(want)
		if err != nil || json.Unmarshal(data, &got) != nil || got != want {
			t.Errorf("%v was stored as %s and read as %v", want, data, got)
		}
	}
}

// Package datetime is PostgreSQL's date, timestamp and interval types.
//
// As in PostgreSQL, a timestamp is an int64 of microseconds since 2000-01-01 00:00 (UTC if it has
// a time zone), and a date is a number of days since then. The calendar is the Gregorian one
// throughout, and is computed here; package time only supplies the rules of named zones.
//
// Text is read and written as under DateStyle "ISO, MDY" and IntervalStyle "postgres". ISO forms are
// read without allocating. Any other is cut into tokens, to which a reader then gives meaning.
package datetime

import (
	"math"
	"time"
)

// Lengths of time, in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// Notable timestamps and dates.
const (
	UnixEpoch             = -946684800 * Second
	Infinity        int64 = math.MaxInt64
	NegInfinity     int64 = math.MinInt64
	DateInfinity    int64 = math.MaxInt32
	DateNegInfinity int64 = math.MinInt32
)

// Interval keeps months and days apart from the rest, because their lengths vary. The tags are its stored
// form in a graph's constants.
type Interval struct {
	Micros int64 `json:"Micros"`
	Days   int32 `json:"Days"`
	Months int32 `json:"Months"`
}

// FromTime converts a reading of the clock to a timestamp.
func FromTime(t time.Time) int64 { return t.UnixMicro() + UnixEpoch }

// ToTime converts a finite timestamp to a time in UTC.
func ToTime(timestamp int64) time.Time {
	return time.Unix(timestamp/Second-UnixEpoch/Second, timestamp%Second*1000).UTC()
}

// ToDuration converts a number of microseconds that is not negative, saturating.
func ToDuration(micros int64) time.Duration {
	return time.Duration(min(micros, math.MaxInt64/int64(time.Microsecond))) * time.Microsecond
}

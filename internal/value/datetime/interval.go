package datetime

import (
	"cmp"
	"math"
	"math/bits"

	"aurora-sql/internal/base/sqlerr"
)

// Normal is the length by which intervals are compared, with 30 days to a month and 24 hours to a
// day. Micros is at least 0 and less than a day, so equal intervals give identical results.
func (iv Interval) Normal() (days, micros int64) {
	days, micros = split(iv.Micros)
	return days + int64(iv.Days) + int64(iv.Months)*daysPerMonth, micros
}

// Compare orders intervals by their normal length.
func (iv Interval) Compare(other Interval) int {
	if iv.Days == other.Days && iv.Months == other.Months {
		return cmp.Compare(iv.Micros, other.Micros)
	}
	days, micros := iv.Normal()
	otherDays, otherMicros := other.Normal()
	return cmp.Or(cmp.Compare(days, otherDays), cmp.Compare(micros, otherMicros))
}

// Duration is the length in microseconds, with 24 hours to a day. There is none if the interval
// has months or is too long.
func (iv Interval) Duration() (micros int64, ok bool) {
	total := checkedSum{sum: iv.Micros}
	total.add(int64(iv.Days), Day)
	return total.sum, iv.Months == 0 && !total.overflow
}

// checkedSum is a sum of products that remembers whether it ever overflowed.
type checkedSum struct {
	sum      int64
	overflow bool
}

func (s *checkedSum) add(n, scale int64) {
	product := n * scale
	high, _ := bits.Mul64(uint64(n), uint64(scale))
	signedHigh := int64(high) - n>>63&scale - scale>>63&n
	sum := s.sum + product
	s.overflow = s.overflow || signedHigh != product>>63 || (sum < s.sum) != (product < 0)
	s.sum = sum
}

func fitsInt32(n int64) bool { return n == int64(int32(n)) }

func makeInterval(months, days int64, micros checkedSum) (Interval, error) {
	if micros.overflow || !fitsInt32(months) || !fitsInt32(days) {
		return Interval{}, errIntervalRange
	}
	return Interval{Micros: micros.sum, Days: int32(days), Months: int32(months)}, nil
}

// Add adds field to field.
func (iv Interval) Add(other Interval) (Interval, error) { return iv.plus(other, 1) }

// Sub subtracts field from field.
func (iv Interval) Sub(other Interval) (Interval, error) { return iv.plus(other, -1) }

// Neg negates every field.
func (iv Interval) Neg() (Interval, error) { return Interval{}.plus(iv, -1) }

func (iv Interval) plus(other Interval, sign int64) (Interval, error) {
	micros := checkedSum{sum: iv.Micros}
	micros.add(other.Micros, sign)
	return makeInterval(int64(iv.Months)+sign*int64(other.Months), int64(iv.Days)+sign*int64(other.Days), micros)
}

// Mul multiplies every field. Fractions of months spill into days, and those of days into time.
func (iv Interval) Mul(factor float64) (Interval, error) {
	return spill(float64(iv.Months)*factor, float64(iv.Days)*factor, float64(iv.Micros)*factor)
}

// Div divides every field, and treats fractions as Mul does.
func (iv Interval) Div(divisor float64) (Interval, error) {
	if divisor == 0 {
		return Interval{}, sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	}
	return spill(float64(iv.Months)/divisor, float64(iv.Days)/divisor, float64(iv.Micros)/divisor)
}

func spill(months, days, micros float64) (Interval, error) {
	const secondsPerDay = float64(Day / Second)
	toMillionths := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	wholeMonths, monthPart := math.Modf(months)
	wholeDays, dayPart := math.Modf(days)
	spiltDays := toMillionths(monthPart * daysPerMonth)
	seconds := toMillionths((dayPart + spiltDays - math.Trunc(spiltDays)) * secondsPerDay)
	carry := math.Trunc(seconds / secondsPerDay)
	micros = math.RoundToEven(micros + float64((seconds-carry*secondsPerDay)*1e6))
	if !(math.Abs(months) < 1<<32 && math.Abs(days) < 1<<32 && -1<<63 <= micros && micros < 1<<63) {
		return Interval{}, errIntervalRange
	}
	return makeInterval(int64(wholeMonths), int64(wholeDays+carry)+int64(spiltDays), checkedSum{sum: int64(micros)})
}

// carry moves whole large units out of small, and leaves the two with the same sign.
func carry(large, small, size int64) (int64, int64) {
	large, small = large+small/size, small%size
	switch {
	case large > 0 && small < 0:
		return large - 1, small + size
	case large < 0 && small > 0:
		return large + 1, small - size
	}
	return large, small
}

// JustifyHours turns each 24 hours into a day.
func (iv Interval) JustifyHours() (Interval, error) {
	days, micros := carry(int64(iv.Days), iv.Micros, Day)
	return makeInterval(int64(iv.Months), days, checkedSum{sum: micros})
}

// JustifyDays turns each 30 days into a month.
func (iv Interval) JustifyDays() (Interval, error) {
	months, days := carry(int64(iv.Months), int64(iv.Days), daysPerMonth)
	return makeInterval(months, days, checkedSum{sum: iv.Micros})
}

// Justify does both, and gives all fields the same sign.
func (iv Interval) Justify() (Interval, error) {
	days, micros := iv.Normal()
	days, micros = carry(days, micros, Day)
	return makeInterval(days/daysPerMonth, days%daysPerMonth, checkedSum{sum: micros})
}

// An interval's modifier has its precision in the low half, and in the high half a bit for each
// field of a declaration such as DAY TO SECOND. The grammar fixes the numbers.
const (
	monthBit  = 1 << 1
	yearBit   = 1 << 2
	dayBit    = 1 << 3
	hourBit   = 1 << 10
	minuteBit = 1 << 11
	secondBit = 1 << 12

	maxPrecision = 6
)

// lastField is the smallest unit that a modifier keeps.
func lastField(typmod int32) Unit {
	switch fields := typmod >> 16; {
	case fields&secondBit != 0:
		return Seconds
	case fields&minuteBit != 0:
		return Minutes
	case fields&hourBit != 0:
		return Hours
	case fields&dayBit != 0:
		return Days
	case fields&monthBit != 0:
		return Months
	case fields&yearBit != 0:
		return Years
	}
	return Seconds
}

// WithMod applies a type modifier in PostgreSQL's encoding, where -1 is none.
func (iv Interval) WithMod(typmod int32) (Interval, error) {
	if last := lastField(typmod); last != Seconds {
		return iv.Trunc(last)
	}
	rounded, ok := roundMicros(iv.Micros, typmod&0xffff)
	if !ok {
		return Interval{}, errIntervalRange
	}
	iv.Micros = rounded
	return iv, nil
}

// RoundTimestamp applies the modifier of timestamp(precision), where -1 is none.
func RoundTimestamp(timestamp int64, precision int32) int64 {
	if IsFinite(timestamp) {
		timestamp, _ = roundMicros(timestamp, precision)
	}
	return timestamp
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6}

// roundMicros keeps so many decimals of a second. Halves go away from zero.
func roundMicros(micros int64, precision int32) (rounded int64, ok bool) {
	if precision < 0 || precision >= maxPrecision {
		return micros, true
	}
	step := powersOfTen[maxPrecision-precision]
	total := checkedSum{sum: micros}
	total.add(step/2, int64(cmp.Compare(micros, 0)))
	return total.sum / step * step, !total.overflow
}

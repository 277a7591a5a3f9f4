package datum

import (
	"math"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

// The usual scales of a count of time.
const (
	Seconds = 0
	Millis  = 3
	Micros  = 6
	Nanos   = 9
)

const (
	secondsPerDay = 24 * 60 * 60
	epochSeconds  = datetime.UnixEpoch / datetime.Second
	epochDays     = datetime.UnixEpoch / datetime.Day

	// Counts from these on stand for infinity, as they do for Debezium and for PostgreSQL's JDBC driver.
	infiniteCount    = 9223372036825200000
	negInfiniteCount = -9223372036832400000
)

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

func outOfRange(kind Kind) error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "%s is out of range", kind)
}

// infinity is 1 or -1 for an infinite date or timestamp, and otherwise 0.
func (n *Node) infinity() int {
	high, low := int64(infiniteCount), int64(negInfiniteCount)
	switch {
	case n.Kind == Date:
		high, low = math.MaxInt32, math.MinInt32
	case n.Kind != Timestamp && n.Kind != Timestamptz:
		return 0
	}
	switch {
	case n.Int >= high:
		return 1
	case n.Int <= low:
		return -1
	}
	return 0
}

// split gives a finite count of time as whole seconds, rounded down, and the rest.
func (n *Node) split() (seconds, nanos int64) {
	if n.Kind == Date {
		return n.Int * secondsPerDay, 0
	}
	unit := powersOfTen[n.Scale]
	seconds, nanos = n.Int/unit, n.Int%unit*powersOfTen[Nanos-n.Scale]+int64(n.Nanos)
	if nanos < 0 {
		return seconds - 1, nanos + 1e9
	}
	return seconds, nanos
}

// join is the inverse of split, for a part that is already in the units of the scale.
func join(seconds, part int64, scale uint8) (count int64, ok bool) {
	unit := powersOfTen[scale]
	return seconds*unit + part, math.MinInt64/unit < seconds && seconds < math.MaxInt64/unit
}

// stored gives a date or a time as its column holds it. Nanoseconds are rounded, as they are in a literal.
func (n *Node) stored() (int64, error) {
	switch sign := n.infinity(); {
	case sign > 0 && n.Kind == Date:
		return datetime.DateInfinity, nil
	case sign < 0 && n.Kind == Date:
		return datetime.DateNegInfinity, nil
	case sign > 0:
		return datetime.Infinity, nil
	case sign < 0:
		return datetime.NegInfinity, nil
	case n.Kind == Date && !datetime.IsFiniteDate(n.Int+epochDays):
		return 0, outOfRange(Date)
	case n.Kind == Date:
		return n.Int + epochDays, datetime.CheckDate(n.Int + epochDays)
	}
	seconds, nanos := n.split()
	if n.Kind == Timestamp || n.Kind == Timestamptz {
		seconds += epochSeconds
	}
	micros, ok := join(seconds, (nanos+500)/1000, Micros)
	switch {
	case !ok:
		return 0, outOfRange(n.Kind)
	case n.Kind == Time:
		return micros, datetime.CheckTime(micros)
	case n.Kind == Duration:
		return micros, nil
	}
	return micros, datetime.CheckTimestamp(micros)
}

// FromStored gives the node for a date, a time or a timestamp as its column holds it.
func FromStored(kind Kind, stored int64) Node {
	switch {
	case kind == Date && datetime.IsFiniteDate(stored):
		return Node{Kind: Date, Int: stored - epochDays}
	case kind == Date || kind == Time || !datetime.IsFinite(stored):
		return Node{Kind: kind, Int: stored, Scale: Micros}
	}
	// The last years that a column can hold are too many microseconds from 1970.
	return Node{Kind: kind, Int: stored/datetime.Second - epochSeconds, Nanos: int32(stored % datetime.Second * 1000)}
}

// appendTemporal writes a count of time as in ISO 8601, with all of its digits.
func (n *Node) appendTemporal(dst []byte) ([]byte, error) {
	if n.Kind == Duration {
		return n.appendDuration(dst), nil
	}
	whole, nanos := *n, int64(0)
	if n.Kind != Date && n.infinity() == 0 {
		whole = Node{Kind: n.Kind}
		whole.Int, nanos = n.split()
	}
	stored, err := whole.stored()
	switch {
	case err != nil:
		return dst, err
	case n.Kind == Date:
		return datetime.AppendDate(dst, stored), nil
	case n.Kind == Time:
		return appendNanos(datetime.AppendTime(dst, stored), nanos), nil
	case n.infinity() != 0:
		return datetime.AppendTimestamp(dst, stored), nil
	}
	const era = " BC"
	dst = datetime.AppendTimestamp(dst, stored)
	isBC := dst[len(dst)-1] == 'C'
	if isBC {
		dst = dst[:len(dst)-len(era)]
	}
	dst[len(dst)-len(" 00:00:00")] = 'T'
	if dst = appendNanos(dst, nanos); n.Kind == Timestamptz {
		dst = append(dst, 'Z')
	}
	if isBC {
		dst = append(dst, era...)
	}
	return dst, nil
}

func (n *Node) appendDuration(dst []byte) []byte {
	seconds, nanos := n.split()
	length, sign := uint64(seconds), ""
	if seconds < 0 {
		if length, sign = -length, "-"; nanos > 0 {
			length, nanos = length-1, 1e9-nanos
		}
	}
	if dst = append(dst, "PT"...); length >= 3600 {
		dst = append(strconv.AppendUint(append(dst, sign...), length/3600, 10), 'H')
	}
	if length/60%60 > 0 {
		dst = append(strconv.AppendUint(append(dst, sign...), length/60%60, 10), 'M')
	}
	if length%60 > 0 || nanos > 0 || length == 0 {
		dst = append(appendNanos(strconv.AppendUint(append(dst, sign...), length%60, 10), nanos), 'S')
	}
	return dst
}

// appendNanos appends a fraction of a second, unless it is zero.
func appendNanos(dst []byte, nanos int64) []byte {
	if nanos == 0 {
		return dst
	}
	point := len(dst)
	dst = strconv.AppendInt(dst, 1e9+nanos, 10)
	for dst[point] = '.'; dst[len(dst)-1] == '0'; {
		dst = dst[:len(dst)-1]
	}
	return dst
}

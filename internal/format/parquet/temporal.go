package parquet

import (
	"encoding/binary"
	"math"

	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Parquet has no infinite times. DuckDB uses the greatest integer and its negative for them, and so does this package.
const (
	infiniteDate      = math.MaxInt32
	infiniteTimestamp = math.MaxInt64
)

const (
	unixDay   = datetime.UnixEpoch / datetime.Day
	julianDay = 2451545 // of 2000-01-01, from which dates are counted
)

var errTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")

// intervalType stands for INTERVAL, which is only a converted type.
type intervalType struct{}

// temporalOf is scalarOf for dates, times and intervals. Its parser is nil for any other column.
func temporalOf(e *meta.SchemaElement) (types.Kind, codec.Parser) {
	switch logical := logicalTypeOf(e).(type) {
	case *meta.DateType:
		if e.Type.V == meta.Int32 {
			return types.Date, checkedInts(readDate)
		}
	case *meta.TimeType:
		if toMicros := scalerOf(logical.Unit); toMicros != nil && (e.Type.V == meta.Int32 || e.Type.V == meta.Int64) {
			return types.Time, checkedInts(func(raw []byte) (int64, error) {
				clock := toMicros(signed(raw))
				return clock, datetime.CheckTime(clock)
			})
		}
	case *meta.TimestampType:
		if toMicros := scalerOf(logical.Unit); toMicros != nil && e.Type.V == meta.Int64 {
			parse := checkedInts(func(raw []byte) (int64, error) { return readTimestamp(signed(raw), toMicros) })
			if logical.IsAdjustedToUTC {
				return types.Timestamptz, parse
			}
			return types.Timestamp, parse
		}
	case intervalType:
		if e.Type.V == meta.FixedLenByteArray && widthOf(e) == 12 {
			return types.Interval, parseInterval
		}
	}
	if e.Type.V == meta.Int96 {
		return types.Timestamptz, checkedInts(readInt96)
	}
	return 0, nil
}

// scalerOf converts a unit to microseconds. What would overflow becomes a number that is out of every type's range.
func scalerOf(unit meta.TimeUnit) func(int64) int64 {
	switch unit.Value.(type) {
	case *meta.MilliSeconds:
		return func(n int64) int64 {
			if n > math.MaxInt64/1000 || n < math.MinInt64/1000 {
				return math.MinInt64
			}
			return n * 1000
		}
	case *meta.MicroSeconds:
		return func(n int64) int64 { return n }
	case *meta.NanoSeconds:
		return roundNanos
	}
	return nil
}

// roundNanos gives the nearest microsecond, as a timestamp's input does.
func roundNanos(n int64) int64 {
	whole, rest := n/1000, n%1000
	switch isOdd := whole&1 != 0; {
	case rest > 500, rest == 500 && isOdd:
		return whole + 1
	case rest < -500, rest == -500 && isOdd:
		return whole - 1
	}
	return whole
}

func readDate(raw []byte) (int64, error) {
	switch days := signed(raw); {
	case days == infiniteDate:
		return datetime.DateInfinity, nil
	case days == -infiniteDate:
		return datetime.DateNegInfinity, nil
	case days+unixDay == datetime.DateNegInfinity:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	default:
		return days + unixDay, datetime.CheckDate(days + unixDay)
	}
}

func readTimestamp(n int64, toMicros func(int64) int64) (int64, error) {
	switch sinceUnix := toMicros(n); {
	case n == infiniteTimestamp:
		return datetime.Infinity, nil
	case n == -infiniteTimestamp:
		return datetime.NegInfinity, nil
	case sinceUnix <= math.MinInt64-datetime.UnixEpoch:
		return 0, errTimestampRange
	default:
		return sinceUnix + datetime.UnixEpoch, datetime.CheckTimestamp(sinceUnix + datetime.UnixEpoch)
	}
}

// readInt96 reads the timestamp of Hive, Impala and Spark: the nanoseconds since midnight, and the Julian day.
func readInt96(raw []byte) (int64, error) {
	date, clock := signed(raw[8:])-julianDay, roundNanos(signed(raw[:8]))
	if max(date, -date) >= math.MaxInt64/datetime.Day-1 || max(clock, -clock) > datetime.Day {
		return 0, errTimestampRange
	}
	return date*datetime.Day + clock, datetime.CheckTimestamp(date*datetime.Day + clock)
}

// parseInterval reads unsigned counts of months, days and milliseconds.
func parseInterval(dst *train.Vector, raw []byte) error {
	months, days, millis := signed(raw[:4]), signed(raw[4:8]), binary.LittleEndian.Uint32(raw[8:])
	if months < 0 || days < 0 {
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
	}
	dst.Intervals = append(dst.Intervals, datetime.Interval{Months: int32(months), Days: int32(days), Micros: int64(millis) * datetime.Millisecond})
	return nil
}

func checkedInts(read func([]byte) (int64, error)) codec.Parser {
	return func(dst *train.Vector, raw []byte) error {
		n, err := read(raw)
		if err == nil {
			dst.Ints = append(dst.Ints, n)
		}
		return err
	}
}

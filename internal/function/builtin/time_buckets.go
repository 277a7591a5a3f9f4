package builtin

import (
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// bucketFunctions lists date_bin, and time_bucket as TimescaleDB defines it. Both align a
// timestamptz to UTC, whatever the session's zone.
func bucketFunctions() []function {
	const name, span = "time_bucket", types.Interval
	list := []function{
		def(name, types.Date, binary(func(width datetime.Interval, date int64) (int64, error) {
			return bucketDate(width, date, datetime.BucketOrigin(width)/datetime.Day)
		}), span, types.Date),
		def(name, types.Date, ternary(bucketDate), span, types.Date, types.Date),
		def(name, types.Timestamptz, perSite(bucketInZone), span, types.Timestamptz, types.Text),
	}
	for _, kind := range []types.Kind{types.Timestamp, types.Timestamptz} {
		list = append(list,
			def("date_bin", kind, ternary(datetime.Bin), span, kind, kind),
			def(name, kind, binary(bucketTimestamp), span, kind),
			def(name, kind, ternary(datetime.Bucket), span, kind, kind),
			def(name, kind, ternary(bucketWithOffset), span, kind, span),
		)
	}
	for _, kind := range []types.Kind{types.Int2, types.Int4, types.Int8} {
		least := int64(math.MinInt64) >> (64 - 8*kind.Size())
		list = append(list,
			def(name, kind, binary(func(width, n int64) (int64, error) { return bucketInteger(width, n, 0, least) }), kind, kind),
			def(name, kind, ternary(func(width, n, offset int64) (int64, error) { return bucketInteger(width, n, offset, least) }), kind, kind, kind),
		)
	}
	return list
}

func bucketTimestamp(width datetime.Interval, timestamp int64) (int64, error) {
	return datetime.Bucket(width, timestamp, datetime.BucketOrigin(width))
}

func bucketWithOffset(width datetime.Interval, timestamp int64, offset datetime.Interval) (_ int64, err error) {
	if timestamp, err = datetime.Sub(timestamp, offset, nil); err != nil {
		return 0, err
	}
	if timestamp, err = bucketTimestamp(width, timestamp); err != nil {
		return 0, err
	}
	return datetime.Add(timestamp, offset, nil)
}

// bucketInZone gives the start of the window of a TUMBLE with a TIME ZONE.
func bucketInZone(c *Call) kernel {
	lookup := memo(datetime.LookupZone)
	return ternary(func(width datetime.Interval, instant int64, name []byte) (int64, error) {
		zone, err := lookup(name)
		if err != nil {
			return 0, err
		}
		if c.env.Format1 {
			return bucketOnLocalClock(width, instant, zone)
		}
		return zone.Bucket(width, instant)
	})
}

func bucketOnLocalClock(width datetime.Interval, instant int64, zone *datetime.Zone) (int64, error) {
	local, err := zone.ToLocal(instant)
	if err == nil {
		local, err = bucketTimestamp(width, local)
	}
	if err != nil {
		return 0, err
	}
	return zone.FromLocal(local)
}

func bucketDate(width datetime.Interval, date, origin int64) (_ int64, err error) {
	if width.Micros%datetime.Day != 0 {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "interval must be a multiple of a day")
	}
	if date, err = datetime.FromDate(date, nil); err != nil {
		return 0, err
	}
	if origin, err = datetime.FromDate(origin, nil); err != nil {
		return 0, err
	}
	start, err := datetime.Bucket(width, date, origin)
	return datetime.ToDate(start, nil), err
}

func bucketInteger(width, n, offset, least int64) (int64, error) {
	if width <= 0 {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "period must be greater than 0")
	}
	wrap := func(remainder int64) int64 { return remainder + remainder>>63&width }
	excess := wrap(wrap(n%width) - wrap(offset%width))
	if n < least+excess {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	}
	return n - excess, nil
}

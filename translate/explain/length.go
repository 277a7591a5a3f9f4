package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// Length writes a length of time as a constant that suits a time column of some kind.
func Length(kind types.Kind, length int64) string {
	switch {
	case kind.IsInteger():
		return strconv.FormatInt(length, 10)
	case length != 0 && length%datetime.Day == 0:
		return "'" + quantity(length/datetime.Day, "day") + "'"
	}
	return interval(datetime.Interval{Micros: length})
}

// Retention writes a period as the value of an option.
func Retention(period retention.Period) string {
	switch {
	case period == retention.Off:
		return "off"
	case period.Months == 0:
		return Length(types.Timestamptz, period.Micros)
	case period.Months%12 == 0 && period.Micros == 0:
		return "'" + quantity(int64(period.Months/12), "year") + "'"
	}
	return interval(period.Interval())
}

// interval writes a constant as people would, and keeps its months, days and time apart.
func interval(span datetime.Interval) string {
	parts := []string{quantity(int64(span.Months), "month"), quantity(int64(span.Days), "day"), clockTime(span.Micros)}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return "'" + cmp.Or(strings.Join(parts, " "), "0 seconds") + "'"
}

// clockTime writes a length of time in the largest unit that fits it.
func clockTime(micros int64) string {
	switch {
	case micros%datetime.Hour == 0:
		return quantity(micros/datetime.Hour, "hour")
	case micros%datetime.Minute == 0:
		return quantity(micros/datetime.Minute, "minute")
	case micros%datetime.Second == 0:
		return quantity(micros/datetime.Second, "second")
	case micros%datetime.Millisecond != 0:
		return quantity(micros, "microsecond")
	case micros/datetime.Second == 0:
		return quantity(micros/datetime.Millisecond, "millisecond")
	}
	return strconv.FormatFloat(float64(micros/datetime.Millisecond)/1000, 'f', -1, 64) + " seconds"
}

// quantity writes a count with its unit, or nothing for 0.
func quantity(count int64, unit string) string {
	switch count {
	case 0:
		return ""
	case 1, -1:
	default:
		unit += "s"
	}
	return strconv.FormatInt(count, 10) + " " + unit
}

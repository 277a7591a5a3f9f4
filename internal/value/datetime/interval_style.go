package datetime

import (
	"cmp"
	"fmt"
	"strings"
)

// IntervalStyle is a way to write intervals.
type IntervalStyle uint8

// The styles.
const (
	PostgresIntervals IntervalStyle = iota // 1 year 3 days 04:05:06
	VerboseIntervals                       // @ 1 year 3 days 4 hours 5 mins 6 secs
	ISOIntervals                           // P1Y3DT4H5M6S
)

// Append formats an interval.
func (s IntervalStyle) Append(dst []byte, iv Interval) []byte {
	switch s {
	case VerboseIntervals:
		return appendVerbose(dst, iv.parts())
	case ISOIntervals:
		return appendISO(dst, iv.parts())
	}
	return AppendInterval(dst, iv)
}

// intervalParts are years, months, days, hours, minutes and seconds, each in millionths.
type intervalParts [6]int64

const millionths = 1_000_000

func (iv Interval) parts() intervalParts {
	parts := intervalParts{int64(iv.Months / 12), int64(iv.Months % 12), int64(iv.Days), iv.Micros / Hour, iv.Micros % Hour / Minute}
	for i := range parts {
		parts[i] *= millionths
	}
	parts[5] = iv.Micros % Minute
	return parts
}

func appendPart(dst []byte, n int64) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	return fmt.Append(dst, n/millionths, strings.TrimRight(fmt.Sprintf(".%06d", n%millionths), ".0"))
}

func appendISO(dst []byte, parts intervalParts) []byte {
	if parts == (intervalParts{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for i, n := range parts {
		if i == 3 && cmp.Or(parts[3:]...) != 0 {
			dst = append(dst, 'T')
		}
		if n != 0 {
			dst = append(appendPart(dst, n), "YMDHMS"[i])
		}
	}
	return dst
}

// appendVerbose makes the first part positive, by "ago" if need be.
func appendVerbose(dst []byte, parts intervalParts) []byte {
	sign := int64(cmp.Compare(cmp.Or(parts[:]...), 0))
	if sign == 0 {
		return append(dst, "@ 0"...)
	}
	dst = append(dst, '@')
	for i, unit := range [...]string{" year", " mon", " day", " hour", " min", " sec"} {
		n := parts[i] * sign
		if n == 0 {
			continue
		}
		dst = append(appendPart(append(dst, ' '), n), unit...)
		if n != millionths && (unit != " sec" || n != -millionths) {
			dst = append(dst, 's')
		}
	}
	if sign < 0 {
		dst = append(dst, " ago"...)
	}
	return dst
}

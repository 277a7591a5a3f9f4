package datetime

import "strconv"

// AppendDate formats a date as 2026-03-01.
func AppendDate(dst []byte, date int64) []byte {
	if !IsFiniteDate(date) {
		return appendInfinity(dst, date)
	}
	return appendEra(appendDay(dst, date), date)
}

// AppendTimestamp formats a timestamp as 2026-03-01 10:00:00.5.
func AppendTimestamp(dst []byte, timestamp int64) []byte {
	if !IsFinite(timestamp) {
		return appendInfinity(dst, timestamp)
	}
	date, clock := split(timestamp)
	return appendEra(appendClock(append(appendDay(dst, date), ' '), uint64(clock)), date)
}

// AppendTimestamptz formats an instant in a zone, as 2026-03-01 10:00:00.5+01.
func AppendTimestamptz(dst []byte, instant int64, zone *Zone) []byte {
	if !IsFinite(instant) {
		return appendInfinity(dst, instant)
	}
	offset := zone.Offset(instant)
	date, clock := split(instant + offset)
	dst = appendClock(append(appendDay(dst, date), ' '), uint64(clock))
	return appendEra(appendOffset(dst, offset), date)
}

// AppendInterval formats an interval as 1 year 2 mons 3 days 04:05:06.
func AppendInterval(dst []byte, iv Interval) []byte {
	start, afterNegative := len(dst), false
	separate := func(positive bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if afterNegative && positive {
			dst = append(dst, '+')
		}
		afterNegative = !positive
	}
	units := [...]string{" year", " mon", " day"}
	for i, n := range [...]int32{iv.Months / 12, iv.Months % 12, iv.Days} {
		if n == 0 {
			continue
		}
		separate(n > 0)
		dst = append(strconv.AppendInt(dst, int64(n), 10), units[i]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if iv.Micros == 0 && len(dst) > start {
		return dst
	}
	separate(iv.Micros >= 0)
	if iv.Micros < 0 {
		dst = append(dst, '-')
	}
	return appendClock(dst, uint64(abs(iv.Micros)))
}

// String is the text form.
func (iv Interval) String() string { return string(AppendInterval(nil, iv)) }

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendDay(dst []byte, date int64) []byte {
	year, month, day := civil(date)
	years := uint64(abs(signedYear(year)))
	dst = appendPair(appendTwoOrMore(dst, years/100), years%100)
	dst = appendPair(append(dst, '-'), uint64(month))
	return appendPair(append(dst, '-'), uint64(day))
}

func appendEra(dst []byte, date int64) []byte {
	const firstDayAD = -730119
	if date < firstDayAD {
		return append(dst, " BC"...)
	}
	return dst
}

func appendClock(dst []byte, micros uint64) []byte {
	seconds, fraction := micros/1e6, micros%1e6
	dst = appendTwoOrMore(dst, seconds/3600)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if fraction == 0 {
		return dst
	}
	dst = appendPair(appendPair(appendPair(append(dst, '.'), fraction/1e4), fraction/100%100), fraction%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func appendOffset(dst []byte, offset int64) []byte {
	seconds := uint64(abs(offset) / Second)
	dst = appendTwoOrMore(append(dst, signOf(offset)), seconds/3600)
	if seconds%3600 != 0 {
		dst = appendPair(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendPair(append(dst, ':'), seconds%60)
	}
	return dst
}

func signOf(n int64) byte {
	if n < 0 {
		return '-'
	}
	return '+'
}

func appendPair(dst []byte, n uint64) []byte {
	return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
}

func appendTwoOrMore(dst []byte, n uint64) []byte {
	if n < 100 {
		return appendPair(dst, n)
	}
	return strconv.AppendUint(dst, n, 10)
}

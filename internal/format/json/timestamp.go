package json

import (
	"math/bits"

	"aurora-sql/internal/value/train"
)

// lastSecond is the last whole second that a column of timestamps has had. Neighbours in a stream tend to share theirs, and
// then only the fraction has to be read.
type lastSecond struct {
	text  [4]uint64 // in overlapping words, and then its zone with the closing quote
	value int64
}

const (
	secondSize     = len("2026-03-01T10:00:00")
	fractionDigits = 6
)

// appendTimestamp appends the rest of a string of the form 2026-03-01T10:00:00.123+01:00, with any short fraction and zone, or none.
func (f *field) appendTimestamp(v *train.Vector, text []byte, at int) (end int) {
	b := (*block)(text[at:])
	zoneAt, microseconds := secondSize, int64(0)
	if b[secondSize] == '.' {
		fraction, count := leadingDigits(word(b[:], secondSize+1))
		if count == 0 || count > fractionDigits {
			return f.appendParsed(v, text, at)
		}
		zoneAt, microseconds = secondSize+1+count, fraction*powersOfTen[fractionDigits-count]
	}
	zone := word(b[:], zoneAt)
	quotes := zone ^ '"'*ones
	zoneBits := bits.TrailingZeros64((quotes-ones)&^quotes&highBits) + 1
	spelling := [4]uint64{word(b[:], 0), word(b[:], 8), word(b[:], secondSize-8), zone & (1<<zoneBits - 1)}
	end = at + zoneAt + zoneBits/8
	if last := &f.last.text; (spelling[0]^last[0])|(spelling[1]^last[1])|(spelling[2]^last[2])|(spelling[3]^last[3]) == 0 && spelling[3] != 0 {
		v.Ints = append(v.Ints, f.last.value+microseconds)
		return end
	}
	parsedEnd := f.appendParsed(v, text, at)
	if parsedEnd == end && isPlainSecond(b, b[zoneAt]) {
		f.last = lastSecond{spelling, v.Ints[len(v.Ints)-1] - microseconds}
	}
	return parsedEnd
}

// isPlainSecond reports whether any fraction would just add to a valid timestamp. None may follow 24:00:00 or a leap second.
func isPlainSecond(b *block, afterFraction byte) bool {
	const highest = "9999-19-39T29:59:59"
	for i, limit := range []byte(highest) {
		if c := b[i]; isDigit(limit) && (c < '0' || c > limit) || !isDigit(limit) && c != limit && (limit != 'T' || c != ' ') {
			return false
		}
	}
	return string(b[11:13]) != "24" && (afterFraction == '"' || afterFraction == 'Z' || afterFraction == '+' || afterFraction == '-')
}

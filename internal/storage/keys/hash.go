// Package keys hashes, groups and orders rows by some of their columns.
//
// Equality is that of GROUP BY: NULL equals NULL, NaN equals NaN, -0 equals 0, 1.0 equals 1.00, and
// 24 hours equal a day. A Table gives each distinct key a small integer, by which its user finds
// the key's state in plain slices. Order is that of ORDER BY.
package keys

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Arbitrary odd constants with well-mixed bits.
const (
	multiplier uint64 = 0x9e3779b97f4a7c15
	nullWord   uint64 = 0xd6e8feb86659fd93
)

// Hash appends a hash of the given columns for each of the given rows. Equal keys hash alike. The function must not
// change, since it assigns the stored state of a partitioned box to its partitions.
func Hash(hashes []uint64, t *train.Train, columns []int, rows []int32) []uint64 {
	base := len(hashes)
	hashes = slices.Grow(hashes, len(rows))[:base+len(rows)]
	clear(hashes[base:])
	for _, column := range columns {
		mixColumn(hashes[base:], t.Columns[column], rows)
	}
	return hashes
}

func mixColumn(hashes []uint64, v *train.Vector, rows []int32) {
	layout := v.Type.Layout()
	switch {
	case layout == types.Ints && !v.MayHaveNulls():
		for i, row := range rows {
			hashes[i] = mix(hashes[i], uint64(v.Ints[row]))
		}
	case v.Type.IsString() && !v.MayHaveNulls():
		for i, row := range rows {
			hashes[i] = mix(hashes[i], xxh3.Hash(v.Text(int(row))))
		}
	default:
		for i, row := range rows {
			hashes[i] = mix(hashes[i], word(v, layout, int(row)))
		}
	}
}

// word reduces a value to 64 bits that are the same for all values equal to it.
func word(v *train.Vector, layout types.Layout, row int) uint64 {
	if v.IsNull(row) {
		return nullWord
	}
	switch layout {
	case types.Ints:
		return uint64(v.Ints[row])
	case types.Floats:
		return floatRank(v.Floats[row])
	case types.Decimals:
		return v.Decimals[row].Hash()
	case types.Intervals:
		return intervalWord(v.Intervals[row])
	}
	return stringWord(v.Type, v.Text(row))
}

func intervalWord(span datetime.Interval) uint64 {
	days, micros := span.Normal()
	return mix(uint64(days), uint64(micros))
}

// mix folds a word into a hash. One round would leave regular keys, such as window bounds, clustered.
func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word^nullWord>>1, multiplier)
	high, low = bits.Mul64(high^low, nullWord)
	return high ^ low
}

// floatRank maps floats to integers in SQL's order: the two zeros are one, and NaN is the greatest.
func floatRank(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	default:
		return math.Float64bits(f) | 1<<63
	}
}

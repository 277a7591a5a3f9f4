package regex

import (
	"math/bits"
	"slices"
)

// offsetBitmap is a set of offsets within a range of the subject.
type offsetBitmap struct {
	origin, count int
	words         []uint64
}

func (k *offsetBitmap) reset(start, end int) *offsetBitmap {
	length := (end-start)/64 + 1
	k.origin, k.count, k.words = start, 0, slices.Grow(k.words[:0], length)[:length]
	clear(k.words)
	return k
}

// add adds the offsets from first to last. It does nothing on a nil set.
func (k *offsetBitmap) add(first, last int) {
	if k == nil {
		return
	}
	k.count += last - first + 1
	for at, end := uint(first-k.origin), uint(last-k.origin+1); at < end; at = (at | 63) + 1 {
		k.words[at/64] |= ^uint64(0) >> (64 - min(end-at, 64)) << (at % 64)
	}
}

// intersect keeps the offsets that are also in another set of the same range.
func (k *offsetBitmap) intersect(other *offsetBitmap) {
	for i, word := range other.words {
		k.words[i] &= word
	}
}

// first returns the least offset in the set that is at or after from.
func (k *offsetBitmap) first(from int) int {
	for at := uint(from - k.origin); at/64 < uint(len(k.words)); at = (at | 63) + 1 {
		if word := k.words[at/64] >> (at % 64); word != 0 {
			return k.origin + int(at) + bits.TrailingZeros64(word)
		}
	}
	return nowhere
}

func (k *offsetBitmap) last() int {
	for i, word := range slices.Backward(k.words) {
		if word != 0 {
			return k.origin + 64*i + bits.Len64(word) - 1
		}
	}
	return nowhere
}

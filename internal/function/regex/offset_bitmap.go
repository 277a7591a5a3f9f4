package regex

import (
	"math/bits"
	"slices"
)

// marks is a set of places within a stretch of the subject.
type marks struct {
	origin, count int
	words         []uint64
}

func (k *marks) reset(start, end int) *marks {
	length := (end-start)/64 + 1
	k.origin, k.count, k.words = start, 0, slices.Grow(k.words[:0], length)[:length]
	clear(k.words)
	return k
}

// add marks the places from first to last, unless there is no set.
func (k *marks) add(first, last int) {
	if k == nil {
		return
	}
	k.count += last - first + 1
	for at, end := uint(first-k.origin), uint(last-k.origin+1); at < end; at = (at | 63) + 1 {
		k.words[at/64] |= ^uint64(0) >> (64 - min(end-at, 64)) << (at % 64)
	}
}

// keepOnly takes another set of the same stretch.
func (k *marks) keepOnly(other *marks) {
	for i, word := range other.words {
		k.words[i] &= word
	}
}

// first gives the first mark from a place on.
func (k *marks) first(from int) int {
	for at := uint(from - k.origin); at/64 < uint(len(k.words)); at = (at | 63) + 1 {
		if word := k.words[at/64] >> (at % 64); word != 0 {
			return k.origin + int(at) + bits.TrailingZeros64(word)
		}
	}
	return nowhere
}

func (k *marks) last() int {
	for i, word := range slices.Backward(k.words) {
		if word != 0 {
			return k.origin + 64*i + bits.Len64(word) - 1
		}
	}
	return nowhere
}

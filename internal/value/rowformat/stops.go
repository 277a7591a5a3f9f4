package rowformat

import (
	"encoding/binary"
	"math/bits"
)

// blockSize is how many bytes one word of a bitmap of stops covers.
const blockSize = 64

// stopSet lists the bytes that decoding must look at. A byte may be listed twice.
type stopSet [6]byte

func (o *Options) stopSet() stopSet {
	if o.Format == CSV {
		return stopSet{0, '\n', '\r', o.delimiter, o.quote, o.escape}
	}
	return stopSet{0, '\n', '\r', o.delimiter, '\\', '\\'}
}

// markStopsPortable sets a bit for each byte of data that is in the set, and reports whether all are
// ASCII. Data has a whole block for each word of the bitmap.
func markStopsPortable(bitmap []uint64, data []byte, set *stopSet) (isASCII bool) {
	const (
		ones   = 0x0101010101010101
		low7   = 0x7f * ones
		gather = 0x0102040810204080 // moves the low bit of each byte into the top byte
	)
	var all uint64
	for i := range bitmap {
		var marks uint64
		for offset := 0; offset < blockSize; offset += 8 {
			word := binary.LittleEndian.Uint64(data[i*blockSize+offset:])
			all |= word
			differs := ^uint64(0) // in the top bit of each byte
			for _, stop := range set {
				x := word ^ uint64(stop)*ones
				differs &= (x&low7 + low7) | x
			}
			marks |= (^differs >> 7 & ones) * gather >> 56 << offset
		}
		bitmap[i] = marks
	}
	return all&^low7 == 0
}

// listStopsPortable lists the positions of the set bits from one position on. It takes whole words
// for as long as the list has room for any word.
func listStopsPortable(list []uint32, bitmap []uint64, from int) (count int) {
	mask := ^uint64(0) << (from % blockSize)
	for word := from / blockSize; word < len(bitmap) && count+blockSize <= len(list); word++ {
		for left := bitmap[word] & mask; left != 0; left &= left - 1 {
			list[count] = uint32(word*blockSize + bits.TrailingZeros64(left))
			count++
		}
		mask = ^uint64(0)
	}
	return count
}

// nextStop is the first set bit at or after a position. There must be one: the input ends with a sentinel.
func nextStop(bitmap []uint64, position int) int {
	word := position / blockSize
	left := bitmap[word] & (^uint64(0) << (position % blockSize))
	for left == 0 {
		word++
		left = bitmap[word]
	}
	return word*blockSize + bits.TrailingZeros64(left)
}

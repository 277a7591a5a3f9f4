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

// markStopsPortable sets a bit for each byte of data that is in the set. Data has a whole block
// for each word of the bitmap.
func markStopsPortable(bitmap []uint64, data []byte, set *stopSet) {
	const (
		ones   = 0x0101010101010101
		low7   = 0x7f * ones
		gather = 0x0102040810204080 // moves the low bit of each byte into the top byte
	)
	for i := range bitmap {
		var marks uint64
		for offset := 0; offset < blockSize; offset += 8 {
			word := binary.LittleEndian.Uint64(data[i*blockSize+offset:])
			differs := ^uint64(0) // in the top bit of each byte
			for _, stop := range set {
				x := word ^ uint64(stop)*ones
				differs &= (x&low7 + low7) | x
			}
			marks |= (^differs >> 7 & ones) * gather >> 56 << offset
		}
		bitmap[i] = marks
	}
}

// stopCursor walks the set bits of a bitmap.
type stopCursor struct {
	word int
	left uint64 // the bits of that word that are yet to come
}

func stopsFrom(bitmap []uint64, position int) stopCursor {
	return stopCursor{position / blockSize, bitmap[position/blockSize] & (^uint64(0) << (position % blockSize))}
}

// next gives the position of the next stop, and the cursor after it. There must be one: the input
// ends with a sentinel.
func (c stopCursor) next(bitmap []uint64) (int, stopCursor) {
	for c.left == 0 {
		c.word++
		c.left = bitmap[c.word]
	}
	return c.word*blockSize + bits.TrailingZeros64(c.left), stopCursor{c.word, c.left & (c.left - 1)}
}

package json

import (
	"encoding/binary"
	"math/bits"

	"aurora-sql/internal/format"
)

// The plain bytes of a string are those that need no closer look: all of ASCII but the quote, the backslash and the control
// characters. They are taken a block at a time. Most strings fit in one, and so cost no branch that depends on their length.
const blockSize = format.Padding

type block = [blockSize]byte

const (
	ones     = 0x0101010101010101
	highBits = 0x80 * ones
)

// word is the eight bytes at a position, the first lowest.
func word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// plainEnd finds the first byte that is not plain.
func plainEnd(text []byte, at int) int {
	for {
		n := plainLength((*block)(text[at:]))
		if at += n; n < blockSize {
			return at
		}
	}
}

// plainLengthPortable counts the plain bytes that a block begins with.
func plainLengthPortable(b *block) int {
	for at := 0; at < blockSize; at += 8 {
		w := word(b[:], at)
		// Flipping one bit makes a quote the byte just above the control characters. A borrow can only spoil later bytes.
		if stops := (((w ^ 0x02*ones) - 0x21*ones) | ((w ^ '\\'*ones) - ones) | w) & highBits; stops != 0 {
			return at + bits.TrailingZeros64(stops)/8
		}
	}
	return blockSize
}

// copyPlainPortable is plainLengthPortable that also copies those bytes. Its namesakes may copy more of the block.
func copyPlainPortable(to, from *block) int { return copy(to[:], from[:plainLengthPortable(from)]) }

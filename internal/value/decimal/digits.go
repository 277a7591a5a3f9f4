package decimal

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const asciiZeros = 0x3030303030303030

// eightDigits spreads a number below 10^8 over the bytes of a word, with its first digit in the lowest.
// Each step divides all the parts at once, by multiplying.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}

// appendPadded appends the digits of a number, with zeros before them up to a width of 1 or more.
func appendPadded(dst []byte, n uint64, width int) []byte {
	if n >= 1e8 || width > 8 {
		return binary.LittleEndian.AppendUint64(appendPadded(dst, n/1e8, max(width-8, 1)), eightDigits(n%1e8)|asciiZeros)
	}
	digits := eightDigits(n)
	unused := min(bits.TrailingZeros64(digits)/8, 8-width)
	dst = slices.Grow(dst, 8)
	binary.LittleEndian.PutUint64(dst[len(dst):len(dst)+8], (digits|asciiZeros)>>(8*unused&63))
	return dst[:len(dst)+8-unused]
}

// AppendInt is strconv.AppendInt in base 10, with no branch on the length of a short number. It may
// overwrite the spare capacity of dst.
func AppendInt(dst []byte, n int64) []byte {
	if n < 0 {
		dst = append(dst, '-')
	}
	return appendPadded(dst, magnitude(n), 1)
}

// AppendFraction appends a point and six places, less the zeros that end them, unless all are zeros.
func AppendFraction(dst []byte, millionths uint64) []byte {
	if millionths == 0 {
		return dst
	}
	digits := eightDigits(millionths) >> 16 << 8
	end := len(dst) + (bits.Len64(digits)+7)/8
	return binary.LittleEndian.AppendUint64(dst, digits|asciiZeros&^0xff|'.')[:end]
}

// fourGroups spreads a number below 10^16 over the quarters of a word, with its first group in the highest.
func fourGroups(n uint64) uint64 {
	high, low := uint32(n/1e8), uint32(n%1e8)
	return uint64(high/groupBase)<<48 | uint64(high%groupBase)<<32 | uint64(low/groupBase)<<16 | uint64(low%groupBase)
}

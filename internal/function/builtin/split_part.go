package builtin

import (
	"bytes"
	endian "encoding/binary"
	"math/bits"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

var errFieldZero = sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")

func splitParts(c *Call) {
	s, delimiter, n := c.args[0], c.args[1], c.args[2]
	if !s.Constant && len(s.Bytes) <= longText && delimiter.Constant && len(delimiter.Text(0)) == 1 && n.Constant && n.Ints[0] > 0 {
		splitColumn(c.out, s.Vector, delimiter.Text(0)[0], int(n.Ints[0]-1))
		return
	}
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		if n.IntAt(row) == 0 {
			return nil, errFieldZero
		}
		return append(dst, field(s.TextAt(row), delimiter.TextAt(row), n.IntAt(row))...), nil
	})
}

// splitColumn takes from every row, NULL or not, what follows so many delimiters of one byte.
func splitColumn(out, in *train.Vector, delimiter byte, skipped int) {
	text, all := out.Bytes, in.Bytes
	for row, rowEnd := range in.Offsets[1:] {
		start, end := fieldAfter(all, int(in.Offsets[row]), int(rowEnd), delimiter, skipped)
		text = train.AppendPart(text, all, start, end)
		out.Offsets = append(out.Offsets, uint32(len(text)))
	}
	out.Bytes = text
}

const blockBytes = 64

// fieldAfter narrows all[start:end] to a field. It finds the delimiters of a whole block at once, so that
// no branch depends on the lengths of fields.
func fieldAfter(all []byte, start, end int, delimiter byte, skipped int) (int, int) {
	for at := start; at < end; at += blockBytes {
		var found uint64
		if rest := all[at:]; len(rest) >= blockBytes {
			found = placesOf(delimiter, (*[blockBytes]byte)(rest))
		} else {
			var block [blockBytes]byte
			copy(block[:], rest)
			found = placesOf(delimiter, &block)
		}
		found &= ^uint64(0) >> max(at+blockBytes-end, 0)
		for ; skipped > 0 && found != 0; skipped, found = skipped-1, found&(found-1) {
			start = at + bits.TrailingZeros64(found) + 1
		}
		if found != 0 {
			return start, at + bits.TrailingZeros64(found)
		}
	}
	if skipped > 0 {
		return end, end
	}
	return start, end
}

// placesOf has a bit for each byte of a block that equals one.
func placesOf(b byte, block *[blockBytes]byte) uint64 {
	const gather = 0x0002040810204081 // moves the high bit of each byte into the top byte
	sought := uint64(b) * everyByte
	in := func(at int) uint64 {
		x := endian.LittleEndian.Uint64(block[at:]) ^ sought
		return (highBits - x&^highBits) &^ x & highBits * gather >> 56 << at
	}
	return in(0) | in(8) | in(16) | in(24) | in(32) | in(40) | in(48) | in(56)
}

// field counts from 1, or back from -1.
func field(s, delimiter []byte, n int64) []byte {
	if len(delimiter) == 0 {
		if n == 1 || n == -1 {
			return s
		}
		return nil
	}
	if n < 0 {
		n += int64(bytes.Count(s, delimiter)) + 2
	}
	for ; n > 0; n-- {
		end := index(s, delimiter)
		switch {
		case end < 0 && n == 1:
			return s
		case end < 0:
			return nil
		case n == 1:
			return s[:end]
		}
		s = s[end+len(delimiter):]
	}
	return nil
}

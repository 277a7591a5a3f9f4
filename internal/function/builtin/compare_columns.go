package builtin

import (
	"bytes"
	endian "encoding/binary"
	"math"

	"aurora-sql/internal/value/train"
)

// The orders here are common enough to have loops of their own.

type textOrder struct{ stringOrder }

// comparison tests for equality by length first, which settles most rows.
//
//go:noinline
func (o textOrder) comparison(wanted outcomes) kernel {
	if wanted.test(-1) != wanted.test(1) {
		return o.ordering.comparison(wanted)
	}
	unequal := wanted.test(1)
	return func(c *Call) {
		a, b := c.args[0], c.args[1]
		am, bm := a.Mask(), b.Mask()
		out := Resize[int64](c.out, c.rows)
		if am != 0 && bm == 0 {
			equalsConstant(out, a.Vector, b.Text(0), unequal)
			return
		}
		for row := range out {
			out[row] = truth(bytes.Equal(a.Text(row&am), b.Text(row&bm))) ^ unequal
		}
	}
}

// equalsConstant tests the length and the first word of each row with no branch. That settles all
// rows if the constant is short, and otherwise most.
func equalsConstant(out []int64, v *train.Vector, constant []byte, negate int64) {
	var padded [8]byte
	mask := ^uint64(0) >> (64 - 8*copy(padded[:], constant))
	head, all, offsets := endian.LittleEndian.Uint64(padded[:]), v.Bytes, v.Offsets[:len(out)+1]
	for row := range out {
		start, end := int(offsets[row]), int(offsets[row+1])
		if start+8 <= len(all) {
			same := truth((endian.LittleEndian.Uint64(all[start:start+8])&mask^head)|uint64(end-start-len(constant)) == 0)
			if out[row] = same ^ negate; len(constant) <= 8 || same == 0 {
				continue
			}
		}
		out[row] = truth(bytes.Equal(all[start:end], constant)) ^ negate
	}
}

type intOrder struct{ fixedOrder[int64] }

func (o intOrder) membership() perSite { return o.ordering.membership((*Operand).IntAt, containsInt) }

// containsInt is a binary search whose branches do not depend on the value.
func containsInt(sorted []int64, value int64) bool {
	low := 0
	for size := len(sorted); size > 1; size -= size / 2 {
		low += size / 2 * int(truth(sorted[low+size/2] <= value))
	}
	return len(sorted) > 0 && sorted[low] == value
}

// comparison goes over all rows, NULL or not, with no branch.
//
//go:noinline
func (intOrder) comparison(wanted outcomes) kernel {
	return func(c *Call) {
		a, am := argument[int64](c, 0)
		b, bm := argument[int64](c, 1)
		out := Resize[int64](c.out, c.rows)
		if am != 0 && bm == 0 {
			compareWithConstant(out, a, b[0], wanted)
			return
		}
		for row := range out {
			x, y := a[row&am], b[row&bm]
			out[row] = wanted.test(int(truth(x > y) - truth(x < y)))
		}
	}
}

// compareWithConstant turns any of the operators into one test of whether a value is in a range.
func compareWithConstant(out, values []int64, constant int64, wanted outcomes) {
	var negate int64
	if wanted&equal == 0 {
		wanted, negate = ^wanted, 1
	}
	low, high := constant, constant
	if wanted&less != 0 {
		low = math.MinInt64
	}
	if wanted&greater != 0 {
		high = math.MaxInt64
	}
	for row, x := range values[:len(out)] {
		out[row] = truth(uint64(x-low) <= uint64(high-low)) ^ negate
	}
}

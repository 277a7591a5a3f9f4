package builtin

import "aurora-sql/internal/value/decimal"

// The kernels here do the commonest cases, of short numbers, without a call.

func multiplyNumerics(c *Call) {
	const shortScale = 100
	a, am := argument[number](c, 0)
	b, bm := argument[number](c, 1)
	out := Resize[number](c.out, c.rows)
	for row := range out {
		x, xScale, xSmall := a[row&am].Small()
		y, yScale, ySmall := b[row&bm].Small()
		if xSmall && ySmall && x == int64(int32(x)) && y == int64(int32(y)) && xScale+yScale <= shortScale {
			out[row] = decimal.New(x*y, xScale+yScale)
		} else {
			computeNumeric(c, row, number.Mul)
		}
	}
}

// addNumerics subtracts if it is given a sign of -1.
//
//go:noinline
func addNumerics(sign int64, careful func(a, b number) (number, error)) kernel {
	return func(c *Call) {
		a, am := argument[number](c, 0)
		b, bm := argument[number](c, 1)
		out := Resize[number](c.out, c.rows)
		for row := range out {
			x, xScale, xSmall := a[row&am].Small()
			y, yScale, ySmall := b[row&bm].Small()
			if xSmall && ySmall && xScale == yScale && x<<1>>1 == x && y<<1>>1 == y {
				out[row] = decimal.New(x+sign*y, xScale)
			} else {
				computeNumeric(c, row, careful)
			}
		}
	}
}

// computeNumeric takes the long way for one row.
func computeNumeric(c *Call, row int, f func(a, b number) (number, error)) {
	if c.pollAt >= 0 && row >= c.pollAt {
		c.pollAt = row
		c.poll(row)
	}
	if c.skips(row) {
		return
	}
	var err error
	if c.out.Decimals[row], err = f(fixedAt[number](c.args[0], row), fixedAt[number](c.args[1], row)); err != nil {
		c.fail(row, err)
	}
}

type numericOrder struct{ fixedOrder[number] }

// comparison brings a constant to the scale of the column, which most often has only one.
//
//go:noinline
func (numericOrder) comparison(wanted outcomes) kernel {
	return func(c *Call) {
		a, am := argument[number](c, 0)
		b, bm := argument[number](c, 1)
		if bm == 0 && len(a) > 0 {
			b = []number{b[0].Widen(a[0].Scale())}
		}
		out := Resize[int64](c.out, c.rows)
		for row := range out {
			x, xScale, xSmall := a[row&am].Small()
			y, yScale, ySmall := b[row&bm].Small()
			if xSmall && ySmall && xScale == yScale {
				out[row] = wanted.test(int(truth(x > y) - truth(x < y)))
			} else if !c.skips(row) {
				out[row] = wanted.test(a[row&am].Compare(b[row&bm]))
			}
		}
	}
}

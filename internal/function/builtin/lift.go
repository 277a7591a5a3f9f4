package builtin

import (
	"bytes"
	"errors"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
)

// The functions here lift a function of one row to a kernel. It gets strings as []byte, which are valid only during the
// call. A function that gives a string appends it to dst, which already holds the rows before.
//
// Functions that return a hot loop are marked noinline: when the compiler inlines one it copies the
// closure, and inlines nothing into the copy.

// Fixed is the Go type of any layout but that of strings.
type Fixed interface {
	int64 | float64 | decimal.Decimal | datetime.Interval
}

type datum interface{ Fixed | []byte }

// errNull is returned by a function of one row whose result is NULL.
var errNull = errors.New("the result is NULL")

// truth is a boolean as a vector holds it.
func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// nullary lifts a function that has one value for a whole train.
func nullary[R Fixed](f func(env *Env) R) kernel {
	return func(c *Call) {
		value, out := f(c.env), Resize[R](c.out, c.rows)
		for row := range out {
			out[row] = value
		}
	}
}

// total lifts a function that cannot fail.
//
//go:noinline
func total[A datum, R Fixed](f func(A) R) kernel {
	return func(c *Call) {
		a, am := argument[A](c, 0)
		out := Resize[R](c.out, c.rows)
		for row := range out {
			if !c.skips(row) {
				out[row] = f(a[row&am])
			}
		}
	}
}

//go:noinline
func unary[A datum, R Fixed](f func(A) (R, error)) kernel {
	return func(c *Call) {
		a, am := argument[A](c, 0)
		out := Resize[R](c.out, c.rows)
		for row := range out {
			if row == c.pollAt {
				c.poll(row)
			}
			if c.skips(row) {
				continue
			}
			var err error
			if out[row], err = f(a[row&am]); err != nil {
				c.fail(row, err)
			}
		}
	}
}

//go:noinline
func binary[A, B datum, R Fixed](f func(A, B) (R, error)) kernel {
	return func(c *Call) {
		a, am := argument[A](c, 0)
		b, bm := argument[B](c, 1)
		out := Resize[R](c.out, c.rows)
		for row := range out {
			if row == c.pollAt {
				c.poll(row)
			}
			if c.skips(row) {
				continue
			}
			var err error
			if out[row], err = f(a[row&am], b[row&bm]); err != nil {
				c.fail(row, err)
			}
		}
	}
}

//go:noinline
func ternary[A, B, C datum, R Fixed](f func(A, B, C) (R, error)) kernel {
	return func(c *Call) {
		x, xm := argument[A](c, 0)
		y, ym := argument[B](c, 1)
		z, zm := argument[C](c, 2)
		eachRow(c, func(row int) (R, error) { return f(x[row&xm], y[row&ym], z[row&zm]) })
	}
}

// eachRow is the loop of a kernel that reads its own arguments, from c.args or with argument.
func eachRow[R Fixed](c *Call, f func(row int) (R, error)) {
	out := Resize[R](c.out, c.rows)
	for row := range out {
		if row == c.pollAt {
			c.poll(row)
		}
		if c.skips(row) {
			continue
		}
		var err error
		if out[row], err = f(row); err != nil {
			c.fail(row, err)
		}
	}
}

//go:noinline
func unaryText[A datum](f func(dst []byte, a A) ([]byte, error)) kernel {
	return func(c *Call) {
		a, am := argument[A](c, 0)
		eachText(c, func(dst []byte, row int) ([]byte, error) { return f(dst, a[row&am]) })
	}
}

//go:noinline
func binaryText[A, B datum](f func(dst []byte, a A, b B) ([]byte, error)) kernel {
	return func(c *Call) {
		a, am := argument[A](c, 0)
		b, bm := argument[B](c, 1)
		eachText(c, func(dst []byte, row int) ([]byte, error) { return f(dst, a[row&am], b[row&bm]) })
	}
}

//go:noinline
func ternaryText[A, B, C datum](f func(dst []byte, a A, b B, c C) ([]byte, error)) kernel {
	return func(c *Call) {
		x, xm := argument[A](c, 0)
		y, ym := argument[B](c, 1)
		z, zm := argument[C](c, 2)
		eachText(c, func(dst []byte, row int) ([]byte, error) { return f(dst, x[row&xm], y[row&ym], z[row&zm]) })
	}
}

// eachText is eachRow for a kernel that gives strings.
func eachText(c *Call, f func(dst []byte, row int) ([]byte, error)) {
	text, offsets := c.out.Bytes, c.out.Offsets
	for row := range c.rows {
		if row == c.pollAt {
			c.poll(row)
		}
		if cap(text) > c.charged+chargeStep {
			c.stopFrom(row, c.charge(cap(text)))
		}
		if !c.skips(row) {
			longer, err := f(text, row)
			if err == nil {
				err = CheckRoom(text, int64(len(longer)-len(text)))
			}
			if err == nil {
				text = longer
			} else {
				c.fail(row, err)
			}
		}
		offsets = append(offsets, uint32(len(text)))
	}
	c.out.Bytes, c.out.Offsets = text, offsets
}

// memo remembers what was made from the last string that it was given, such as a pattern or the
// name of a unit, so that a constant is compiled once and a column is compiled when it changes.
func memo[T any](compile func(source string) (T, error)) func(source []byte) (T, error) {
	var (
		known  bool
		last   []byte
		result T
		err    error
	)
	return func(source []byte) (T, error) {
		if !known || !bytes.Equal(source, last) {
			known, last = true, append(last[:0], source...)
			result, err = compile(string(source))
		}
		return result, err
	}
}

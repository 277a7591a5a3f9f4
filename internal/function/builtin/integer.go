package builtin

import (
	"math"
	"math/bits"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

var (
	integerKinds = []types.Kind{types.Int2, types.Int4, types.Int8}

	errZeroDivisor = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
)

func integerFunctions() []function {
	var list []function
	for _, left := range integerKinds {
		for _, right := range integerKinds {
			wider := max(left, right)
			w := widthOf(wider)
			list = append(list,
				def("+", wider, w.optimistic(addAll, w.add), left, right),
				def("-", wider, w.optimistic(subtractAll, w.subtract), left, right),
				def("*", wider, w.optimistic(multiplyAll, w.multiply), left, right),
				def("/", wider, w.optimistic(divideAll, w.divide), left, right),
			)
		}
		list = append(list, widthOf(left).functions(left)...)
	}
	return list
}

// functions lists those whose arguments are all of one kind.
func (w width) functions(k types.Kind) []function {
	modulo := w.optimistic(moduloAll, modulo)
	list := []function{
		def("%", k, modulo, k, k),
		def("mod", k, modulo, k, k),
		def("+", k, total(identity[int64]), k),
		def("-", k, unary(w.negate), k),
		def("@", k, unary(w.abs), k),
		def("abs", k, unary(w.abs), k),
		def("~", k, total(func(a int64) int64 { return ^a }), k),
		def("&", k, binary(func(a, b int64) (int64, error) { return a & b, nil }), k, k),
		def("|", k, binary(func(a, b int64) (int64, error) { return a | b, nil }), k, k),
		def("#", k, binary(func(a, b int64) (int64, error) { return a ^ b, nil }), k, k),
		def("<<", k, binary(func(a, n int64) (int64, error) { return w.wrap(a << w.shift(n)), nil }), k, types.Int4),
		def(">>", k, binary(func(a, n int64) (int64, error) { return a >> w.shift(n), nil }), k, types.Int4),
	}
	if k != types.Int2 {
		list = append(list, def("gcd", k, binary(w.gcd), k, k), def("lcm", k, binary(w.lcm), k, k))
	}
	return list
}

func identity[T any](value T) T { return value }

// width is the arithmetic of one integer kind.
type width struct {
	unused   uint // how many bits of an int64 the kind does without
	overflow error
}

func widthOf(kind types.Kind) width {
	return width{64 - 8*uint(kind.Size()), sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", kind)}
}

func (w width) wrap(n int64) int64 { return n << (w.unused & 63) >> (w.unused & 63) }

// shift reduces a count as processors do, whose narrowest shift is of 32 bits.
func (w width) shift(count int64) int64 { return count & int64(max(64-w.unused, 32)-1) }

func (w width) fit(n int64) (int64, error) { return w.fitIf(true, n) }

func (w width) fitIf(exact bool, n int64) (int64, error) {
	if !exact || w.wrap(n) != n {
		return 0, w.overflow
	}
	return n, nil
}

func (w width) add(a, b int64) (int64, error)      { return w.fitIf((a+b > a) == (b > 0), a+b) }
func (w width) subtract(a, b int64) (int64, error) { return w.fitIf((a-b < a) == (b > 0), a-b) }
func (w width) negate(a int64) (int64, error)      { return w.subtract(0, a) }
func (w width) abs(a int64) (int64, error)         { return w.fitIf(a != math.MinInt64, max(a, -a)) }

func (w width) multiply(a, b int64) (int64, error) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(high) - a>>63&b - b>>63&a
	return w.fitIf(signedHigh == int64(low)>>63, int64(low))
}

func (w width) divide(a, b int64) (int64, error) {
	switch b {
	case 0:
		return 0, errZeroDivisor
	case -1:
		return w.negate(a)
	}
	return a / b, nil
}

func modulo(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errZeroDivisor
	}
	return a % b, nil
}

func (w width) gcd(a, b int64) (int64, error) {
	for b != 0 {
		a, b = b, a%b
	}
	return w.abs(a)
}

func (w width) lcm(a, b int64) (int64, error) {
	if a == 0 || b == 0 {
		return 0, nil
	}
	divisor, err := w.gcd(a, b)
	if err != nil {
		return 0, err
	}
	product, err := w.multiply(a/divisor, b)
	if err != nil {
		return 0, err
	}
	return w.abs(product)
}

// A fastPath computes every row, NULL or not, without a branch, and reports whether all the results are right. Its
// operands are indexed by row & mask.
type fastPath func(out, a, b []int64, am, bm int) bool

// optimistic tries a fast path first. If that fails, it computes the train again with a check for each row.
func (w width) optimistic(quick fastPath, careful func(a, b int64) (int64, error)) kernel {
	again := binary(careful)
	return func(c *Call) {
		a, b := c.args[0], c.args[1]
		out := Resize[int64](c.out, c.rows)
		if !quick(out, a.Ints, b.Ints, a.Mask(), b.Mask()) || !w.allFit(out) {
			again(c)
		}
	}
}

func (w width) allFit(values []int64) bool {
	if w.unused == 0 {
		return true
	}
	half := int64(1) << (63 - w.unused)
	var all int64
	for _, n := range values {
		all |= n + half
	}
	return uint64(all) < 2*uint64(half)
}

func addAll(out, a, b []int64, am, bm int) bool {
	var overflows int64
	for row := range out {
		x, y := a[row&am], b[row&bm]
		out[row] = x + y
		overflows |= (x ^ (x + y)) & (y ^ (x + y))
	}
	return overflows >= 0
}

func subtractAll(out, a, b []int64, am, bm int) bool {
	var overflows int64
	for row := range out {
		x, y := a[row&am], b[row&bm]
		out[row] = x - y
		overflows |= (x ^ y) & (x ^ (x - y))
	}
	return overflows >= 0
}

// multiplyAll succeeds if all factors fit in 32 bits.
func multiplyAll(out, a, b []int64, am, bm int) bool {
	var all int64
	for row := range out {
		x, y := a[row&am], b[row&bm]
		out[row] = x * y
		all |= (x - math.MinInt32) | (y - math.MinInt32)
	}
	return all>>32 == 0
}

// divideAll succeeds for a constant divisor and unsigned operands of 32 bits. The quotient is then the high word of a
// product with the reciprocal.
func divideAll(out, a, b []int64, am, bm int) bool {
	if bm != 0 || am == 0 || b[0] < 2 || b[0] > math.MaxUint32 {
		return false
	}
	reciprocal := math.MaxUint64/uint64(b[0]) + 1
	var all int64
	for row, x := range a[:len(out)] {
		quotient, _ := bits.Mul64(reciprocal, uint64(x))
		out[row] = int64(quotient)
		all |= x
	}
	return all>>32 == 0
}

func moduloAll(out, a, b []int64, am, bm int) bool {
	if !divideAll(out, a, b, am, bm) {
		return false
	}
	divisor := b[0]
	for row, x := range a[:len(out)] {
		out[row] = x - out[row]*divisor
	}
	return true
}

package builtin

import (
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

func histogramFunctions() []function {
	floats := histogram[float64]{compareFloats, math.IsNaN, isInf, floatBucket}
	numerics := histogram[number]{number.Compare, number.IsNaN, number.IsInf, numericBucket}
	return []function{
		def("width_bucket", types.Int4, kernel(floats.run), types.Float8, types.Float8, types.Float8, types.Int4),
		def("width_bucket", types.Int4, kernel(numerics.run), types.Numeric, types.Numeric, types.Numeric, types.Int4),
		def(ValidFraction, types.Bool, unary(func(fraction float64) (int64, error) { return 1, CheckFraction(fraction) }), types.Float8),
	}
}

// ValidFraction names the internal function that raises an error if a percentile's fraction is not between 0 and 1.
const ValidFraction = "valid_fraction"

// CheckFraction refuses a percentile's fraction that is not between 0 and 1.
func CheckFraction(fraction float64) error {
	if fraction < 0 || fraction > 1 || math.IsNaN(fraction) {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction)
	}
	return nil
}

// histogram is width_bucket for one type of number.
type histogram[T Fixed] struct {
	compare      func(a, b T) int
	isNaN, isInf func(T) bool
	// inside counts the buckets before that of a value that is between the bounds.
	inside func(x, from, to T, count int64) (int64, error)
}

var (
	errBucketCount    = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "count must be greater than zero")
	errBucketNaN      = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "operand, lower bound, and upper bound cannot be NaN")
	errBucketInfinite = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "lower and upper bounds must be finite")
	errBucketEmpty    = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "lower bound cannot equal upper bound")

	int4 = widthOf(types.Int4)
)

func (h histogram[T]) run(c *Call) {
	x, xm := argument[T](c, 0)
	from, fm := argument[T](c, 1)
	to, tm := argument[T](c, 2)
	eachRow(c, func(row int) (int64, error) {
		return h.bucket(x[row&xm], from[row&fm], to[row&tm], c.args[3].IntAt(row))
	})
}

func (h histogram[T]) bucket(x, from, to T, count int64) (int64, error) {
	direction := h.compare(to, from)
	switch {
	case count <= 0:
		return 0, errBucketCount
	case h.isNaN(x) || h.isNaN(from) || h.isNaN(to):
		return 0, errBucketNaN
	case h.isInf(from) || h.isInf(to):
		return 0, errBucketInfinite
	case direction == 0:
		return 0, errBucketEmpty
	case h.compare(x, from) == -direction:
		return 0, nil
	case h.compare(x, to) != -direction:
		return int4.fit(count + 1)
	}
	before, err := h.inside(x, from, to, count)
	return before + 1, err
}

func floatBucket(x, from, to float64, count int64) (int64, error) {
	if isInf(float64(count) * (to - from)) {
		const shrink = 0x1p-40 // exact, and enough to keep the product finite
		x, from, to = x*shrink, from*shrink, to*shrink
	}
	return int64(float64(count) * (x - from) / (to - from)), nil
}

func numericBucket(x, from, to number, count int64) (int64, error) {
	var r checkedMath
	scaled := r.do(number.Mul, r.do(number.Sub, x, from), decimal.FromInt(count))
	before, _ := r.do(number.DivTrunc, scaled, r.do(number.Sub, to, from)).Int64()
	return before, r.err
}

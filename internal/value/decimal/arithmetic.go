package decimal

import (
	"math"
	"math/big"
	"math/bits"

	"aurora-sql/internal/base/sqlerr"
)

var errDivisionByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")

// Neg is -d.
func (d Decimal) Neg() Decimal {
	switch {
	case d.IsNaN():
		return d
	case d.large != nil || d.coefficient == math.MinInt64:
		return wrap(new(big.Int).Neg(d.big()), d.Scale())
	}
	d.coefficient = -d.coefficient
	return d
}

// Abs is the absolute value.
func (d Decimal) Abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// Add is the sum, at the greater of the two scales.
func (d Decimal) Add(other Decimal) (Decimal, error) {
	if a, b, scale, ok := alignSmall(d, other); ok {
		if sum := a + b; (sum^a)&(sum^b) >= 0 {
			return New(sum, scale), nil
		}
	}
	if !d.IsFinite() || !other.IsFinite() {
		return FromFloat(d.floatProxy()+other.floatProxy(), 64), nil
	}
	a, b, scale := alignBig(d, other)
	return FromBig(new(big.Int).Add(a, b), scale)
}

// Sub is the difference, at the greater of the two scales.
func (d Decimal) Sub(other Decimal) (Decimal, error) { return d.Add(other.Neg()) }

// Mul is the product, at the sum of the two scales.
func (d Decimal) Mul(other Decimal) (Decimal, error) {
	scale := int(d.scale + other.scale)
	if d.isSmall() && other.isSmall() && scale <= maxScale {
		if product, ok := multiplySmall(d.coefficient, other.coefficient); ok {
			return New(product, scale), nil
		}
	}
	if !d.IsFinite() || !other.IsFinite() {
		return FromFloat(d.floatProxy()*other.floatProxy(), 64), nil
	}
	product := new(big.Int).Mul(d.big(), other.big())
	if scale > maxScale {
		product, scale = quotientBig(product, bigPower(scale-maxScale), nearest), maxScale
	}
	return FromBig(product, scale)
}

// AddWide is Add for a running total, which may pass the limits of the type. So may the result of
// MulWide, which is never rounded. Div and Narrow bring a number back within them.
func (d Decimal) AddWide(other Decimal) Decimal {
	if sum, err := d.Add(other); err == nil {
		return sum
	}
	a, b, scale := alignBig(d, other)
	return wrap(new(big.Int).Add(a, b), scale)
}

// MulWide is the exact product. See AddWide.
func (d Decimal) MulWide(other Decimal) Decimal {
	product, err := d.Mul(other)
	if err == nil && d.scale+other.scale <= maxScale {
		return product
	}
	return wrap(new(big.Int).Mul(d.big(), other.big()), int(d.scale+other.scale))
}

// Narrow fails if a wide number is past the limits of the type.
func (d Decimal) Narrow() (Decimal, error) {
	if d.large == nil && d.scale <= maxScale {
		return d, nil
	}
	return FromBig(d.big(), d.Scale())
}

// Div is the quotient, rounded to at least 16 significant digits.
func (d Decimal) Div(divisor Decimal) (Decimal, error) {
	return d.divide(divisor, quotientScale(d, divisor), nearest)
}

// DivTrunc is the whole part of the quotient.
func (d Decimal) DivTrunc(divisor Decimal) (Decimal, error) { return d.divide(divisor, 0, towardZero) }

// Mod is what DivTrunc leaves over. It has the sign of d.
func (d Decimal) Mod(divisor Decimal) (Decimal, error) {
	switch {
	case divisor.Sign() == 0 && !d.IsNaN():
		return Decimal{}, errDivisionByZero
	case !d.IsFinite() || divisor.IsNaN():
		return NaN(), nil
	case divisor.IsInf():
		return d, nil
	}
	if a, b, scale, ok := alignSmall(d, divisor); ok {
		return New(a%b, scale), nil
	}
	a, b, scale := alignBig(d, divisor)
	return wrap(new(big.Int).Rem(a, b), scale), nil
}

// floatProxy is a float that acts as d does in an operation with NaN or an infinity: IEEE 754 has the same rules.
func (d Decimal) floatProxy() float64 {
	switch {
	case d.IsNaN():
		return math.NaN()
	case d.IsInf():
		return math.Inf(d.Sign())
	}
	return float64(d.Sign())
}

func (d Decimal) divide(divisor Decimal, scale int, mode rounding) (Decimal, error) {
	if divisor.Sign() == 0 && !d.IsNaN() {
		return Decimal{}, errDivisionByZero
	}
	if !d.IsFinite() || !divisor.IsFinite() {
		return FromFloat(d.floatProxy()/divisor.floatProxy(), 64), nil
	}
	places := scale - d.Scale() + divisor.Scale()
	if d.isSmall() && divisor.isSmall() {
		if quotient, ok := quotientSmall(d.coefficient, places, divisor.coefficient, mode); ok {
			return New(quotient, scale), nil
		}
	}
	a, b := shiftBig(d.big(), max(places, 0)), shiftBig(divisor.big(), max(-places, 0))
	return FromBig(quotientBig(a, b, mode), scale)
}

// quotientSmall is a × 10^places / b, worked out in 128 bits.
func quotientSmall(a int64, places int, b int64, mode rounding) (int64, bool) {
	ok := true
	if places < 0 {
		b, ok = shiftSmall(b, -places)
		places = 0
	} else if last := len(powers) - 1; places > last {
		a, ok = shiftSmall(a, places-last)
		places = last
	}
	high, low := bits.Mul64(magnitude(a), powers[places])
	divisor, negative := magnitude(b), (a < 0) != (b < 0)
	if !ok || high >= divisor {
		return 0, false
	}
	quotient, rest := bits.Div64(high, low, divisor)
	if quotient >= math.MaxInt64 {
		return 0, false
	}
	if rest != 0 && mode.awayFromZero(negative, rest >= divisor-rest) {
		quotient++
	}
	return signed(quotient, negative), true
}

func quotientBig(a, b *big.Int, mode rounding) *big.Int {
	quotient, rest := new(big.Int).QuoRem(a, b, new(big.Int))
	sign := a.Sign() * b.Sign()
	if rest.Sign() != 0 && mode.awayFromZero(sign < 0, rest.Lsh(rest, 1).CmpAbs(b) >= 0) {
		quotient.Add(quotient, rest.SetInt64(int64(sign)))
	}
	return quotient
}

// PostgreSQL holds numbers in groups of four digits, which shows in its scales and on the wire.
const (
	groupDigits = 4
	groupBase   = 10000
)

// An inexact result has this many significant digits, unless its scale would pass the limit.
const (
	significantDigits = 16
	maxInexactScale   = 1000
)

// inexactScale is the scale of a result near 10^exponent, whose operands have at most the given scale.
func inexactScale(exponent, operandScale int) int {
	return min(max(significantDigits-exponent, operandScale), maxInexactScale)
}

func quotientScale(dividend, divisor Decimal) int {
	weight, first := dividend.leadingGroup()
	divisorWeight, divisorFirst := divisor.leadingGroup()
	weight -= divisorWeight
	if first <= divisorFirst {
		weight--
	}
	return inexactScale(weight*groupDigits, max(dividend.Scale(), divisor.Scale()))
}

// leadingGroup gives the first group that is not zero, and the power of groupBase that it counts.
func (d Decimal) leadingGroup() (weight int, group uint64) {
	if d.Sign() == 0 || !d.IsFinite() {
		return 0, 0
	}
	weight = (d.wholeDigits() - 1) >> 2 // unlike a division, this rounds down
	below := weight*groupDigits + d.Scale()
	switch {
	case d.large != nil:
		return weight, magnitude(new(big.Int).Quo(d.large, bigPower(below)).Int64())
	case below < 0:
		return weight, magnitude(d.coefficient) * powers[-below]
	}
	return weight, magnitude(d.coefficient) / powers[below]
}

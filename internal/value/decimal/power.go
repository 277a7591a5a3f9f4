package decimal

import (
	"math"
	"math/big"

	"aurora-sql/internal/base/sqlerr"
)

var one = FromInt(1)

// Sqrt is the square root.
func (d Decimal) Sqrt() (Decimal, error) {
	if d.Sign() < 0 {
		return Decimal{}, sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	}
	if !d.IsFinite() {
		return d, nil
	}
	weight, _ := d.leadingGroup()
	scale := inexactScale((weight+1)*groupDigits/2-1, d.Scale())
	// The root is cut off at least one digit further on, which is all that rounding looks at.
	working := max(scale+1, d.Scale())
	root := new(big.Int).Sqrt(shiftBig(d.big(), 2*working-d.Scale()))
	return wrap(root, working).Round(scale)
}

// Ln is the natural logarithm.
func (d Decimal) Ln() (Decimal, error) {
	if err := checkLogarithm(d); err != nil || !d.IsFinite() {
		return d, err
	}
	scale := inexactScale(d.lnExponent(), d.Scale())
	return fromBigFloat(ln(d.bigFloat(bitsFor(scale))), scale)
}

// Log is the logarithm of d to a base.
func (d Decimal) Log(base Decimal) (Decimal, error) {
	if d.IsNaN() || base.IsNaN() {
		return NaN(), nil
	}
	if err := checkLogarithm(base, d); err != nil {
		return Decimal{}, err
	}
	if d.IsInf() || base.IsInf() {
		return FromFloat(d.floatProxy()/base.floatProxy(), 64), nil
	}
	if base.Compare(one) == 0 {
		return Decimal{}, errDivisionByZero
	}
	exponent := d.lnExponent() - base.lnExponent()
	scale := inexactScale(exponent, max(d.Scale(), base.Scale()))
	precision := bitsFor(scale + max(exponent, 0) + max(-base.lnExponent(), 0))
	quotient := ln(d.bigFloat(precision))
	return fromBigFloat(quotient.Quo(quotient, ln(base.bigFloat(precision))), scale)
}

func checkLogarithm(arguments ...Decimal) error {
	for _, argument := range arguments {
		switch argument.Sign() {
		case -1:
			return sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
		case 0:
			return sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
		}
	}
	return nil
}

// lnExponent is roughly log10(|ln d|), rounded in the way that gives PostgreSQL's scales.
func (d Decimal) lnExponent() int {
	if d.Compare(New(9, 1)) < 0 || d.Compare(New(11, 1)) > 0 {
		return int(math.Log10(math.Abs(d.roughLn())))
	}
	excess, _ := d.Sub(one) // near 1, nothing overflows
	if excess.Sign() == 0 {
		return 0
	}
	return excess.wholeDigits() - 1
}

// roughLn is ln |d|, even for a number beyond the range of a float64.
func (d Decimal) roughLn() float64 {
	x := d.bigFloat(64)
	twos := x.MantExp(x)
	mantissa, _ := x.Float64()
	return math.Log(math.Abs(mantissa)) + float64(twos)*math.Ln2
}

// e^x overflows from these values of x on, and is zero from their negatives down.
const (
	expLimit = 6000
	powLimit = 6020
)

// Exp is e to the power of d.
func (d Decimal) Exp() (Decimal, error) {
	if d == Inf(-1) {
		return Decimal{}, nil
	}
	if !d.IsFinite() {
		return d, nil
	}
	rough, _ := d.bigFloat(64).Float64()
	return exponential(rough, expLimit, d.Scale(), d.bigFloat)
}

// exponential is e^x, given a rough value of x and a way to get it to any precision.
func exponential(rough, limit float64, operandScale int, x func(precision uint) *big.Float) (Decimal, error) {
	if rough >= limit {
		return Decimal{}, errOverflow
	}
	if rough <= -limit {
		return New(0, maxInexactScale), nil
	}
	exponent := int(rough * math.Log10E)
	scale := inexactScale(exponent, operandScale)
	return fromBigFloat(exp(x(bitsFor(scale+exponent))), scale)
}

// Pow is d to a power.
func (d Decimal) Pow(power Decimal) (Decimal, error) {
	switch {
	case d.IsNaN() || power.IsNaN():
		return d.powSpecial(power), nil
	case d.Sign() == 0 && power.Sign() < 0:
		return Decimal{}, sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	case d.Sign() < 0 && !power.isWhole():
		return Decimal{}, sqlerr.New(sqlerr.InvalidArgumentForPower,
			"a negative number raised to a non-integer power yields a complex result")
	case d.IsInf() || power.IsInf():
		return d.powSpecial(power), nil
	}
	result, err := d.Abs().powPositive(power)
	if d.Sign() < 0 && power.isOdd() {
		result = result.Neg()
	}
	return result, err
}

func (d Decimal) isOdd() bool {
	d = d.Normalize()
	return d.scale == 0 && d.big().Bit(0) == 1
}

// powSpecial follows IEEE 754, with floats that are like the operands in every way that matters.
func (d Decimal) powSpecial(power Decimal) Decimal {
	base, exponent := d.floatProxy()*math.Ldexp(1, d.Abs().Compare(one)), power.floatProxy()
	if !power.isOdd() {
		exponent *= 2
	}
	return FromFloat(math.Pow(base, exponent), 64)
}

func (d Decimal) powPositive(power Decimal) (Decimal, error) {
	if n, ok := power.Int64(); ok && n == int64(int32(n)) && power.isWhole() {
		return d.powWhole(int(n))
	}
	if d.Sign() == 0 {
		return New(0, significantDigits), nil
	}
	// Near 1, the digits of the base that count come after a run of zeros or nines.
	extra := bitsFor(-d.lnExponent())
	return exponential(d.roughLnPower(power), powLimit, max(d.Scale(), power.Scale()), func(precision uint) *big.Float {
		x := ln(d.bigFloat(precision + extra))
		return x.Mul(x, power.bigFloat(precision))
	})
}

// roughLnPower is power × ln d to the eight digits from which PostgreSQL picks a scale. Their
// rounding decides the scale of a result that is a power of ten, such as 100^0.5.
func (d Decimal) roughLnPower(power Decimal) float64 {
	scale := min(8-d.lnExponent(), maxScale)
	logarithm, _ := fromBigFloat(ln(d.bigFloat(bitsFor(scale))), scale) // a logarithm is small
	product, err := logarithm.Mul(power)
	if err == nil {
		product, err = product.Round(scale)
	}
	if err != nil {
		return math.Inf(logarithm.Sign() * power.Sign())
	}
	rough, _ := product.bigFloat(64).Float64()
	return rough
}

func (d Decimal) powWhole(n int) (Decimal, error) {
	scale := inexactScale(0, d.Scale())
	if n == 0 {
		return one.Round(scale)
	}
	exponent := float64(n) * d.roughLn() * math.Log10E
	if exponent > maxWholeDigits+1 {
		return Decimal{}, errOverflow
	}
	if exponent < float64(-scale-1) {
		return New(0, scale), nil
	}
	// A result of modest length is worked out exactly, so that a tie is seen to be one.
	times := max(n, -n)
	if max(d.digits(), d.Scale()) <= 4*maxInexactScale/times {
		exact := wrap(new(big.Int).Exp(d.big(), big.NewInt(int64(times)), nil), d.Scale()*times)
		if n < 0 {
			return one.divide(exact, scale, nearest)
		}
		return exact.Round(scale)
	}
	return fromBigFloat(raise(d.bigFloat(bitsFor(scale+int(exponent))), n), scale)
}

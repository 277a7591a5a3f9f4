package decimal

import (
	"math"
	"math/big"
)

// guardBits cover the whole part of a logarithm and the rounding errors of a long calculation.
const guardBits = 96

// bitsFor is the precision at which a calculation gets a number of decimal digits right.
func bitsFor(digits int) uint { return uint(float64(max(digits, 0))*math.Ln10/math.Ln2) + guardBits }

func (d Decimal) bigFloat(precision uint) *big.Float {
	x := new(big.Float).SetPrec(precision).SetInt(d.big())
	return x.Quo(x, new(big.Float).SetInt(bigPower(d.Scale())))
}

func fromBigFloat(x *big.Float, scale int) (Decimal, error) {
	x.Mul(x, new(big.Float).SetInt(bigPower(scale)))
	coefficient, _ := x.Add(x, big.NewFloat(0.5*float64(x.Sign()))).Int(nil)
	return FromBig(coefficient, scale)
}

// reduction is how many leading zero bits the argument of a series is given before it is summed.
// More make the series shorter, but each costs a step and a bit of precision.
func reduction(precision uint) int { return int(math.Sqrt(float64(precision))) / 4 }

// negligible reports whether adding a term would leave a sum as it is.
func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// ln takes square roots until x is near 1, and there sums the series of 2 atanh((x-1)/(x+1)). It overwrites x.
func ln(x *big.Float) *big.Float {
	zeros := reduction(x.Prec())
	x.SetPrec(x.Prec() + uint(zeros))
	unit, power, roots := big.NewFloat(1), new(big.Float), 0
	for power.Sub(x, unit).Sign() != 0 && power.MantExp(nil) > -zeros {
		x.Sqrt(x)
		roots++
	}
	power.Quo(power, x.Add(x, unit))
	sum, square := new(big.Float).Set(power), new(big.Float).Mul(power, power)
	var term, divisor big.Float
	for n := int64(3); !negligible(power, sum); n += 2 {
		sum.Add(sum, term.Quo(power.Mul(power, square), divisor.SetInt64(n)))
	}
	return sum.SetMantExp(sum, roots+1)
}

// exp halves x until it is near 0, sums the Taylor series, and squares once for each halving. It overwrites x.
func exp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+reduction(x.Prec()), 0)
	x.SetMantExp(x, -halvings)
	sum := big.NewFloat(1).SetPrec(x.Prec() + uint(halvings))
	term := new(big.Float).Set(sum)
	var divisor big.Float
	for n := int64(1); !negligible(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, x), divisor.SetInt64(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// raise is x^n by repeated squaring. It overwrites x.
func raise(x *big.Float, n int) *big.Float {
	result := big.NewFloat(1).SetPrec(x.Prec())
	if n < 0 {
		x, n = x.Quo(result, x), -n
	}
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result.Mul(result, x)
		}
		x.Mul(x, x)
	}
	return result
}

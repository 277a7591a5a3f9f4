// Package decimal is PostgreSQL's numeric type.
//
// A finite number is an integer coefficient times 10^-scale. Every operation first tries machine
// integers and falls back on math/big, and a result that fits an int64 is always held as one.
// Results have the scale that PostgreSQL 15 gives them, and ties round away from zero.
package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"unsafe"

	"aurora-sql/internal/base/sqlerr"
)

// The limits of the type.
const (
	maxWholeDigits = 131072
	maxScale       = 16383
)

var errOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")

// Decimal is an exact number with a display scale, or NaN or an infinity. It is an immutable
// value whose zero value is 0. One whose digits fit an int64 never allocates.
type Decimal struct {
	coefficient int64
	scale       int32    // specialScale if the number is not finite
	large       *big.Int // the coefficient, only if it does not fit an int64
}

// A number that is not finite has this scale, and its place in the sort order as its coefficient.
const specialScale = -1

// NaN is the value that is not a number.
func NaN() Decimal { return Decimal{coefficient: 2, scale: specialScale} }

// Inf is the infinity with the given sign.
func Inf(sign int) Decimal {
	return Decimal{coefficient: int64(cmp.Compare(sign, 0) | 1), scale: specialScale}
}

// FromInt is an integer, with scale 0.
func FromInt(n int64) Decimal { return Decimal{coefficient: n} }

// New is coefficient × 10^-scale, for a scale from 0 to 16383.
func New(coefficient int64, scale int) Decimal {
	return Decimal{coefficient: coefficient, scale: int32(scale)}
}

// FromBig is New for any coefficient, which it keeps. It fails beyond the limits of the type.
func FromBig(coefficient *big.Int, scale int) (Decimal, error) {
	d := wrap(coefficient, scale)
	// A digit takes more than three bits, which spares nearly every number the exact count.
	if scale > maxScale || coefficient.BitLen() > 3*maxWholeDigits && d.wholeDigits() > maxWholeDigits {
		return Decimal{}, errOverflow
	}
	return d, nil
}

// wrap is FromBig for a number that is known to be within the limits.
func wrap(coefficient *big.Int, scale int) Decimal {
	if coefficient.IsInt64() {
		return New(coefficient.Int64(), scale)
	}
	return Decimal{scale: int32(scale), large: coefficient}
}

// Footprint is the memory that the number has outside itself: none, if its digits fit an int64.
func (d Decimal) Footprint() int {
	if d.large == nil {
		return 0
	}
	return int(unsafe.Sizeof(*d.large)) + bits.UintSize/8*cap(d.large.Bits())
}

// Small gives the parts of a finite number whose coefficient fits an int64.
func (d Decimal) Small() (coefficient int64, scale int, ok bool) {
	return d.coefficient, int(d.scale), d.isSmall()
}

func (d Decimal) isSmall() bool { return d.large == nil && d.scale >= 0 }

// IsFinite is false of NaN and the infinities.
func (d Decimal) IsFinite() bool { return d.scale >= 0 }

// IsNaN reports whether d is NaN.
func (d Decimal) IsNaN() bool { return d == NaN() }

// IsInf reports whether d is either infinity.
func (d Decimal) IsInf() bool { return !d.IsFinite() && !d.IsNaN() }

// Scale is the number of digits shown after the point; 0 if the number is not finite.
func (d Decimal) Scale() int { return max(int(d.scale), 0) }

// Sign is -1, 0 or 1. NaN, which sorts above everything, counts as positive.
func (d Decimal) Sign() int {
	if d.large != nil {
		return d.large.Sign()
	}
	return cmp.Compare(d.coefficient, 0)
}

// Identical reports whether two numbers have the same value and the same scale.
func (d Decimal) Identical(other Decimal) bool {
	if d.large != nil && other.large != nil {
		return d.scale == other.scale && d.large.Cmp(other.large) == 0
	}
	return d == other
}

// Compare orders numbers by value. NaN equals itself and is greater than everything else.
func (d Decimal) Compare(other Decimal) int {
	if a, b, _, ok := alignSmall(d, other); ok {
		return cmp.Compare(a, b)
	}
	if !d.IsFinite() || !other.IsFinite() {
		return cmp.Compare(d.rank(), other.rank())
	}
	if order := cmp.Compare(d.Sign(), other.Sign()); order != 0 {
		return order
	}
	a, b, _ := alignBig(d, other)
	return a.Cmp(b)
}

// rank places the finite numbers, as 0, among the others.
func (d Decimal) rank() int64 {
	if d.IsFinite() {
		return 0
	}
	return d.coefficient
}

// Normalize drops the zeros that end the fraction, after which equal numbers are identical.
func (d Decimal) Normalize() Decimal {
	if d.large != nil {
		return d.normalizeLarge()
	}
	for d.scale > 0 && d.coefficient%10 == 0 {
		d.coefficient /= 10
		d.scale--
	}
	return d
}

func (d Decimal) normalizeLarge() Decimal {
	coefficient, scale := d.large, int(d.scale)
	// Each factor of ten has a factor of two, which bounds how many there can be.
	for step := min(scale, int(coefficient.TrailingZeroBits())); step > 0; step = min(step, scale) {
		quotient, rest := new(big.Int).QuoRem(coefficient, bigPower(step), new(big.Int))
		if rest.Sign() == 0 {
			coefficient, scale = quotient, scale-step
		} else {
			step /= 2
		}
	}
	return wrap(coefficient, scale)
}

// Hash is the same for numbers that compare equal, and the same in every process.
func (d Decimal) Hash() uint64 {
	d = d.Normalize()
	hash := mix(mix(uint64(d.scale)) ^ uint64(d.coefficient))
	if d.large != nil {
		for _, word := range d.large.Bits() {
			hash = mix(hash ^ uint64(word))
		}
	}
	return hash
}

func mix(n uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(n+golden, golden)
	return high ^ low
}

// powers has the powers of ten that fit a uint64. All but the last fit an int64.
var powers = func() (table [20]uint64) {
	table[0] = 1
	for i := 1; i < len(table); i++ {
		table[i] = 10 * table[i-1]
	}
	return table
}()

// smallDigits is how many digits always fit an int64.
const smallDigits = 18

var bigPowers = func() (table [80]*big.Int) {
	for i := range table {
		table[i] = computePower(i)
	}
	return table
}()

// bigPower is 10^n, which the caller must not change.
func bigPower(n int) *big.Int {
	if n < len(bigPowers) {
		return bigPowers[n]
	}
	return computePower(n)
}

func computePower(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// big is the coefficient, which the caller must not change.
func (d Decimal) big() *big.Int {
	if d.large != nil {
		return d.large
	}
	return big.NewInt(d.coefficient)
}

// digits is the length of the coefficient, 0 for zero.
func (d Decimal) digits() int {
	const digitsPerBit = math.Ln2 / math.Ln10
	if d.large != nil {
		n := int(float64(d.large.BitLen()) * digitsPerBit)
		if d.large.CmpAbs(bigPower(n)) >= 0 {
			n++
		}
		return n
	}
	size := magnitude(d.coefficient)
	n := int(float64(bits.Len64(size)) * digitsPerBit)
	if size >= powers[n] {
		n++
	}
	return n
}

// wholeDigits is the n for which 10^(n-1) <= |d| < 10^n, if d is not zero.
func (d Decimal) wholeDigits() int { return d.digits() - int(d.scale) }

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func signed(size uint64, negative bool) int64 {
	if negative {
		return -int64(size)
	}
	return int64(size)
}

func multiplySmall(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, high == 0 && low <= math.MaxInt64
}

// shiftSmall is n × 10^places.
func shiftSmall(n int64, places int) (int64, bool) {
	if places > smallDigits {
		return 0, n == 0
	}
	return multiplySmall(n, int64(powers[places]))
}

// shiftBig is n × 10^places. It may be n itself.
func shiftBig(n *big.Int, places int) *big.Int {
	if places == 0 || n.Sign() == 0 {
		return n
	}
	return new(big.Int).Mul(n, bigPower(places))
}

// alignSmall gives the coefficients of two numbers at the greater of their scales, if they fit.
func alignSmall(x, y Decimal) (a, b int64, scale int, ok bool) {
	switch {
	case !x.isSmall() || !y.isSmall():
		return 0, 0, 0, false
	case x.scale == y.scale:
		return x.coefficient, y.coefficient, int(x.scale), true
	case x.scale < y.scale:
		a, ok = shiftSmall(x.coefficient, int(y.scale-x.scale))
		return a, y.coefficient, int(y.scale), ok
	default:
		b, ok = shiftSmall(y.coefficient, int(x.scale-y.scale))
		return x.coefficient, b, int(x.scale), ok
	}
}

func alignBig(x, y Decimal) (a, b *big.Int, scale int) {
	scale = max(x.Scale(), y.Scale())
	return shiftBig(x.big(), scale-x.Scale()), shiftBig(y.big(), scale-y.Scale()), scale
}

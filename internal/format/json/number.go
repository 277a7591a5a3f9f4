package json

import (
	"math/bits"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// numberForm says what a column does with a short number that has no exponent, without its converter.
type numberForm struct {
	kind  numberKind
	limit int64 // of the digits, taken as a whole number
	// An integer is stored as offset + factor × n, which makes a timestamp of a count.
	factor, offset int64
}

type numberKind uint8

const (
	convertsNumbers numberKind = iota
	integers
	doubles
	reals
	numerics
)

// maxDigits is how many digits a short number may have. It is then exact as a float64, and so is any power of ten that
// divides it, so that their quotient is rounded correctly.
const (
	maxDigits     = 15
	maxShort      = 1e15
	maxRealDigits = 1 << 24 // likewise for a float32
	maxRealScale  = 10
)

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func numberFormOf(t types.Type, unit format.TimeUnit) numberForm {
	// Any time within this of 1970 is a valid timestamp.
	const reach = 6000 * 365 * datetime.Day
	switch microseconds := unit.Nanoseconds() / 1000; {
	case t.IsInteger():
		return numberForm{kind: integers, limit: 1<<(8*t.Size()-1) - 1, factor: 1}
	case t.IsTimestamp() && t.Mod() < 0 && microseconds > 0:
		return numberForm{kind: integers, limit: reach / microseconds, factor: microseconds, offset: datetime.UnixEpoch}
	case t.Kind == types.Float8:
		return numberForm{kind: doubles, limit: maxShort}
	case t.Kind == types.Float4:
		return numberForm{kind: reals, limit: maxRealDigits}
	case t.Kind == types.Numeric:
		return numberForm{kind: numerics, limit: maxShort}
	}
	return numberForm{}
}

// append appends a number and gives its end, if it is valid, short, and suits the column.
func (f *numberForm) append(v *train.Vector, text []byte, at int) (end int) {
	sign := int64(1)
	if text[at] == '-' {
		sign, at = -1, at+1
	}
	n, count := digits(text, at)
	if count == 0 || text[at] == '0' && count > 1 {
		return unusual
	}
	scale := 0
	if end = at + count; text[end] == '.' {
		var fraction int64
		if fraction, scale = digits(text, end+1); scale == 0 || count+scale > maxDigits {
			return unusual
		}
		n, end = n*powersOfTen[scale]+fraction, end+1+scale
	}
	switch {
	case n > f.limit, isDigit(text[end]), text[end]|0x20 == 'e':
		return unusual
	case f.kind == integers && scale == 0:
		v.Ints = append(v.Ints, f.offset+f.factor*sign*n)
	case f.kind == doubles:
		v.Floats = append(v.Floats, float64(sign)*float64(n)/float64(powersOfTen[scale]))
	case f.kind == reals && scale <= maxRealScale:
		v.Floats = append(v.Floats, float64(float32(sign)*float32(n)/float32(powersOfTen[scale])))
	case f.kind != numerics || !appendNumeric(v, decimal.New(sign*n, scale)):
		return unusual
	}
	return end
}

func appendNumeric(v *train.Vector, d decimal.Decimal) (fits bool) {
	var err error
	if precision, scale, isConstrained := v.Type.Digits(); isConstrained {
		d, err = d.Fit(precision, scale)
	}
	if err == nil {
		v.Decimals = append(v.Decimals, d)
	}
	return err == nil
}

// digits reads up to 16 digits.
func digits(text []byte, at int) (n int64, count int) {
	if n, count = leadingDigits(word(text, at)); count < 8 {
		return n, count
	}
	rest, more := leadingDigits(word(text, at+8))
	return n*powersOfTen[more] + rest, count + more
}

// leadingDigits counts the digits that a word begins with, and gives the number that they spell.
func leadingDigits(w uint64) (n int64, count int) {
	w ^= '0' * ones
	count = bits.TrailingZeros64((w|(w+6*ones))&(0xf0*ones)) >> 3
	w <<= uint(64 - 8*count)
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return int64(uint32(w*10000 + w>>32)), count
}

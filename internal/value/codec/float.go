package codec

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

type floatFormat struct {
	bitSize      int
	mantissaBits int
	sureDigits   int
	// Numbers from plainFrom up to plainBelow are shown without an exponent.
	plainFrom, plainBelow float64
}

func floatFormatOf(kind types.Kind) floatFormat {
	if kind == types.Float4 {
		return floatFormat{bitSize: 32, mantissaBits: 24, sureDigits: 6, plainFrom: float64(float32(1e-4)), plainBelow: 1e6}
	}
	return floatFormat{bitSize: 64, mantissaBits: 53, sureDigits: 15, plainFrom: 1e-4, plainBelow: 1e15}
}

// append writes the fewest digits that can only mean f.
func (format floatFormat) append(dst []byte, f float64) []byte {
	size := math.Abs(f)
	// No two decimals of 15 digits mean the same double, so one that gives f back is its shortest.
	if format.bitSize == 64 && size >= format.plainFrom && size < 1e9 {
		if millionths := int64(size*1e6 + 0.5); float64(millionths)/1e6 == size {
			if f < 0 {
				dst = append(dst, '-')
			}
			return decimal.AppendFraction(decimal.AppendInt(dst, millionths/1e6), uint64(millionths%1e6))
		}
	}
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f == 0 || size >= format.plainFrom && size < format.plainBelow:
		return strconv.AppendFloat(dst, f, 'f', -1, format.bitSize)
	}
	text := strconv.AppendFloat(dst, f, 'e', -1, format.bitSize)
	// Go accepts digits that lie halfway to the next float, as 1e+23 does. PostgreSQL adds more digits.
	for size >= float64(uint64(1)<<format.mantissaBits) {
		digits, halfway := format.isHalfway(text[len(dst):])
		if !halfway {
			break
		}
		text = strconv.AppendFloat(dst, f, 'e', digits, format.bitSize)
	}
	return text
}

// isHalfway counts the digits of a large number in exponent notation, and reports whether the
// number needs exactly one bit more than a float has.
func (format floatFormat) isHalfway(text []byte) (digits int, halfway bool) {
	mantissa, exponentText, _ := bytes.Cut(text, []byte("e+"))
	var n uint64
	for _, c := range mantissa {
		if c-'0' <= 9 {
			n = n*10 + uint64(c-'0')
			digits++
		}
	}
	exponent, _ := strconv.Atoi(string(exponentText))
	n >>= bits.TrailingZeros64(n)
	for tens := exponent - (digits - 1); tens > 0 && bits.Len64(n) <= format.mantissaBits+1; tens-- {
		n *= 5
	}
	return digits, exponent >= digits-1 && bits.Len64(n) == format.mantissaBits+1
}

// parseFloat accepts what C's strtod does, which is not quite what Go accepts.
func parseFloat(kind types.Kind, text []byte) (float64, error) {
	number := trimSpace(text)
	_, unsigned := cutSign(number)
	spelling, exponentMarks := string(number), "eE"
	if len(unsigned) > 2 && unsigned[0] == '0' && (unsigned[1] == 'x' || unsigned[1] == 'X') {
		exponentMarks = "pP"
		if !bytes.ContainsAny(unsigned, exponentMarks) {
			spelling += "p0"
		}
	}
	f, err := strconv.ParseFloat(spelling, 8*int(kind.Size()))
	switch {
	case len(unsigned) == 3 && bytes.EqualFold(unsigned, []byte("nan")):
		return math.Float64frombits(quietNaN), nil
	case errors.Is(err, strconv.ErrSyntax) || bytes.IndexByte(number, '_') >= 0:
		return 0, syntaxError(kind, text)
	case err != nil || f == 0 && !spellsZero(unsigned, exponentMarks):
		if kind == types.Float4 {
			number = text
		}
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, number, kind)
	}
	return f, nil
}

// quietNaN is the NaN that PostgreSQL reads and sends. Go's has another bit set.
const quietNaN = 0x7ff8 << 48

func spellsZero(unsigned []byte, exponentMarks string) bool {
	rest := bytes.TrimLeft(unsigned, "0.xX")
	return len(rest) == 0 || bytes.ContainsAny(rest[:1], exponentMarks)
}

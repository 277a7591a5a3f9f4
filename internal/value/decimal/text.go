package decimal

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
)

const spaces = " \t\n\v\f\r"

// Parse reads a number as PostgreSQL's numeric input does.
func Parse(text []byte) (Decimal, error) {
	if d, ok := parsePlain(text); ok {
		return d, nil
	}
	negative, body := cutSign(bytes.Trim(text, spaces))
	whole, rest := cutDigits(body)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	if len(whole)+len(fraction) == 0 {
		return parseSpecial(text)
	}
	exponent, ok := parseExponent(rest)
	if !ok {
		return Decimal{}, syntaxError(text)
	}
	if exponent <= -exponentLimit || exponent >= exponentLimit {
		return Decimal{}, errOverflow
	}
	var buffer [32]byte
	return fromDigits(append(append(buffer[:0], whole...), fraction...), len(fraction)-exponent, negative)
}

// parsePlain reads the usual spelling: a few digits, perhaps with a sign and a point.
func parsePlain(text []byte) (Decimal, bool) {
	negative, text := cutSign(text)
	if len(text) == 0 || len(text) > smallDigits {
		return Decimal{}, false
	}
	var size uint64
	scale := 0
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			size = size*10 + uint64(c-'0')
		case c == '.' && scale == 0 && i < len(text)-1:
			scale = len(text) - 1 - i
		default:
			return Decimal{}, false
		}
	}
	return New(signed(size, negative), scale), true
}

func parseSpecial(text []byte) (Decimal, error) {
	switch string(bytes.ToLower(bytes.Trim(text, spaces))) {
	case "nan":
		return NaN(), nil
	case "infinity", "+infinity", "inf", "+inf":
		return Inf(1), nil
	case "-infinity", "-inf":
		return Inf(-1), nil
	}
	return Decimal{}, syntaxError(text)
}

const exponentLimit = math.MaxInt32 / 2

// parseExponent reads what follows the digits, if anything. A huge exponent stops at the limit.
func parseExponent(text []byte) (exponent int, ok bool) {
	if len(text) == 0 {
		return 0, true
	}
	negative, unsigned := cutSign(bytes.TrimLeft(text[1:], spaces))
	digits, rest := cutDigits(unsigned)
	var size uint64
	for _, c := range digits {
		size = min(size*10+uint64(c-'0'), exponentLimit)
	}
	return int(signed(size, negative)), (text[0] == 'e' || text[0] == 'E') && len(digits) > 0 && len(rest) == 0
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

func syntaxError(text []byte) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, string(text))
}

// fromDigits is digits × 10^-scale. It checks the limits before it builds anything.
func fromDigits(digits []byte, scale int, negative bool) (Decimal, error) {
	digits = bytes.TrimLeft(digits, "0")
	if scale > maxScale || len(digits) > 0 && len(digits)-scale > maxWholeDigits {
		return Decimal{}, errOverflow
	}
	zeros := max(-scale, 0)
	if len(digits) == 0 || len(digits)+zeros <= smallDigits+1 {
		var size uint64
		for _, c := range digits {
			size = size*10 + uint64(c-'0')
		}
		if n, ok := shiftSmall(signed(size, negative), zeros); ok && size <= math.MaxInt64 {
			return New(n, scale+zeros), nil
		}
	}
	coefficient, _ := new(big.Int).SetString(string(digits), 10)
	if negative {
		coefficient.Neg(coefficient)
	}
	return wrap(shiftBig(coefficient, zeros), scale+zeros), nil
}

// appendDigits appends the coefficient without its sign.
func (d Decimal) appendDigits(dst []byte) []byte {
	if d.large != nil {
		return new(big.Int).Abs(d.large).Append(dst, 10)
	}
	return appendPadded(dst, magnitude(d.coefficient), 1)
}

// AppendText appends the number as PostgreSQL shows it.
func (d Decimal) AppendText(dst []byte) []byte {
	if d.Sign() < 0 {
		dst = append(dst, '-')
	}
	if d.IsNaN() {
		return append(dst, "NaN"...)
	}
	if d.IsInf() {
		return append(dst, "Infinity"...)
	}
	if size := magnitude(d.coefficient); d.large == nil && d.scale > 0 && d.scale <= smallDigits {
		dst = append(appendPadded(dst, size/powers[d.scale], 1), '.')
		return appendPadded(dst, size%powers[d.scale], int(d.scale))
	}
	start := len(dst)
	dst = d.appendDigits(dst)
	if d.scale == 0 {
		return dst
	}
	dst = padLeft(dst, start, d.Scale()+1)
	return slices.Insert(dst, len(dst)-d.Scale(), '.')
}

// padLeft puts zeros before dst[start:] until it has the given width.
func padLeft(dst []byte, start, width int) []byte {
	missing := width - (len(dst) - start)
	if missing <= 0 {
		return dst
	}
	dst = slices.Grow(dst, missing)[:start+width]
	copy(dst[start+missing:], dst[start:])
	for i := range missing {
		dst[start+i] = '0'
	}
	return dst
}

func (d Decimal) String() string { return string(d.AppendText(nil)) }

// FromFloat keeps 15 digits of a float of 64 bits and 6 of one of 32, as PostgreSQL's casts do.
func FromFloat(f float64, bitSize int) Decimal {
	switch {
	case math.IsNaN(f):
		return NaN()
	case math.IsInf(f, 0):
		return Inf(int(math.Copysign(1, f)))
	}
	precision := 15
	if bitSize == 32 {
		precision = 6
	}
	var buffer [32]byte
	d, _ := Parse(strconv.AppendFloat(buffer[:0], f, 'g', precision, 64)) // every float is within the limits
	return d
}

// Float64 is the nearest double precision value.
func (d Decimal) Float64() (float64, error) {
	// Both operands are exact, so the one rounding is the right one.
	if d.isSmall() && magnitude(d.coefficient) <= 1<<53 && d.Scale() < len(powers) {
		return float64(d.coefficient) / float64(powers[d.scale]), nil
	}
	return d.parseFloat(64, "double precision")
}

// Float32 is the nearest real, as a column holds it.
func (d Decimal) Float32() (float64, error) { return d.parseFloat(32, "real") }

func (d Decimal) parseFloat(bitSize int, typeName string) (float64, error) {
	var buffer [32]byte
	f, err := strconv.ParseFloat(string(d.AppendText(buffer[:0])), bitSize)
	if err != nil || f == 0 && d.Sign() != 0 {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, d, typeName)
	}
	return f, nil
}

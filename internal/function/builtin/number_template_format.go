package builtin

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

func numberTemplateFunctions() []function {
	return []function{
		def("to_char", text, toChar(integerSpeller(types.Int4)), types.Int4, text),
		def("to_char", text, toChar(integerSpeller(types.Int8)), types.Int8, text),
		def("to_char", text, toChar(floatSpeller(6, func(x float64) float64 { return float64(float32(x)) })), types.Float4, text),
		def("to_char", text, toChar(floatSpeller(15, identity[float64])), types.Float8, text),
		def("to_char", text, toChar(spellDecimal), types.Numeric, text),
		def("to_number", types.Numeric, perSite(toNumber), text, text),
	}
}

// A speller writes a number plainly into an empty buffer, shifted and rounded as a template asks.
type speller[T Fixed] func(dst []byte, value T, p *numberTemplate) ([]byte, error)

func toChar[T Fixed](spell speller[T]) perSite {
	return func(*Call) kernel {
		compile := memo(compileNumberTemplate)
		var plain []byte
		return binaryText(func(dst []byte, value T, source []byte) ([]byte, error) {
			p, err := compile(source)
			if err != nil {
				return nil, err
			}
			switch plain, err = spell(plain[:0], value, p); {
			case err != nil:
				return nil, err
			case p.scientific:
				return p.formatScientific(dst, plain), nil
			case p.roman:
				return p.formatRoman(dst, plain), nil
			}
			return p.format(dst, plain)
		})
	}
}

func integerSpeller(kind types.Kind) speller[int64] {
	width := widthOf(kind)
	return func(dst []byte, n int64, p *numberTemplate) ([]byte, error) {
		if p.scientific && kind == types.Int4 {
			return strconv.AppendFloat(dst, float64(n), 'e', p.fraction, 64), nil
		}
		for range p.shift {
			if _, err := width.fit(n * 10); err != nil || n*10/10 != n {
				return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", kind)
			}
			n *= 10
		}
		if p.scientific {
			return spellScientific(dst, decimal.FromInt(n), p.fraction)
		}
		return spellNumeric(dst, decimal.FromInt(n), p.fraction), nil
	}
}

func spellDecimal(dst []byte, d number, p *numberTemplate) (_ []byte, err error) {
	if p.scientific && d.IsFinite() {
		return spellScientific(dst, d, p.fraction)
	}
	if p.roman && !d.IsFinite() {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert %s to integer", cmp.Or(flagIf(d.IsNaN(), "NaN"), "infinity"))
	}
	for i := 0; i < p.shift && err == nil; i++ {
		d, err = d.Mul(decimal.FromInt(10))
	}
	return spellNumeric(dst, d, p.fraction), err
}

func spellScientific(dst []byte, d number, scale int) ([]byte, error) {
	whole, fraction, _ := strings.Cut(d.Abs().String(), ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	exponent := len(digits) - len(fraction) - 1
	if digits == "" {
		digits, exponent = "0", 0
	}
	// Digits past the one that rounds make no difference.
	significand, err := decimal.Parse([]byte(flagIf(d.Sign() < 0, "-") + digits[:1] + "." + digits[1:min(len(digits), scale+2)]))
	return fmt.Appendf(spellNumeric(dst, significand, scale), "e%+03d", exponent), err
}

func spellNumeric(dst []byte, d number, scale int) []byte {
	if !d.IsFinite() {
		dst = append(d.AppendText(dst), '.') // with places for the marks of an overflow
		return append(dst, strings.Repeat("0", scale)...)
	}
	if rounded, err := d.Round(scale); err == nil {
		d = rounded
	}
	return d.AppendText(dst)
}

// floatSpeller shows no more of the fraction than the type's significant digits reach.
func floatSpeller(significant int, narrow func(float64) float64) speller[float64] {
	return func(dst []byte, x float64, p *numberTemplate) ([]byte, error) {
		switch x = narrow(x * narrow(math.Pow10(p.shift))); {
		case isInf(x) || math.IsNaN(x):
			d := decimal.FromFloat(x, 64)
			return spellNumeric(dst, d, max(0, min(p.fraction, significant-len(d.Abs().String())))), nil
		case p.scientific:
			return strconv.AppendFloat(dst, x, 'e', p.fraction, 64), nil
		}
		dst = strconv.AppendFloat(dst, math.Abs(x), 'f', 0, 64)
		return strconv.AppendFloat(dst[:0], x, 'f', max(0, min(p.fraction, significant-len(dst))), 64), nil
	}
}

func (p *numberTemplate) formatScientific(dst, plain []byte) []byte {
	switch {
	case !bytes.ContainsRune(plain, 'e'):
		return append(dst, " "+strings.Repeat("#", p.whole)+"."+strings.Repeat("#", p.fraction+len("e+00"))...)
	case plain[0] != '-':
		dst = append(dst, ' ')
	}
	return append(dst, plain...)
}

var romanDigits = [...][]string{
	{"", "M", "MM", "MMM"},
	{"", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"},
	{"", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"},
	{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"},
}

func (p *numberTemplate) formatRoman(dst, plain []byte) []byte {
	const width = 15
	numeral := strings.Repeat("#", width)
	if n, err := strconv.Atoi(string(plain)); err == nil && 0 < n && n < 4000 {
		numeral = romanDigits[0][n/1000] + romanDigits[1][n/100%10] + romanDigits[2][n/10%10] + romanDigits[3][n%10]
	}
	for _, m := range p.items {
		if dst = append(dst, m.literal...); m.symbol == "RN" {
			dst = append(dst, flagIf(!p.compact, strings.Repeat(" ", width-len(numeral)))+m.inCase(numeral)...)
		}
	}
	return dst
}

func (m templateItem) inCase(upper string) string {
	if m.lower {
		return strings.ToLower(upper)
	}
	return upper
}

// placedNumber is a number aligned with the digit positions of a template, which are counted from the left.
type placedNumber struct {
	whole, fraction  []byte
	negative, finite bool
	overflows        bool
	start, end       int // the places that are shown
}

func (p *numberTemplate) align(plain []byte) (f placedNumber) {
	plain, f.negative = bytes.CutPrefix(plain, []byte("-"))
	f.whole, f.fraction, _ = bytes.Cut(plain, []byte("."))
	f.finite = isDigit(rune(plain[0]))
	if f.overflows = len(f.whole) > p.whole; f.overflows {
		f.end = p.whole + len(f.fraction)
		return f
	}
	if !f.finite {
		f.fraction = nil
	}
	f.start, f.end = p.whole-len(f.whole), p.whole+len(f.fraction)
	if p.compact {
		f.end = min(f.end, max(p.whole+len(bytes.TrimRight(f.fraction, "0")), p.afterZeros))
	}
	if string(f.whole) == "0" && p.fraction > 0 && (f.end > p.whole || !p.compact) {
		f.start++
	}
	f.start = min(f.start, p.firstZero)
	return f
}

func (p *numberTemplate) digit(f *placedNumber, place int) byte {
	switch i := place - p.whole; {
	case f.overflows:
		return '#'
	case i >= 0:
		return f.fraction[i]
	case len(f.whole)+i >= 0:
		return f.whole[len(f.whole)+i]
	}
	return '0'
}

func (p *numberTemplate) format(dst, plain []byte) ([]byte, error) {
	f := p.align(plain)
	blank := flagIf(!p.compact, " ")
	before, inPlace, after := p.signs(f.negative, blank)
	place, begun, afterDigit := 0, false, false
	for _, m := range p.items {
		isPoint, isDigit := m.symbol == "." || m.symbol == "D", m.symbol == "9" || m.symbol == "0"
		if !begun && (isPoint || isDigit && place >= f.start) {
			dst, begun = append(dst, before...), true
		}
		switch {
		case isDigit && begun && place < f.end:
			dst = append(dst, p.digit(&f, place))
		case !f.overflows && isPoint && len(f.fraction) == 0, isDigit && !p.compact && place >= f.end:
			return dst, nil // PostgreSQL's result ends where the number's text does
		case m.symbol == "TH" && !f.negative && (!f.overflows || p.whole == 0) && !p.point:
			if err := f.checkOrdinal(); err != nil {
				return nil, err
			}
			dst = append(dst, m.inCase(ordinalSuffix(f.whole))...)
		case isPoint:
			dst = append(dst, '.')
		case (m.symbol == "," || m.symbol == "G") && begun && afterDigit:
			dst = append(dst, ',')
		case isDigit && !begun, m.symbol == ",", m.symbol == "G":
			dst = append(dst, blank...)
		case m.symbol == "L":
			dst = append(dst, ' ') // the currency symbol of the locale
		case m.symbol == "":
			dst = append(dst, m.literal...)
		case m.symbol == p.sign:
			dst = append(dst, inPlace...)
		}
		if isDigit || isPoint {
			place, afterDigit = place+int(truth(isDigit)), isDigit && place < f.end
			if place == p.whole+len(f.fraction) && (isPoint || !p.point || len(f.fraction) > 0) {
				dst = append(dst, after...)
			}
		}
	}
	return dst, nil
}

// signs gives what goes just before the first digit, where the sign's symbol is, and after the last digit.
func (p *numberTemplate) signs(negative bool, blank string) (before, inPlace, after string) {
	either := func(minus, plus string) string { return flagIf(negative, minus) + flagIf(!negative, plus) }
	switch p.sign {
	case "S":
		return flagIf(!p.signTrails(), either("-", "+")), "", flagIf(p.signTrails(), either("-", "+"))
	case "SG":
		return "", either("-", "+"), ""
	case "MI":
		return "", either("-", blank), ""
	case "PL":
		return either("-", blank), either(blank, "+"), ""
	case "PR":
		return either("<", blank), "", either(">", blank)
	}
	return either("-", blank), "", ""
}

// checkOrdinal refuses TH for what has no digits.
func (f *placedNumber) checkOrdinal() error {
	if f.finite && !f.overflows {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `"%s" is not a number`, cmp.Or(flagIf(f.overflows, "."), string(f.whole)))
}

// ordinalSuffix takes the digits of a whole number.
func ordinalSuffix(digits []byte) string {
	if last := len(digits) - 1; '1' <= digits[last] && digits[last] <= '3' && (last == 0 || digits[last-1] != '1') {
		return [...]string{"ST", "ND", "RD"}[digits[last]-'1']
	}
	return "TH"
}

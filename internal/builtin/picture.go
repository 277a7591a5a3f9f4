package builtin

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/decimal"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
)

func pictureFunctions() []function {
	integers := toChar(func(dst []byte, n int64, scale int) []byte { return spellNumeric(dst, decimal.FromInt(n), scale) })
	return []function{
		def("to_char", text, integers, types.Int4, text),
		def("to_char", text, integers, types.Int8, text),
		def("to_char", text, toChar(spellFloat(6)), types.Float4, text),
		def("to_char", text, toChar(spellFloat(15)), types.Float8, text),
		def("to_char", text, toChar(spellNumeric), types.Numeric, text),
	}
}

// toChar takes a function that writes a number plainly into an empty buffer, with so many digits after the point.
func toChar[T Fixed](spell func(dst []byte, value T, scale int) []byte) perSite {
	return func(*Call) kernel {
		compile := memo(compilePicture)
		var plain []byte
		return binaryText(func(dst []byte, value T, source []byte) ([]byte, error) {
			p, err := compile(source)
			if err != nil {
				return nil, err
			}
			plain = spell(plain[:0], value, p.fraction)
			return p.draw(dst, plain), nil
		})
	}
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

// spellFloat shows no more of the fraction than the type's significant digits reach.
func spellFloat(significant int) func(dst []byte, x float64, scale int) []byte {
	return func(dst []byte, x float64, scale int) []byte {
		if isInf(x) || math.IsNaN(x) {
			d := decimal.FromFloat(x, 64)
			return spellNumeric(dst, d, max(0, min(scale, significant-len(d.Abs().String()))))
		}
		dst = strconv.AppendFloat(dst, math.Abs(x), 'f', 0, 64)
		return strconv.AppendFloat(dst[:0], x, 'f', max(0, min(scale, significant-len(dst))), 64)
	}
}

// picture is a template for a number.
type picture struct {
	marks           []mark
	whole, fraction int // how many digits it has before the point and after
	// The digits from firstZero up to afterZeros are shown even if they are insignificant zeros.
	firstZero, afterZeros int
	point, compact        bool
	sign                  string // the symbol that decides how the sign is shown, if any
	signTrails            bool
}

// mark is a symbol, or else literal text.
type mark struct{ symbol, literal string }

var (
	pictureSymbols = []string{"9", "0", ".", ",", "D", "G", "FM", "MI", "PL", "PR", "SG", "S", "L", "EEEE", "RN", "TH", "V"}

	errPicturePoints = sqlerr.New(sqlerr.SyntaxError, "multiple decimal points")
	errPictureSigns  = sqlerr.Unsupported("more than one sign in a template of to_char")
)

func compilePicture(source string) (*picture, error) {
	p := &picture{firstZero: math.MaxInt}
	for source != "" {
		var m mark
		m, source = cutMark(source)
		switch m.symbol {
		case "9", "0":
			p.addDigit(m.symbol == "0")
		case ".", "D":
			if p.point {
				return nil, errPicturePoints
			}
			p.point = true
		case "FM":
			p.compact = true
		case "S", "MI", "PL", "PR", "SG":
			if p.sign != "" {
				return nil, errPictureSigns
			}
			p.sign, p.signTrails = m.symbol, m.symbol == "S" && (p.point || p.whole > 0)
		case "EEEE", "RN", "TH", "V":
			return nil, sqlerr.Unsupported("%s in a template of to_char", m.symbol)
		}
		p.marks = append(p.marks, m)
	}
	return p, nil
}

func cutMark(source string) (m mark, rest string) {
	i := slices.IndexFunc(pictureSymbols, func(symbol string) bool {
		return strings.HasPrefix(source, symbol) || strings.HasPrefix(source, strings.ToLower(symbol))
	})
	switch {
	case i >= 0:
		return mark{symbol: pictureSymbols[i]}, source[len(pictureSymbols[i]):]
	case strings.HasPrefix(source, `\"`):
		return mark{literal: `"`}, source[2:]
	case source[0] == '"':
		m.literal, rest, _ = strings.Cut(source[1:], `"`)
		return m, rest
	}
	return mark{literal: source[:1]}, source[1:]
}

func (p *picture) addDigit(zero bool) {
	if zero && !p.point {
		p.firstZero = min(p.firstZero, p.whole)
	}
	if p.point {
		p.fraction++
	} else {
		p.whole++
	}
	if zero {
		p.afterZeros = p.whole + p.fraction
	}
}

// figure is a number laid over the places of a picture, which are counted from the left.
type figure struct {
	whole, fraction  []byte
	negative, finite bool
	overflows        bool
	start, end       int // the places that are shown
}

func (p *picture) lay(plain []byte) (f figure) {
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

func (p *picture) digit(f *figure, place int) byte {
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

func (p *picture) draw(dst, plain []byte) []byte {
	f := p.lay(plain)
	blank := flagIf(!p.compact, " ")
	before, inPlace, after := p.signs(f.negative, blank)
	place, begun := 0, false
	for _, m := range p.marks {
		isPoint, isDigit := m.symbol == "." || m.symbol == "D", m.symbol == "9" || m.symbol == "0"
		if !begun && (isPoint || isDigit && place >= f.start) {
			dst, begun = append(dst, before...), true
		}
		switch {
		case isDigit && begun && place < f.end:
			dst = append(dst, p.digit(&f, place))
		case isPoint && (f.finite || f.overflows):
			dst = append(dst, '.')
		case (m.symbol == "," || m.symbol == "G") && begun:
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
		if isDigit {
			if place++; place == p.whole+p.fraction {
				dst = append(dst, after...)
			}
		}
	}
	return dst
}

// signs gives what goes just before the first digit, where the sign's symbol is, and after the last digit.
func (p *picture) signs(negative bool, blank string) (before, inPlace, after string) {
	either := func(minus, plus string) string { return flagIf(negative, minus) + flagIf(!negative, plus) }
	switch p.sign {
	case "S":
		return flagIf(!p.signTrails, either("-", "+")), "", flagIf(p.signTrails, either("-", "+"))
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

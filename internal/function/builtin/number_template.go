package builtin

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

// numberTemplate is a compiled template of to_char or to_number.
type numberTemplate struct {
	items           []templateItem
	whole, fraction int // how many digits it has before the point and after
	shift           int // how many of the whole ones follow V
	// The digits from firstZero up to afterZeros are shown even if they are insignificant zeros.
	firstZero, afterZeros int
	point, compact        bool
	shifts                bool
	roman, scientific     bool
	sign                  string // the symbol that decides how the sign is shown, if any
	beforeSign            int    // how many digits come before that
}

// templateItem is a pattern of a template, or else one literal character.
type templateItem struct {
	symbol, literal string
	lower           bool // the symbol is written in lower case
}

var (
	templateSymbols = strings.Fields("9 0 . , B C D G FM MI PL PR SG SP S L EEEE RN TH V")

	errTemplateSigns = sqlerr.Unsupported("more than one sign in a template of a number")
	errTemplateRoman = sqlerr.Unsupported("RN beside other patterns in a template of a number")
)

func compileNumberTemplate(source string) (*numberTemplate, error) {
	p := &numberTemplate{firstZero: math.MaxInt, items: readTemplateItems(source)}
	others := false
	for _, m := range p.items {
		if problem := p.conflict(m.symbol); problem != "" {
			return nil, sqlerr.New(sqlerr.SyntaxError, "%s", problem)
		}
		switch m.symbol {
		case "9", "0":
			p.addDigit(m.symbol == "0")
		case ".", "D":
			p.point = true
		case "S", "MI", "PL", "PR", "SG":
			if p.sign != "" {
				return nil, errTemplateSigns
			}
			p.sign, p.beforeSign = m.symbol, p.whole-p.shift+int(truth(p.point))
		}
		p.compact, p.shifts = p.compact || m.symbol == "FM", p.shifts || m.symbol == "V"
		p.roman, p.scientific = p.roman || m.symbol == "RN", p.scientific || m.symbol == "EEEE"
		others = others || m.symbol != "" && m.symbol != "FM" && m.symbol != "RN"
	}
	if p.roman && others {
		return nil, errTemplateRoman
	}
	return p, nil
}

// conflict says why a symbol cannot follow those before it, or gives "".
func (p *numberTemplate) conflict(symbol string) string {
	switch isPoint := symbol == "." || symbol == "D"; {
	case symbol == "EEEE" && p.scientific:
		return `cannot use "EEEE" twice`
	case symbol != "" && p.scientific:
		return `"EEEE" must be the last pattern used`
	case symbol == "EEEE" && (p.compact || p.sign != "" || p.roman || p.shifts):
		return `"EEEE" is incompatible with other formats`
	case isPoint && p.point:
		return "multiple decimal points"
	case isPoint && p.shifts, symbol == "V" && p.point:
		return `cannot use "V" and decimal point together`
	case (symbol == "9" || symbol == "0") && p.sign == "PR":
		return `"` + symbol + `" must be ahead of "PR"`
	}
	return ""
}

func readTemplateItems(source string) (marks []templateItem) {
	for quoted := false; source != ""; {
		i := slices.IndexFunc(templateSymbols, func(symbol string) bool {
			return strings.HasPrefix(source, symbol) || strings.HasPrefix(source, strings.ToLower(symbol))
		})
		switch {
		case source[0] == '"':
			quoted, source = !quoted, source[1:]
			continue
		case i >= 0 && !quoted:
			marks, source = append(marks, templateItem{symbol: templateSymbols[i], lower: source[0] >= 'a'}), source[len(templateSymbols[i]):]
			continue
		case len(source) > 1 && source[0] == '\\' && (quoted || source[1] == '"'):
			source = source[1:]
		}
		_, size := utf8.DecodeRuneInString(source)
		marks, source = append(marks, templateItem{literal: source[:size]}), source[size:]
	}
	return marks
}

func (p *numberTemplate) addDigit(zero bool) {
	switch {
	case p.point:
		p.fraction++
	case zero:
		p.firstZero, p.whole = min(p.firstZero, p.whole-p.shift), p.whole+1
	default:
		p.whole, p.shift = p.whole+1, p.shift+int(truth(p.shifts))
	}
	if zero {
		p.afterZeros = p.whole + p.fraction
	}
}

// signTrails reports whether S puts the sign after the digits.
func (p *numberTemplate) signTrails() bool { return p.beforeSign >= p.whole }

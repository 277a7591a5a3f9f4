package builtin

import (
	"bytes"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
)

var errTemplateInput = sqlerr.Unsupported("RN or EEEE in a template of to_number")

// numberReader is to_number. Each item of the template consumes about one character, if that matches it.
type numberReader struct {
	*numberTemplate
	rest     []byte
	plain    []byte // a sign or a space, and then the digits and the point
	digits   int
	decimals int // how many of them follow the point
	pointed  bool
}

func toNumber(*Call) kernel {
	compile := memo(compileNumberTemplate)
	var r numberReader
	return binary(func(s, source []byte) (number, error) {
		p, err := compile(source)
		switch {
		case err != nil:
			return number{}, err
		case len(source) == 0:
			return number{}, errNull
		case p.roman || p.scientific:
			return number{}, errTemplateInput
		}
		r = numberReader{numberTemplate: p, rest: s, plain: append(r.plain[:0], ' ')}
		for _, m := range p.items {
			r.read(m.symbol)
		}
		return r.value()
	})
}

func (r *numberReader) value() (number, error) {
	d, err := decimal.Parse(bytes.TrimSuffix(r.plain, []byte(".")))
	if err == nil {
		d, err = d.Fit(r.whole+r.decimals, r.decimals)
	}
	if err != nil || !r.shifts {
		return d, err
	}
	var steps checkedMath
	d = steps.do(number.Mul, d, steps.do(number.Pow, decimal.FromInt(10), decimal.FromInt(int64(-r.shift))))
	return d, steps.err
}

func (r *numberReader) at(set string) bool {
	return len(r.rest) > 0 && strings.IndexByte(set, r.rest[0]) >= 0
}

func (r *numberReader) skip() { r.rest = r.rest[advance(r.rest, 1):] }

// skipText passes over a character that cannot be part of a number.
func (r *numberReader) skipText() {
	if !r.at("0123456789.,+-") {
		r.skip()
	}
}

func (r *numberReader) readSign(signs string) bool {
	found := r.at(signs)
	if found {
		if r.plain[0] = '-'; r.rest[0] == '+' {
			r.plain[0] = '+'
		}
		r.skip()
	}
	return found
}

var signsOfSymbol = map[string]string{"MI": "-", "PL": "+", "SG": "+-"}

func (r *numberReader) read(symbol string) {
	switch symbol {
	case "":
		r.skip()
	case "9", "0", ".", "D":
		r.readPlace(symbol == "9" || symbol == "0")
	case ",", "G":
		if !r.compact && r.at(",") {
			r.skip()
		}
	case "L":
		r.skipText()
	case "TH":
		if !r.point {
			r.skipText()
			r.skipText()
		}
	case "MI", "PL", "SG":
		if !r.readSign(signsOfSymbol[symbol]) {
			r.skipText()
		}
	}
}

// readPlace reads a digit or the point, with any sign that is next to it.
func (r *numberReader) readPlace(forDigit bool) {
	if r.at(" ") {
		r.skip()
	}
	if r.plain[0] == ' ' && forDigit && r.digits == 0 {
		r.readSign("+-" + flagIf(r.sign == "PR", "<"))
	}
	taken := true
	switch isDigit := r.at("0123456789"); {
	case isDigit && (!r.pointed || r.decimals < r.fraction):
		r.plain, r.digits, r.decimals = append(r.plain, r.rest[0]), r.digits+1, r.decimals+int(truth(r.pointed))
	case r.point && !r.pointed && r.at("."):
		r.plain, r.pointed = append(r.plain, '.'), true
	default:
		taken = false
	}
	unsigned := r.plain[0] == ' ' && r.digits > 0
	if unsigned && !taken && signsOfSymbol[r.sign] != "" && r.readSign("+-") {
		return
	}
	if r.rest = r.rest[min(len(r.rest), 1):]; unsigned && taken && r.sign == "S" {
		r.readSign("+-")
	}
}

package builtin

import (
	"regexp/syntax"
	"strings"
	"unicode"

	"aurora-sql/internal/sqlerr"
)

// The classes of the locale C.UTF-8, as they are written inside Go's brackets.
const (
	alphabetic = `\pL\p{Nl}`
	whiteSpace = `\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000}`
)

var (
	namedClasses = map[string]string{
		"alnum": alphabetic + `\p{Nd}`, "alpha": alphabetic, "ascii": `\x00-\x7f`, "blank": ` \t`, "cntrl": `\p{Cc}`,
		"digit": `0-9`, "graph": `\pL\pM\pN\pP\pS`, "lower": `\p{Ll}`, "print": `\pL\pM\pN\pP\pS\p{Zs}`,
		"punct": `\pP\pS`, "space": whiteSpace, "upper": `\p{Lu}`, "word": alphabetic + `\p{Nd}_`, "xdigit": `0-9A-Fa-f`,
	}
	classEscapes = map[rune]string{'d': "digit", 's': "space", 'w': "word"}
)

func (r *rewriter) readBrackets() {
	r.out.WriteString("[")
	if r.accept("^") {
		r.out.WriteString("^" + flagIf(r.lineBound, `\n`))
	}
	for first := true; r.err == nil && (first || !r.accept("]")); first = false {
		if r.rest == "" {
			r.fail(invalidRegexp(badBrackets))
		} else if !r.readClass() {
			r.readRange()
		}
	}
	r.out.WriteString("]")
}

// readClass reads a class inside brackets, if one comes next.
func (r *rewriter) readClass() bool {
	switch {
	case r.accept("[:"):
		name, rest, closed := strings.Cut(r.rest, ":]")
		if r.rest = rest; !closed {
			r.fail(invalidRegexp(badBrackets))
		} else if namedClasses[name] == "" {
			r.fail(invalidRegexp("invalid character class"))
		}
		r.out.WriteString(namedClasses[name])
	case r.accept("[."), r.accept("[="):
		r.fail(sqlerr.Unsupported("a collating element in a regular expression"))
	case len(r.rest) > 1 && r.rest[0] == '\\' && classEscapes[unicode.ToLower(rune(r.rest[1]))] != "":
		r.next()
		c := r.next()
		class := namedClasses[classEscapes[unicode.ToLower(c)]]
		if unicode.IsUpper(c) {
			class = complementOf(class)
		}
		r.out.WriteString(class)
	default:
		return false
	}
	return true
}

func complementOf(class string) string {
	parsed, _ := syntax.Parse("[^"+class+"]", syntax.Perl)
	var ranges strings.Builder
	for i := 0; i < len(parsed.Rune); i += 2 {
		ranges.WriteString(quoteRune(parsed.Rune[i]) + "-" + quoteRune(parsed.Rune[i+1]))
	}
	return ranges.String()
}

func (r *rewriter) readRange() {
	r.out.WriteString(quoteRune(r.readMember()))
	if len(r.rest) > 1 && r.rest[1] != ']' && r.accept("-") {
		r.out.WriteString("-" + quoteRune(r.readMember()))
	}
}

func (r *rewriter) readMember() rune {
	if r.accept(`\`) {
		return r.readCharacterEscape()
	}
	return r.next()
}

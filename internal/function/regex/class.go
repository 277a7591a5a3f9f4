package regex

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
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

// class gives the members of a named class, as they are written inside Go's brackets.
func (r *parser) class(name string) string {
	if r.asciiOnly && name != "cntrl" { // which PostgreSQL makes the same in every locale
		return "[:" + name + ":]"
	}
	return namedClasses[name]
}

// span gives a range likewise. Go's folding of case knows all of Unicode, so that of ASCII alone is written out.
func (r *parser) span(low, high rune) string {
	ranges := quoteRange(low, high)
	for _, first := range [...]rune{'A', 'a'} {
		if from, to := max(low, first), min(high, first+'z'-'a'); r.asciiOnly && r.ignoreCase && from <= to {
			ranges += quoteRange(from^caseBit, to^caseBit)
		}
	}
	return ranges
}

// caseBit tells the two cases of a letter of ASCII apart.
const caseBit = 'a' - 'A'

// readBrackets rewrites a bracket expression for package regexp/syntax.
func (r *parser) readBrackets() string {
	var out strings.Builder
	if r.accept("^") {
		out.WriteString("^" + textIf(r.lineBound, `\n`))
	}
	for first := true; r.err == nil && (first || !r.accept("]")); first = false {
		if r.rest == "" {
			r.fail(invalid(badBrackets))
		} else if class, ok := r.readClass(); ok {
			out.WriteString(class)
		} else {
			out.WriteString(r.readRange())
		}
		if r.err == nil && r.startsRange() {
			r.fail(invalid(badRange))
		}
	}
	return "[" + out.String() + "]"
}

// readClass reads a class inside brackets, if one comes next.
func (r *parser) readClass() (class string, ok bool) {
	switch {
	case r.accept("[:"):
		name := r.readUntil(":]")
		if r.ignoreCase && (name == "lower" || name == "upper") {
			name = "alpha"
		}
		if namedClasses[name] == "" {
			r.fail(invalid("invalid character class"))
		}
		return r.class(name), true
	case r.accept("[="):
		c := r.readCollatingElement("=]")
		return r.span(c, c), true
	case len(r.rest) > 1 && r.rest[0] == '\\' && classEscapes[unicode.ToLower(rune(r.rest[1]))] != "":
		r.next()
		c := r.next()
		if class = r.class(classEscapes[unicode.ToLower(c)]); unicode.IsUpper(c) {
			class = complementOf(class)
		}
		return class, true
	}
	return "", false
}

func (r *parser) readUntil(end string) string {
	text, rest, closed := strings.Cut(r.rest, end)
	if r.rest = rest; !closed {
		r.fail(invalid(badBrackets))
	}
	return text
}

func (r *parser) readCollatingElement(end string) rune {
	name := r.readUntil(end)
	c, size := utf8.DecodeRuneInString(name)
	if name == "" {
		r.fail(invalid("invalid collating element"))
	} else if size < len(name) {
		r.fail(sqlerr.Unsupported("a named collating element in a regular expression"))
	}
	return c
}

func complementOf(class string) string {
	parsed, _ := syntax.Parse("[^"+class+"]", syntax.Perl)
	var ranges strings.Builder
	for i := 0; i < len(parsed.Rune); i += 2 {
		ranges.WriteString(quoteRange(parsed.Rune[i], parsed.Rune[i+1]))
	}
	return ranges.String()
}

func (r *parser) startsRange() bool { return len(r.rest) > 1 && r.rest[0] == '-' && r.rest[1] != ']' }

func (r *parser) readRange() string {
	low := r.readMember()
	if !r.startsRange() {
		return r.span(low, low)
	}
	r.next()
	if _, isClass := r.readClass(); !isClass {
		if high := r.readMember(); low <= high {
			return r.span(low, high)
		}
	}
	r.fail(invalid(badRange))
	return ""
}

func (r *parser) readMember() rune {
	switch {
	case r.accept(`\`):
		return r.readCharacterEscape()
	case r.accept("[."):
		return r.readCollatingElement(".]")
	}
	return r.next()
}

func quoteRange(low, high rune) string { return fmt.Sprintf(`\x{%x}-\x{%x}`, low, high) }

// charSet has the first and last character of each of its ranges, in order.
type charSet []rune

// setOf reads one character or class in the syntax of package regexp/syntax.
func setOf(source string) charSet {
	parsed, err := syntax.Parse(source, syntax.Perl)
	switch {
	case err != nil:
		return nil
	case parsed.Op == syntax.OpAnyChar:
		return charSet{0, unicode.MaxRune}
	case parsed.Op == syntax.OpAnyCharNotNL:
		return charSet{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case parsed.Op != syntax.OpLiteral:
		return parsed.Rune
	}
	c := parsed.Rune[0]
	set := charSet{c, c}
	for other := unicode.SimpleFold(c); other != c && parsed.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
		set = append(set, other, other)
	}
	slices.Sort(set)
	return set
}

func (s charSet) has(c rune) bool {
	at, found := slices.BinarySearch(s, c)
	return found || at%2 == 1
}

var wordCharacters = sync.OnceValue(func() charSet { return setOf("[" + namedClasses["word"] + "]") })

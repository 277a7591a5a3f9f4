package regex

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The sources of constraints.
const (
	textStart, textEnd = `\A`, `\z`
	lineStart, lineEnd = `(?m:^)`, `(?m:$)`
	wordStart, wordEnd = `\m`, `\M`
	wordEdge, noEdge   = `\y`, `\Y`
)

var (
	characterEscapes = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	codeEscape       = regexp.MustCompile(`^(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]+|[0-3][0-7]{2}|[0-7]{2}|0)`)
)

// readConstraint gives nil if something else comes next.
func (r *parser) readConstraint() *node {
	switch {
	case r.lineAnchors && r.accept("^"):
		return &node{op: constraint, source: lineStart, traits: constrains}
	case r.lineAnchors && r.accept("$"):
		return &node{op: constraint, source: lineEnd, traits: constrains}
	case r.accept("^"), r.accept(`\A`):
		return &node{op: constraint, source: textStart, traits: constrains}
	case r.accept("$"), r.accept(`\Z`):
		return &node{op: constraint, source: textEnd, traits: constrains}
	case r.accept("[[:<:]]"):
		return &node{op: constraint, source: wordStart, asciiWords: r.asciiOnly, traits: constrains}
	case r.accept("[[:>:]]"):
		return &node{op: constraint, source: wordEnd, asciiWords: r.asciiOnly, traits: constrains}
	}
	for _, source := range [...]string{wordStart, wordEnd, wordEdge, noEdge} {
		if r.accept(source) {
			return &node{op: constraint, source: source, asciiWords: r.asciiOnly, traits: constrains}
		}
	}
	for _, opening := range [...]string{"(?=", "(?!", "(?<=", "(?<!"} {
		if r.accept(opening) {
			return r.readLookaround(opening)
		}
	}
	return nil
}

func (r *parser) readLookaround(opening string) *node {
	outer := r.inLookaround
	r.inLookaround = true
	n := &node{op: ahead, subs: []*node{r.readInside()}, negated: strings.HasSuffix(opening, "!"), traits: looksAround}
	if r.inLookaround = outer; strings.Contains(opening, "<") {
		n.op = behind
	}
	return n
}

func (r *parser) readEscape() *node {
	c := r.peek()
	if class := classEscapes[unicode.ToLower(c)]; class != "" {
		r.next()
		return r.character("[" + textIf(unicode.IsUpper(c), "^") + r.class(class) + "]")
	}
	digits := r.digits()
	group, _ := strconv.Atoi(digits)
	if digits == "" || c == '0' || len(digits) > 1 && group > len(r.groups) {
		return r.single(r.readCharacterEscape())
	}
	if r.rest = r.rest[len(digits):]; r.inLookaround || group > len(r.groups) || r.groups[group-1] == nil {
		r.fail(invalid("invalid backreference number"))
		return newSequence(nil)
	}
	r.referred = true
	return &node{op: reference, subs: []*node{r.groups[group-1]}, group: group, traits: refers}
}

func (r *parser) readCharacterEscape() rune {
	if code := codeEscape.FindString(r.rest); code != "" {
		r.rest = r.rest[len(code):]
		digits, base := code[1:], 16
		if isDigit(rune(code[0])) {
			digits, base = code, 8
		}
		n, err := strconv.ParseInt(digits, base, 32)
		if err != nil || n > unicode.MaxRune {
			r.fail(invalid(badEscape))
		}
		return rune(n)
	}
	if r.rest == "" {
		r.fail(invalid(badEscape))
	}
	c := r.next()
	if escaped, ok := characterEscapes[c]; ok {
		return escaped
	}
	if c == 'c' && r.rest != "" {
		return r.next() & 0x1f
	}
	if c < utf8.RuneSelf && (isDigit(c) || unicode.IsLetter(c)) {
		r.fail(invalid(badEscape))
	}
	return c
}

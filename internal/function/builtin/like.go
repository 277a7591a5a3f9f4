package builtin

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// The parser turns LIKE into ~~ and SIMILAR TO into ~, with the pattern passed through like_escape
// or similar_to_escape.
func likeFunctions() []function {
	similar := kernel(func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			return similarToRegexp(dst, c.args[0].TextAt(row), c.textOr(1, row, backslash))
		})
	})
	return []function{
		def("~~", types.Bool, like(false, true), text, text),
		def("!~~", types.Bool, like(false, false), text, text),
		def("~~*", types.Bool, like(true, true), text, text).lettered(),
		def("!~~*", types.Bool, like(true, false), text, text).lettered(),
		def("like_escape", text, binaryText(likeEscape), text, text),
		def("similar_to_escape", text, similar, text),
		def("similar_to_escape", text, similar, text, text),
	}
}

var (
	backslash = []byte(`\`)

	errLongEscape     = sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	errDanglingEscape = sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
	errManySeparators = sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
)

func like(ignoreCase, wanted bool) perSite {
	return func(c *Call) kernel {
		lower := c.onLetters(unicode.ToLower)
		compile := memo(func(source string) (*likePattern, error) {
			if ignoreCase {
				source = strings.Map(lower, source)
			}
			return compileLike(source), nil
		})
		var lowered []byte
		return binary(func(s, source []byte) (int64, error) {
			if ignoreCase {
				lowered = appendMapped(lowered[:0], s, lower)
				s = lowered
			}
			pattern, _ := compile(source)
			matched := pattern.matches(c, s)
			if matched && pattern.dangling {
				return 0, errDanglingEscape
			}
			return truth(matched == wanted), c.stopped
		})
	}
}

// anyCharacter stands for _ in a segment. No string has it.
const anyCharacter = 0

// segment is a part of a pattern that has no %.
type segment struct {
	text  []byte
	plain bool // it has no _ either
}

type likePattern struct {
	segments []segment
	// dangling says that the pattern ends in an escape, which is an error only for a string that
	// gets that far. The segments then match just those strings.
	dangling bool
}

func compileLike(source string) *likePattern {
	p := &likePattern{}
	var current []byte
	finish := func() {
		p.segments = append(p.segments, segment{current, bytes.IndexByte(current, anyCharacter) < 0})
		current = nil
	}
	for i := 0; i < len(source); i++ {
		switch b := source[i]; {
		case b == '%':
			finish()
		case b == '_':
			current = append(current, anyCharacter)
		case b != '\\':
			current = append(current, b)
		case i+1 < len(source):
			i++
			current = append(current, source[i])
		default:
			p.dangling, current = true, append(current, anyCharacter)
			finish()
		}
	}
	finish()
	return p
}

// matches never backtracks: the earliest place for each segment leaves the most for those after it.
func (p *likePattern) matches(c *Call, s []byte) bool {
	s, ok := p.segments[0].cutPrefix(s)
	if !ok || len(p.segments) == 1 {
		return ok && len(s) == 0
	}
	last := p.segments[len(p.segments)-1]
	for _, middle := range p.segments[1 : len(p.segments)-1] {
		if s, ok = middle.cutThrough(c, s); !ok {
			return false
		}
	}
	if last.plain {
		return bytes.HasSuffix(s, last.text)
	}
	_, ok = last.cutPrefix(s[advance(s, length(s)-length(last.text)):])
	return ok
}

func (g segment) cutPrefix(s []byte) (rest []byte, ok bool) {
	if g.plain {
		return bytes.CutPrefix(s, g.text)
	}
	for _, b := range g.text {
		if len(s) == 0 || b != anyCharacter && b != s[0] {
			return nil, false
		}
		size := 1
		if b == anyCharacter {
			_, size = utf8.DecodeRune(s)
		}
		s = s[size:]
	}
	return s, true
}

// cutThrough gives what follows the first occurrence of the segment.
func (g segment) cutThrough(c *Call, s []byte) (rest []byte, ok bool) {
	if g.plain {
		_, rest, ok = bytes.Cut(s, g.text)
		return rest, ok
	}
	for ; len(s) > 0 && !ok && c.spend(len(g.text)) == nil; s = s[advance(s, 1):] {
		rest, ok = g.cutPrefix(s)
	}
	return rest, ok
}

// escapeRune is the character that an ESCAPE clause names, or -1 if it turns escaping off.
func escapeRune(escape []byte) (rune, error) {
	r, size := utf8.DecodeRune(escape)
	switch {
	case size < len(escape):
		return 0, errLongEscape
	case size == 0:
		return -1, nil
	}
	return r, nil
}

// likeEscape rewrites a pattern so that its escape character is the backslash.
func likeEscape(dst, pattern, escapeText []byte) ([]byte, error) {
	escape, err := escapeRune(escapeText)
	escaped := false
	for _, r := range string(pattern) {
		switch {
		case escaped:
			dst, escaped = utf8.AppendRune(dst, r), false
		case r == escape:
			dst, escaped = append(dst, '\\'), true
		case r == '\\':
			dst = append(dst, `\\`...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst, err
}

var similarSymbols = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarToRegexp rewrites a SIMILAR TO pattern as a regular expression. What stands between two
// escaped double quotes becomes its only group, and what is before them matches as little as it can.
func similarToRegexp(dst, pattern, escapeText []byte) ([]byte, error) {
	escape, err := escapeRune(escapeText)
	separators := []string{")(", ")(?:"}
	lazy := escape >= 0 && bytes.Contains(pattern, append(bytes.Clone(escapeText), '"'))
	escaped, brackets := false, 0
	dst = append(dst, "^(?:"...)
	for _, r := range string(pattern) {
		switch {
		case escaped && r == '"' && brackets == 0:
			if len(separators) == 0 {
				return nil, errManySeparators
			}
			dst, separators, escaped, lazy = append(dst, separators[0]...), separators[1:], false, false
		case escaped:
			dst, escaped = utf8.AppendRune(append(dst, '\\'), r), false
		case r == escape:
			escaped = true
		case r != '\\' && (brackets > 0 || r == '['):
			brackets += int(truth(r == '[') - truth(r == ']'))
			dst = utf8.AppendRune(dst, r)
		default:
			dst = appendSimilarSymbol(dst, r, lazy)
		}
	}
	return append(dst, ")$"...), err
}

func appendSimilarSymbol(dst []byte, r rune, lazy bool) []byte {
	if symbol, special := similarSymbols[r]; special {
		dst = append(dst, symbol...)
	} else {
		dst = utf8.AppendRune(dst, r)
	}
	if lazy && strings.ContainsRune("%*+?", r) {
		dst = append(dst, '?')
	}
	return dst
}

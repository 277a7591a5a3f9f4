package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"aurora-sql/internal/sqlerr"
)

// This file rewrites PostgreSQL's regular expressions for Go's package, whose matching takes linear
// time. What that rules out, back references and lookaround, is refused.

// regexpOptions is what flags select.
type regexpOptions struct {
	ignoreCase  bool
	lineAnchors bool // ^ and $ match at newlines
	lineBound   bool // . and [^x] do not match a newline
	expanded    bool // white space and comments are ignored
	literal     bool
	global      bool
}

func (o *regexpOptions) set(flags string) error {
	for _, flag := range flags {
		switch flag {
		case 'i', 'c':
			o.ignoreCase = flag == 'i'
		case 'm', 'n', 'p', 's', 'w':
			o.lineAnchors, o.lineBound = flag != 's' && flag != 'p', flag != 's' && flag != 'w'
		case 'x', 't':
			o.expanded = flag == 'x'
		case 'q':
			o.literal = true
		case 'g':
			o.global = true
		case 'b', 'e':
			return sqlerr.Unsupported(`regular expression option "%c"`, flag)
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return nil
}

var (
	characterEscapes = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}

	embeddedOptions = regexp.MustCompile(`^\(\?([a-z]+)\)`)
	bound           = regexp.MustCompile(`^(\d+)(,(\d*))?\}`)
	codeEscape      = regexp.MustCompile(`^(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]+|0[0-7]{0,2})`)
)

const (
	maxRepetitions = 255
	maxRegexpBytes = 1 << 16

	badEscape     = `invalid escape \ sequence`
	badQuantifier = "quantifier operand invalid"
	badBrackets   = "brackets [] not balanced"
	badRange      = "invalid character range"
	badParens     = "parentheses () not balanced"
	tooComplex    = "regular expression is too complex"
)

func invalidRegexp(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isAlphanumeric(r rune) bool { return r < utf8.RuneSelf && (isDigit(r) || unicode.IsLetter(r)) }

// rewriter reads one syntax and writes the other.
type rewriter struct {
	regexpOptions
	rest string
	out  strings.Builder
	err  error

	previous   rune // the last character that was read outside brackets and escapes
	depth      int
	boundaries bool // it looks for the edge of a word
	// In PostgreSQL the whole expression prefers the longest match or the shortest, as its first
	// quantifier or alternation does.
	decided, shortest bool
}

func rewriteRegexp(source string, options regexpOptions) (*rewriter, error) {
	if len(source) > maxRegexpBytes {
		return nil, invalidRegexp(tooComplex)
	}
	r := &rewriter{regexpOptions: options, rest: source, previous: '('}
	r.readPrefix()
	r.out.WriteString("(?" + flagIf(r.ignoreCase, "i") + flagIf(r.lineAnchors, "m") + flagIf(!r.lineBound, "s") + ":")
	for r.rest != "" && r.err == nil {
		r.readElement()
	}
	if r.depth != 0 {
		r.fail(invalidRegexp(badParens))
	}
	r.out.WriteString(")")
	return r, r.err
}

func flagIf(on bool, flag string) string {
	if on {
		return flag
	}
	return ""
}

func (r *rewriter) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *rewriter) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *rewriter) next() rune {
	c, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
	return c
}

func (r *rewriter) peek() rune {
	c, _ := utf8.DecodeRuneInString(r.rest)
	return c
}

func (r *rewriter) readPrefix() {
	if r.literal = r.literal || r.accept("***="); r.literal {
		return
	}
	r.accept("***:")
	if m := embeddedOptions.FindStringSubmatch(r.rest); m != nil {
		r.rest = r.rest[len(m[0]):]
		if err := r.set(m[1]); sqlerr.Is(err, sqlerr.InvalidParameterValue) || strings.Contains(m[1], "g") {
			r.fail(invalidRegexp("invalid embedded option"))
		} else {
			r.fail(err)
		}
	}
}

func quoteRune(c rune) string { return fmt.Sprintf(`\x{%x}`, c) }

func (r *rewriter) readElement() {
	c := r.next()
	switch {
	case r.literal:
		r.out.WriteString(quoteRune(c))
	case r.expanded && unicode.IsSpace(c):
		return
	case r.expanded && c == '#':
		_, r.rest, _ = strings.Cut(r.rest, "\n")
		return
	case c == '\\':
		r.readEscape()
	case c == '[':
		r.readBrackets()
	case c == '(':
		r.readGroup()
	case c == '*' || c == '+' || c == '?':
		r.quantify(string(c), true)
	case c == '{' && isDigit(r.peek()):
		r.readBound()
	case strings.ContainsRune(").^$|", c):
		r.writeOperator(c)
	default:
		r.out.WriteString(quoteRune(c))
	}
	r.previous = c
}

func (r *rewriter) writeOperator(c rune) {
	r.out.WriteRune(c)
	if r.depth -= int(truth(c == ')')); r.depth < 0 {
		r.fail(invalidRegexp(badParens))
	}
	if c == '|' && (r.depth == 0 || !r.decided) {
		r.decided, r.shortest = true, false
	}
}

func (r *rewriter) readGroup() {
	switch {
	case r.accept("?#"):
		_, r.rest, _ = strings.Cut(r.rest, ")")
		return
	case r.accept("?="), r.accept("?!"), r.accept("?<="), r.accept("?<!"):
		r.fail(sqlerr.Unsupported("lookahead or lookbehind in a regular expression"))
	case r.accept("?:"):
		r.out.WriteString("(?:")
	default:
		r.out.WriteString("(")
	}
	r.depth++
}

func (r *rewriter) readBound() {
	m := bound.FindStringSubmatch(r.rest)
	if m == nil {
		r.fail(invalidRegexp("braces {} not balanced"))
		return
	}
	least, _ := strconv.Atoi(m[1])
	most, _ := strconv.Atoi(cmp.Or(m[3], m[1]))
	if least > most || most > maxRepetitions {
		r.fail(invalidRegexp("invalid repetition count(s)"))
	}
	r.rest = r.rest[len(m[0]):]
	limit := flagIf(m[2] != ",", strconv.Itoa(most))
	r.quantify(fmt.Sprintf("{%d,%s}", least, limit), m[2] != "")
}

func (r *rewriter) quantify(quantifier string, hasPreference bool) {
	if strings.ContainsRune("(|^$", r.previous) {
		r.fail(invalidRegexp(badQuantifier))
	}
	lazy := r.accept("?")
	r.out.WriteString(quantifier + flagIf(lazy, "?"))
	if hasPreference && !r.decided {
		r.decided, r.shortest = true, lazy
	}
}

func (r *rewriter) readEscape() {
	c := r.peek()
	switch {
	case classEscapes[unicode.ToLower(c)] != "":
		r.out.WriteString("[" + flagIf(unicode.IsUpper(c), "^") + namedClasses[classEscapes[unicode.ToLower(r.next())]] + "]")
	case r.accept("A"):
		r.out.WriteString(`\A`)
	case r.accept("Z"):
		r.out.WriteString(`\z`)
	case r.accept("Y"):
		r.boundaries = true
		r.out.WriteString(`\B`)
	case r.accept("y"), r.accept("m"), r.accept("M"):
		r.writeBoundary(c)
	case isDigit(c) && c != '0':
		r.fail(sqlerr.Unsupported("a back reference in a regular expression"))
	default:
		r.out.WriteString(quoteRune(r.readCharacterEscape()))
	}
}

// writeBoundary takes \m and \M, the start and end of a word, where the word is written next to them.
func (r *rewriter) writeBoundary(c rune) {
	wordFollows := isAlphanumeric(r.peek()) || strings.HasPrefix(r.rest, `\w`) || strings.HasPrefix(r.rest, `\d`)
	if c == 'm' && !wordFollows || c == 'M' && !isAlphanumeric(r.previous) {
		r.fail(sqlerr.Unsupported(`\%c in this place in a regular expression`, c).WithHint(`Use \y, which matches at either edge of a word.`))
	}
	r.boundaries = true
	r.out.WriteString(`\b`)
}

func (r *rewriter) readCharacterEscape() rune {
	if code := codeEscape.FindString(r.rest); code != "" {
		r.rest = r.rest[len(code):]
		digits, base := code[1:], 16
		if code[0] == '0' {
			digits, base = code, 8
		}
		n, err := strconv.ParseInt(digits, base, 32)
		if err != nil || n > unicode.MaxRune {
			r.fail(invalidRegexp(badEscape))
		}
		return rune(n)
	}
	if r.rest == "" {
		r.fail(invalidRegexp(badEscape))
	}
	c := r.next()
	if escaped, ok := characterEscapes[c]; ok {
		return escaped
	}
	if c == 'c' && r.rest != "" {
		return r.next() & 0x1f
	}
	if isAlphanumeric(c) {
		r.fail(invalidRegexp(badEscape))
	}
	return c
}

// explainSyntaxError puts what Go's parser found wrong in PostgreSQL's words.
func explainSyntaxError(err error) error {
	reason := tooComplex
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		switch fault.Code {
		case syntax.ErrInvalidCharRange:
			reason = badRange
		case syntax.ErrInvalidRepeatOp, syntax.ErrMissingRepeatArgument:
			reason = badQuantifier
		}
	}
	return invalidRegexp(reason)
}

package regex

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

const (
	maxRepetitions = 255
	maxSourceBytes = 1 << 16
	maxNesting     = 500

	badEscape     = `invalid escape \ sequence`
	badQuantifier = "quantifier operand invalid"
	badCount      = "invalid repetition count(s)"
	badBrackets   = "brackets [] not balanced"
	badRange      = "invalid character range"
	badParens     = "parentheses () not balanced"
	tooComplex    = "regular expression is too complex"
)

var embeddedOptions = regexp.MustCompile(`^\(\?(\pL+)(\)?)`)

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

// parser keeps its first error, after which it has nothing left to read.
type parser struct {
	options
	rest string
	err  error

	groups       []*node // nil for those that are still open
	depth        int
	inLookaround bool
	referred     bool // there is a back reference, if only one that is repeated no times
}

func (r *parser) parse() *node {
	if len(r.rest) > maxSourceBytes {
		r.fail(invalid(tooComplex))
	}
	r.readPrefix()
	root := r.readAlternation()
	if r.rest != "" {
		r.fail(invalid(badParens))
	}
	return root
}

func (r *parser) fail(err error) { r.err, r.rest = cmp.Or(r.err, err), "" }

func (r *parser) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *parser) next() rune {
	c, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
	return c
}

func (r *parser) peek() rune {
	c, _ := utf8.DecodeRuneInString(r.rest)
	return c
}

func (r *parser) readPrefix() {
	if r.literal = r.literal || r.accept("***="); r.literal {
		return
	}
	r.accept("***:")
	if m := embeddedOptions.FindStringSubmatch(r.rest); m != nil {
		r.rest = r.rest[len(m[0]):]
		if err := r.set(m[1]); sqlerr.Is(err, sqlerr.InvalidParameterValue) || strings.Contains(m[1], "g") || m[2] == "" {
			r.fail(invalid("invalid embedded option"))
		} else if err != nil {
			r.fail(err)
		}
	}
}

// skipIgnored passes over comments, and white space where that means nothing.
func (r *parser) skipIgnored() {
	for !r.literal {
		switch {
		case r.accept("(?#"):
			_, r.rest, _ = strings.Cut(r.rest, ")")
		case r.expanded && r.accept("#"):
			_, r.rest, _ = strings.Cut(r.rest, "\n")
		case r.expanded && unicode.IsSpace(r.peek()) && (r.peek() < utf8.RuneSelf || !r.asciiOnly):
			r.next()
		default:
			return
		}
	}
}

func (r *parser) readAlternation() *node {
	choices := []*node{r.readBranch()}
	for r.accept("|") {
		choices = append(choices, r.readBranch())
	}
	if len(choices) == 1 {
		return choices[0]
	}
	n := newNode(alternation, branches|greedy, choices...)
	n.prefers = longest
	return n
}

func (r *parser) readBranch() *node {
	var atoms []*node
	for r.skipIgnored(); r.rest != "" && (r.literal || r.rest[0] != '|' && r.rest[0] != ')'); r.skipIgnored() {
		if r.literal {
			atoms = append(atoms, r.single(r.next()))
		} else if n := r.readConstraint(); n != nil {
			atoms = append(atoms, n)
		} else {
			atoms = append(atoms, r.readQuantifier(r.readAtom()))
		}
	}
	return newSequence(atoms)
}

func (r *parser) character(source string) *node {
	return &node{op: character, source: "(?" + textIf(r.ignoreCase && !r.asciiOnly, "i") + textIf(!r.lineBound, "s") + ":" + source + ")"}
}

func (r *parser) single(c rune) *node { return r.character("[" + r.span(c, c) + "]") }

func (r *parser) readAtom() *node {
	if r.startsBound() {
		r.fail(invalid(badQuantifier))
	}
	switch c := r.next(); c {
	case '*', '+', '?':
		r.fail(invalid(badQuantifier))
		return newSequence(nil)
	case '\\':
		return r.readEscape()
	case '[':
		return r.character(r.readBrackets())
	case '(':
		return r.readGroup()
	case '.':
		return r.character(".")
	default:
		return r.single(c)
	}
}

func (r *parser) readGroup() *node {
	if r.accept("?:") || r.inLookaround {
		return newNode(sequence, 0, r.readInside())
	}
	r.groups = append(r.groups, nil)
	group := len(r.groups)
	n := newNode(capture, captures, r.readInside())
	n.group, r.groups[group-1] = group, n
	return n
}

// readInside reads up to and including a closing parenthesis.
func (r *parser) readInside() *node {
	if r.depth++; r.depth > maxNesting {
		r.fail(invalid(tooComplex))
	}
	n := r.readAlternation()
	if r.depth--; !r.accept(")") {
		r.fail(invalid(badParens))
	}
	return n
}

func (r *parser) startsBound() bool {
	rest, found := strings.CutPrefix(r.rest, "{")
	if r.expanded {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	}
	return found && rest != "" && isDigit(rune(rest[0]))
}

func (r *parser) readQuantifier(atom *node) *node {
	r.skipIgnored()
	n, exact := newNode(repetition, 0, atom), false
	switch n.max = unbounded; {
	case r.accept("*"):
	case r.accept("+"):
		n.min = 1
	case r.accept("?"):
		n.max = 1
	case r.startsBound():
		n.min, n.max, exact = r.readBound()
	default:
		return atom
	}
	switch isLazy := r.accept("?"); {
	case n.max == 0:
		n.prefers, n.traits = indifferent, n.traits&^(lazy|greedy|refers)|branches
	case exact:
	case isLazy:
		n.prefers, n.traits = shortest, n.traits|lazy
	default:
		n.prefers, n.traits = longest, n.traits|greedy
	}
	if atom.op != character {
		n.traits |= branches
	}
	return n
}

func (r *parser) readBound() (least, most int, exact bool) {
	r.next()
	least = r.readCount()
	if most, exact = least, !r.accept(","); !exact {
		most = r.readCount()
	}
	switch {
	case r.rest == "":
		r.fail(invalid("braces {} not balanced"))
	case !r.accept("}") || max(least, most) > maxRepetitions || most != unbounded && least > most:
		r.fail(invalid(badCount))
	}
	return least, most, exact
}

func (r *parser) readCount() int {
	r.skipIgnored()
	digits := r.digits()
	r.rest = r.rest[len(digits):]
	if r.skipIgnored(); digits == "" {
		return unbounded
	}
	n, _ := strconv.Atoi(digits) // the greatest int, if it is more
	return n
}

// digits gives those that come next, without reading them.
func (r *parser) digits() string {
	return r.rest[:len(r.rest)-len(strings.TrimLeftFunc(r.rest, isDigit))]
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

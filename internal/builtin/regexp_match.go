package builtin

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"aurora-sql/internal/sqlerr"
)

var (
	errWordEdge  = sqlerr.Unsupported("looking for the edge of a word in text that is not ASCII")
	errMixedLazy = sqlerr.Unsupported("taking the match of a non-greedy regular expression that also has greedy parts").
			WithHint("Make every quantifier non-greedy, or end the expression with $.")
)

// pattern is a compiled regular expression.
type pattern struct {
	global     bool
	boundaries bool
	locatable  bool           // Go finds the same match as PostgreSQL, and not just whether there is one
	first      *regexp.Regexp // searches from the start of a string
	later      *regexp.Regexp // takes a character of context first, and has the match as group 1
	call       *Call
	size       int // about the most steps that a search takes for each character
}

func compilePattern(c *Call, source, flags string) (*pattern, error) {
	var options regexpOptions
	if err := options.set(flags); err != nil {
		return nil, err
	}
	r, err := rewriteRegexp(source, options)
	if err != nil {
		return nil, err
	}
	p := &pattern{global: r.global, boundaries: r.boundaries, locatable: true, call: c}
	rewritten := r.out.String()
	if p.first, err = regexp.Compile(rewritten); err != nil {
		return nil, explainSyntaxError(err)
	}
	if p.later, err = regexp.Compile("(?s:.)(" + rewritten + ")"); err != nil {
		return nil, explainSyntaxError(err)
	}
	tree, _ := syntax.Parse(rewritten, syntax.Perl) // it has just compiled
	if p.size = sizeOf(tree); r.shortest {
		p.locatable = endsAtEnd(tree) || triesShortestFirst(tree)
	} else {
		p.first.Longest()
		p.later.Longest()
	}
	return p, nil
}

func endsAtEnd(tree *syntax.Regexp) bool {
	if tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture {
		return endsAtEnd(tree.Sub[len(tree.Sub)-1])
	}
	return tree.Op == syntax.OpEndText
}

func triesShortestFirst(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if tree.Flags&syntax.NonGreedy == 0 && (tree.Op != syntax.OpRepeat || tree.Min != tree.Max) {
			return false
		}
	case syntax.OpAlternate:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool {
			return len(sub.Sub) > 0 || sub.Op == syntax.OpEmptyMatch
		})
	}
	return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !triesShortestFirst(sub) })
}

// patternCache is memo for a pattern and its flags.
func patternCache(c *Call) func(source, flags []byte) (*pattern, error) {
	compile := memo(func(key string) (*pattern, error) {
		flags, source, _ := bytes.Cut([]byte(key), []byte{0})
		return compilePattern(c, string(source), string(flags))
	})
	var key []byte
	return func(source, flags []byte) (*pattern, error) {
		key = append(append(append(key[:0], flags...), 0), source...)
		return compile(key)
	}
}

// suits refuses a string in which Go would see other words than PostgreSQL does.
func (p *pattern) suits(s []byte) error {
	if p.boundaries && !isASCII(s) {
		return errWordEdge
	}
	return nil
}

// match has the start and end of the whole match and then of each group, or -1 for those that took no part.
type match []int

func (m match) group(s []byte, n int) (text []byte, ok bool) {
	if 2*n >= len(m) || m[2*n] < 0 {
		return nil, false
	}
	return s[m[2*n]:m[2*n+1]], true
}

// eachMatch visits the matches from a character on, counted from 1, until visit returns false.
// Unlike Go's FindAll, it finds an empty match straight after another match.
func (p *pattern) eachMatch(s []byte, start int64, visit func(match) bool) error {
	if err := p.suits(s); err != nil {
		return err
	}
	if !p.locatable {
		return errMixedLazy
	}
	if start > 1 && start > length(s)+1 {
		return nil
	}
	for from := advance(s, start-1); ; {
		m := p.find(s, from)
		if p.call.stopped != nil || m == nil || !visit(m) || m[0] == len(s) {
			return p.call.stopped
		}
		if from = m[1]; m[0] == m[1] {
			from += advance(s[from:], 1)
		}
	}
}

func (p *pattern) find(s []byte, from int) match {
	if from == 0 {
		return p.search(p.first, s)
	}
	_, context := utf8.DecodeLastRune(s[:from])
	m := p.search(p.later, s[from-context:])
	if m == nil {
		return nil
	}
	for i := range m {
		if m[i] >= 0 {
			m[i] += from - context
		}
	}
	return m[2:]
}

// nth gives a match, counted from 1, or nil.
func (p *pattern) nth(s []byte, start, n int64) (found match, err error) {
	err = p.eachMatch(s, start, func(m match) bool {
		if n--; n == 0 {
			found = m
		}
		return n > 0
	})
	return found, err
}

// Package regex matches PostgreSQL's regular expressions.
//
// They differ from Go's in having back references and lookaround, and in which match they choose: the
// whole pattern, and then each part of it from left to right, takes the longest text that it can, or
// the shortest if its first quantifier is not greedy.
//
// A pattern with neither back references nor lookaround is regular. Deterministic automata find its matches, and share
// them among its groups, in linear time and with no allocation. Other patterns, and the rounds of a repeated group, use
// a slower matcher that gives up after a number of steps.
package regex

import (
	"cmp"
	"math"

	"aurora-sql/internal/base/sqlerr"
)

// The matcher's budget for one subject.
const (
	baseSteps    = 1 << 24
	stepsPerByte = 64
	maxSteps     = 1 << 27
	callCost     = 4
)

var errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "regular expression takes too long to match").
	WithHint("Back references, lookaround, non-greedy quantifiers and repeated groups cost the most.")

// A Meter is told of the steps that matching takes, and stops that by returning an error.
type Meter func(steps int) error

// Pattern is a compiled regular expression, for one search at a time.
type Pattern struct {
	options
	root      *node
	groups    int
	meter     Meter
	prefilter prefilter
	matcher   matcher

	regular, constrained bool
	automated            []*node // those that have automata
	automatonBytes       int
}

// Compile reads a pattern under flags such as "gi". With asciiOnly, case and classes are those of the locale C.
func Compile(source, flags string, asciiOnly bool, meter Meter) (*Pattern, error) {
	r := parser{rest: source, options: options{asciiOnly: asciiOnly}}
	if err := r.set(flags); err != nil {
		return nil, err
	}
	root := r.parse()
	if r.err != nil {
		return nil, r.err
	}
	p := &Pattern{options: r.options, root: root, groups: len(r.groups), meter: meter}
	p.regular = !root.has(looksAround) && !r.referred && root.size() <= maxInstructions
	p.constrained, p.prefilter = root.has(constrains), newPrefilter(root)
	p.matcher = matcher{pattern: p, groups: make(Match, 2*p.groups+2)}
	return p, nil
}

// Groups counts the capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// Global reports whether the flag g was given.
func (p *Pattern) Global() bool { return p.global }

// Match has the start and end of the whole match and then of each group, or -1 for those that took no part. It is valid
// until the pattern's next search.
type Match []int

// Group gives the text of a group, or with 0 that of the whole match.
func (m Match) Group(subject []byte, n int) (text []byte, ok bool) {
	if 2*n >= len(m) || m[2*n] < 0 {
		return nil, false
	}
	return subject[m[2*n]:m[2*n+1]], true
}

// Matches reports whether there is a match.
func (p *Pattern) Matches(subject []byte) (bool, error) {
	if !p.regular {
		found, err := p.First(subject)
		return found != nil, err
	}
	m := p.begin(subject)
	_, end := m.locate(0, shortest)
	return end != nowhere, m.stopped
}

// First gives the first match, or nil.
func (p *Pattern) First(subject []byte) (Match, error) { return p.begin(subject).find(0) }

// Each visits the matches from an offset on, until visit returns false. Unlike Go's FindAll, it finds
// an empty match straight after another match.
func (p *Pattern) Each(subject []byte, from int, visit func(Match) bool) error {
	for m := p.begin(subject); ; {
		found, err := m.find(from)
		if found == nil || !visit(found) || found[0] == len(subject) {
			return err
		}
		if from = found[1]; found[0] == from {
			from += prefixLength(subject[from:], 1)
		}
	}
}

func (p *Pattern) begin(subject []byte) *matcher {
	m := &p.matcher
	m.subject, m.stopped, m.lookbehind, m.wasted, m.swept = subject, nil, nil, 0, false
	if m.budget = math.MaxInt; !p.regular {
		m.budget = m.allowance()
	}
	return m
}

func (m *matcher) allowance() int { return min(baseSteps+stepsPerByte*len(m.subject), maxSteps) }

func (m *matcher) find(from int) (Match, error) {
	for i := range m.groups {
		m.groups[i] = nowhere
	}
	var found bool
	if m.pattern.regular {
		found = m.searchRegular(m.pattern.root, from)
	} else {
		found = m.search(m.pattern.root, from)
	}
	switch {
	case m.budget < 0:
		return nil, cmp.Or[error](m.stopped, errTooLong)
	case !found:
		return nil, nil
	}
	return m.groups, nil
}

// searchRegular is search for a regular pattern, of which only repeated groups can take long.
func (m *matcher) searchRegular(root *node, from int) bool {
	m.budget = math.MaxInt
	if m.groups[0], m.groups[1] = m.locate(from, root.prefers); m.groups[1] == nowhere {
		return false
	}
	if root.has(branches) {
		m.budget = min(m.budget, m.allowance())
	}
	m.dissect(root, m.groups[0], m.groups[1])
	return true
}

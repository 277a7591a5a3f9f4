// Package regex matches PostgreSQL's regular expressions.
//
// They differ from Go's in having back references and lookaround, and in which match they choose: the
// whole pattern, and then each part of it from left to right, takes the longest text that it can, or
// the shortest if its first quantifier is not greedy.
//
// Package regexp, which takes linear time, does as much of the work as gives the same answer. The
// rest falls to a matcher that gives up after a number of steps.
package regex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"aurora-sql/internal/sqlerr"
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

// Pattern is a compiled regular expression, for one goroutine.
type Pattern struct {
	options
	root    *node
	groups  int
	meter   Meter
	stopped error // what the meter last returned
	size    int   // about the most steps that package regexp takes for each character
	// These are nil if package regexp cannot match the pattern.
	first *regexp.Regexp // searches from the start of a string
	later *regexp.Regexp // takes a character of context first, and has the match as group 1
}

// Compile reads a pattern under flags such as "gi".
func Compile(source, flags string, meter Meter) (*Pattern, error) {
	r := parser{rest: source}
	if err := r.set(flags); err != nil {
		return nil, err
	}
	root := r.parse()
	if r.err != nil {
		return nil, r.err
	}
	p := &Pattern{options: r.options, root: root, groups: len(r.groups), meter: meter}
	if root.has(looksAround) || r.referred {
		return p, nil
	}
	var rendered strings.Builder
	root.render(&rendered)
	if later, err := regexp.Compile("(?s:.)(" + rendered.String() + ")"); err == nil {
		later.Longest()
		if p.first, err = regexp.Compile(rendered.String()); err == nil {
			p.first.Longest()
			p.later, p.size = later, root.size()
		}
	}
	return p, nil
}

// Groups counts the capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// Global reports whether the flag g was given.
func (p *Pattern) Global() bool { return p.global }

// Match has the start and end of the whole match and then of each group, or -1 for those that took no part.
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
	if p.first != nil {
		if slow := p.readerOf(subject); slow != nil {
			found := p.first.MatchReader(slow)
			return found, p.stopped
		}
		return p.first.Match(subject), nil
	}
	found := false
	err := p.Each(subject, 0, func(Match) bool { found = true; return false })
	return found, err
}

// Each visits the matches from an offset on, until visit returns false. Unlike Go's FindAll, it finds
// an empty match straight after another match.
func (p *Pattern) Each(subject []byte, from int, visit func(Match) bool) error {
	m := matcher{pattern: p, subject: subject, budget: min(baseSteps+stepsPerByte*len(subject), maxSteps)}
	for {
		found := p.find(&m, from)
		if p.stopped != nil || m.budget < 0 {
			return cmp.Or[error](p.stopped, errTooLong)
		}
		if found == nil || !visit(found) || found[0] == len(subject) {
			return nil
		}
		if from = found[1]; found[0] == from {
			from += prefixLength(subject[from:], 1)
		}
	}
}

func (p *Pattern) find(m *matcher, from int) Match {
	var found Match
	if p.first != nil && p.root.prefers != shortest {
		// Where only single characters repeat, and all greedily, Go shares the text out as PostgreSQL does.
		if found = p.findLongest(m.subject, from); found == nil || p.groups == 0 || !p.root.has(branches|lazy) {
			return found
		}
	}
	m.groups = slices.Repeat(Match{-1}, 2*p.groups+2)
	if found != nil {
		copy(m.groups, found[:2])
		m.divide(p.root, found[0], found[1])
	} else if !m.search(p.root, from) {
		return nil
	}
	return m.groups
}

func (p *Pattern) findLongest(subject []byte, from int) Match {
	if from == 0 {
		return p.search(p.first, subject)
	}
	_, context := utf8.DecodeLastRune(subject[:from])
	found := p.search(p.later, subject[from-context:])
	if found == nil {
		return nil
	}
	for i := range found {
		if found[i] >= 0 {
			found[i] += from - context
		}
	}
	return found[2:]
}

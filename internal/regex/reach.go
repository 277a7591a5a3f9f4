package regex

import (
	"slices"
	"unicode/utf8"
)

// places is a set of offsets into the subject, in order. One that has been handed on is never changed.
type places []int

// matcher searches one subject. It follows all the ways of matching at once, so that only back
// references make it try them one by one.
type matcher struct {
	subject    []byte
	pattern    *Pattern
	budget     int              // the steps that are left; once it is negative, nothing matches
	depth      int              // of calls of reach
	loose      bool             // constraints hold everywhere
	lookbehind map[*node]places // where the sub of each can end
	groups     Match
}

const maxDepth = 100_000 // references can nest a pattern deeper than its text does

func (m *matcher) spend(steps int) bool {
	if m.budget -= steps; m.pattern.stops(steps) {
		m.budget = -1
	}
	return m.budget >= 0
}

// reach gives the places, up to a limit, at which a node can end if it starts at one of some others.
// It takes a back reference for any text that its group could match.
func (m *matcher) reach(n *node, from places, limit int) (to places) {
	if m.depth > maxDepth {
		m.budget = -1
	}
	if len(from) == 0 || !m.spend(callCost+len(from)) {
		return nil
	}
	m.depth++
	switch n.op {
	case character:
		to = m.keep(from, func(at int) (int, bool) { return m.step(n, at, limit) })
	case constraint, ahead, behind:
		to = m.keep(from, func(at int) (int, bool) { return at, m.loose || m.holds(n, at) })
	case sequence, capture:
		to = from
		for _, sub := range n.subs {
			to = m.reach(sub, to, limit)
		}
	case alternation:
		for _, sub := range n.subs {
			to = append(to, m.reach(sub, from, limit)...)
		}
		to = sorted(to)
	case repetition:
		to = m.repeat(n.subs[0], n.min, n.max, from, limit)
	case reference:
		was := m.loose
		m.loose = true
		to, m.loose = m.reach(n.subs[0], from, limit), was
	}
	m.depth--
	return to
}

func sorted(list places) places {
	slices.Sort(list)
	return slices.Compact(list)
}

func (m *matcher) keep(from places, move func(at int) (int, bool)) (to places) {
	for _, at := range from {
		if next, ok := move(at); ok {
			to = append(to, next)
		}
	}
	return to
}

// step passes over one character, if that is in a node's set.
func (m *matcher) step(n *node, at, limit int) (next int, ok bool) {
	if n.set == nil {
		n.set = append(charSet{}, setOf(n.source)...)
	}
	c, size := utf8.DecodeRune(m.subject[at:])
	return at + size, at < limit && n.set.has(c)
}

func (m *matcher) repeat(n *node, least, most int, from places, limit int) places {
	for range least {
		from = m.reach(n, from, limit)
	}
	if n.op == character && most == unbounded {
		return m.runs(n, from, limit)
	}
	seen, all := map[int]bool{}, places(nil)
	for count := least; len(from) > 0; count++ {
		from = m.keep(from, func(at int) (int, bool) {
			isNew := !seen[at]
			seen[at] = true
			return at, isNew
		})
		if all = append(all, from...); count == most {
			break
		}
		from = m.reach(n, from, limit)
	}
	return sorted(all)
}

// runs is repeat for any number of single characters.
func (m *matcher) runs(n *node, from places, limit int) (to places) {
	for _, at := range from {
		for ok := len(to) == 0 || at > to[len(to)-1]; ok && m.spend(1); at, ok = m.step(n, at, limit) {
			to = append(to, at)
		}
	}
	return to
}

// everywhere lists the places from one on.
func (m *matcher) everywhere(from int) places {
	return m.runs(&node{set: charSet{0, utf8.MaxRune}}, places{from}, len(m.subject))
}

func (m *matcher) holds(n *node, at int) bool {
	switch s := m.subject; {
	case n.op == ahead:
		return len(m.reach(n.subs[0], places{at}, len(s))) > 0 != n.negated
	case n.op == behind:
		_, found := slices.BinarySearch(m.endsOf(n), at)
		return found != n.negated
	case n.source == textStart, n.source == lineStart:
		return at == 0 || n.source == lineStart && s[at-1] == '\n'
	case n.source == textEnd, n.source == lineEnd:
		return at == len(s) || n.source == lineEnd && s[at] == '\n'
	}
	previous, _ := utf8.DecodeLastRune(m.subject[:at])
	next, _ := utf8.DecodeRune(m.subject[at:])
	before, after := wordCharacters().has(previous), wordCharacters().has(next)
	switch n.source {
	case wordStart:
		return !before && after
	case wordEnd:
		return before && !after
	}
	return before != after == (n.source == wordEdge)
}

func (m *matcher) endsOf(lookbehind *node) places {
	ends, known := m.lookbehind[lookbehind]
	if !known {
		if ends = m.reach(lookbehind.subs[0], m.everywhere(0), len(m.subject)); m.lookbehind == nil {
			m.lookbehind = map[*node]places{}
		}
		m.lookbehind[lookbehind] = ends
	}
	return ends
}

// search finds the first match that starts at or after a place.
func (m *matcher) search(root *node, from int) bool {
	const patience = 1 << 14 // then one pass tells whether any start will do
	budget, hopeful := m.budget, false
	for start := from; m.budget >= 0; {
		for end := range inOrder(m.reach(root, places{start}, len(m.subject)), root.prefers) {
			if m.divide(root, start, end) {
				m.groups[0], m.groups[1] = start, end
				return true
			}
		}
		if !hopeful && budget-m.budget > patience+len(m.subject)-start {
			if hopeful = len(m.reach(root, m.everywhere(start), len(m.subject))) > 0; !hopeful {
				break
			}
		}
		_, size := utf8.DecodeRune(m.subject[start:])
		if start += size; size == 0 {
			break
		}
	}
	return false
}

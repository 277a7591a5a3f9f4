package regex

import (
	"bytes"
	"iter"
	"slices"
	"unicode/utf8"
)

// inOrder visits possible ends, the preferred first.
func inOrder(ends offsets, prefers preference) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range ends {
			if prefers != shortest {
				i = len(ends) - 1 - i
			}
			if !yield(ends[i]) {
				return
			}
		}
	}
}

func endsAt(ends offsets, end int) bool { return len(ends) > 0 && ends[len(ends)-1] == end }

func (m *matcher) spans(n *node, start, end int) bool {
	if m.pattern.regular {
		return m.scan(n, forward, start, end, longest, nil) == end
	}
	return endsAt(m.reach(n, offsets{start}, end), end)
}

// dissect splits the text that a node has matched among its subexpressions, and so sets its capture groups. It fails,
// and leaves them unset, if no split satisfies the back references.
func (m *matcher) dissect(n *node, start, end int) (ok bool) {
	if !n.has(captures | refers) {
		return true
	}
	if !m.spend(callCost) {
		return false
	}
	switch n.op {
	case capture:
		if ok = m.dissect(n.subs[0], start, end); ok {
			m.groups[2*n.group], m.groups[2*n.group+1] = start, end
		}
	case alternation:
		ok = slices.ContainsFunc(n.subs, func(sub *node) bool { return m.spans(sub, start, end) && m.dissect(sub, start, end) })
	case repetition:
		ok = m.dissectRepetition(n, start, end)
	case reference:
		ok = m.repeatsGroup(n.group, 1, 1, start, end)
	default:
		ok = m.dissectSequence(n.subs, start, end)
	}
	if !ok {
		m.unset(n)
	}
	return ok
}

func (m *matcher) unset(n *node) {
	if m.spend(1); !n.has(captures) {
		return
	}
	if n.op == capture {
		m.groups[2*n.group], m.groups[2*n.group+1] = -1, -1
	}
	for _, sub := range n.subs {
		m.unset(sub)
	}
}

// dissectSequence dissects a sequence, which newSequence has limited to one or two subs.
func (m *matcher) dissectSequence(subs []*node, start, end int) bool {
	if len(subs) == 1 {
		return m.dissect(subs[0], start, end)
	}
	if m.pattern.regular {
		middle := m.middle(subs[0], subs[1], start, end)
		return middle != nowhere && m.dissect(subs[0], start, middle) && m.dissect(subs[1], middle, end)
	}
	for middle := range inOrder(m.reach(subs[0], offsets{start}, end), subs[0].prefers) {
		if m.spans(subs[1], middle, end) && m.dissect(subs[0], start, middle) {
			if m.dissect(subs[1], middle, end) {
				return true
			}
			m.unset(subs[0])
		}
	}
	return false
}

func (m *matcher) dissectRepetition(n *node, start, end int) bool {
	switch sub := n.subs[0]; {
	case n.max == 0:
		return true
	case sub.op == reference:
		return m.repeatsGroup(sub.group, n.min, n.max, start, end)
	case n.max == 1 && start < end && m.pattern.regular:
		return m.dissect(sub, start, end)
	case n.min > 0 && !sub.has(refers):
		// Only the last round captures, and those before it take their share together.
		for middle := range inOrder(m.repeat(sub, n.min-1, max(n.max-1, unbounded), offsets{start}, end), n.prefers) {
			if m.spans(sub, middle, end) {
				return m.dissect(sub, middle, end)
			}
		}
		return false
	case n.min == 0 && start == end:
		if sub.prefers != shortest && m.spans(sub, start, end) {
			m.dissect(sub, start, end)
		}
		return true
	}
	return m.dissectRounds(n, start, end)
}

// dissectRounds gives each round of a repetition the text that it prefers, and backtracks if the rest cannot be
// matched. A round is empty only if the minimum count cannot be reached otherwise.
func (m *matcher) dissectRounds(n *node, start, end int) bool {
	type round struct {
		start int
		ends  offsets // that are still to be tried
	}
	sub := n.subs[0]
	begin := func(at int) round {
		return round{at, slices.Collect(inOrder(m.reach(sub, offsets{at}, end), sub.prefers))}
	}
	deadEnds := map[int]bool{}
	for rounds := []round{begin(start)}; len(rounds) > 0 && m.spend(callCost); {
		count, last := len(rounds), &rounds[len(rounds)-1]
		if len(last.ends) == 0 {
			deadEnds[last.start], rounds = count > n.min && n.max == unbounded, rounds[:count-1]
			continue
		}
		at := last.ends[0]
		last.ends = last.ends[1:]
		if at == last.start && at != end && (count >= n.min || n.min-count < end-at) || deadEnds[at] && count >= n.min {
			continue
		}
		switch m.unset(sub); {
		case !m.dissect(sub, last.start, at):
		case at == end && count >= n.min:
			return true
		case at != end && count != n.max:
			rounds = append(rounds, begin(at))
		}
	}
	return false
}

// repeatsGroup reports whether some text is that of a group, a number of times within bounds.
func (m *matcher) repeatsGroup(group, least, most, start, end int) bool {
	wanted, ok := m.groups.Group(m.subject, group)
	if !ok || len(wanted) == 0 {
		return ok && start == end
	}
	count, text := 0, m.subject[start:end]
	for ; len(text) > 0 && m.spend(1+len(wanted)/16); count++ {
		length := min(len(wanted), len(text))
		if m.pattern.ignoreCase {
			length = prefixLength(text, utf8.RuneCount(wanted))
		}
		if !bytes.Equal(text[:length], wanted) && (!m.pattern.ignoreCase || !m.pattern.equalFold(text[:length], wanted)) {
			return false
		}
		text = text[length:]
	}
	return len(text) == 0 && count >= least && (most == unbounded || count <= most)
}

func (o *options) equalFold(a, b []byte) bool {
	if !o.asciiOnly {
		return bytes.EqualFold(a, b)
	}
	return slices.EqualFunc(a, b, func(x, y byte) bool { return x == y || x^y == caseBit && 'a' <= x|caseBit && x|caseBit <= 'z' })
}

func prefixLength(text []byte, characters int) (length int) {
	for range characters {
		_, size := utf8.DecodeRune(text[length:])
		length += size
	}
	return length
}

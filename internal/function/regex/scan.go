package regex

import (
	"bytes"
	"unicode/utf8"
)

const nowhere = -1

// scan runs a node's automaton from one offset toward limit, until no match can end further on. It returns the last
// offset at which a match ends, or the first if the shortest is preferred. It adds them all to ends, which may be nil.
func (m *matcher) scan(n *node, c direction, from, limit int, prefers preference, ends *offsetBitmap) (found int) {
	a, s := m.pattern.automatonOf(n, c), m.subject
	at, entered := from, a.startAt(s, from)
	step, lag := 1, 0 // the next byte is s[at-lag]
	if c != forward {
		step, lag = -1, 1
	}
	found = nowhere
	for table := a.ascii; ; {
		if entered&forced != 0 {
			state := &a.states[entered.row()/rowLength]
			if !bytes.HasPrefix(s[at:limit], state.literal) {
				break
			}
			at, entered = at+len(state.literal), state.beyond
		}
		row, next, size := entered.row(), unknown, 1
		if c == forward {
			at, row = followTable(table, s[:limit], at, row)
		}
		if i := at - lag; uint(i) < uint(len(s)) && s[i] < rowLength {
			next = table[row+int(s[i])]
		}
		if next == unknown {
			if next, size = a.readAt(row, s, at); m.budget < 0 {
				return nowhere
			}
			table = a.ascii
		}
		if next&matched != 0 {
			if found = at; prefers == shortest {
				break
			}
			if size == 1 && next&dead == 0 {
				at = skipSelfLoop(table[next.row():], s, at, limit, step, lag, next)
			}
			ends.add(min(found, at), max(found, at))
			found = at
		}
		if at == limit || next&dead != 0 {
			break
		}
		at, entered = at+step*size, next
	}
	m.scanned = (at-from)*step + 1
	m.spend(m.scanned)
	return found
}

// followTable reads forward for as long as the transitions are already in the table and have no special flag.
//
//go:noinline
func followTable(table []transition, s []byte, at, row int) (int, int) {
	entered := transition(row) | known
	for ; at < len(s) && s[at] < rowLength; at++ {
		next := table[int(s[at])-int(known)+int(entered)]
		if next%rowLength != known {
			break
		}
		entered = next
	}
	return at, entered.row()
}

// skipSelfLoop skips the characters that repeat one transition. Its table look-ups do not depend on each other, so they
// can overlap.
func skipSelfLoop(row []transition, s []byte, at, limit, step, lag int, same transition) int {
	for i := at - lag + step; at != limit && uint(i) < uint(len(s)) && s[i] < rowLength && row[s[i]] == same; i += step {
		at += step
	}
	return at
}

// readAt gives the transition on the character that comes next at an offset, and that character's size.
func (a *automaton) readAt(row int, s []byte, at int) (transition, int) {
	c, size := utf8.DecodeRune(s[at:])
	if a.direction != forward {
		c, size = utf8.DecodeLastRune(s[:at])
	}
	if size == 0 {
		c = endOfText
	}
	return a.read(row, c), size
}

// locate returns the span of the first match at or after from. It tries each start that the prefilter allows. Once
// false starts have cost more than reading the subject, one backward sweep finds all the true starts.
func (m *matcher) locate(from int, prefers preference) (start, end int) {
	const patience = 32
	root, s := m.pattern.root, m.subject
	for last := nowhere; !m.swept && m.budget >= 0; from++ {
		if from, last = m.pattern.prefilter.nextStart(s, from, last); from == nowhere {
			return nowhere, nowhere
		}
		if end = m.scan(root, forward, from, len(s), prefers, nil); end != nowhere {
			return from, end
		}
		if m.wasted += m.scanned; m.wasted > len(s)+patience {
			m.swept = true
			m.scan(root, sweeping, len(s), from, longest, m.starts.reset(from, len(s)))
		}
	}
	if !m.swept || m.budget < 0 {
		return nowhere, nowhere
	}
	if start = m.starts.first(from); start == nowhere {
		return nowhere, nowhere
	}
	return start, m.scan(root, forward, start, len(s), prefers, nil)
}

// middle returns the offset at which the match of left ends and that of right begins, as left prefers.
func (m *matcher) middle(left, right *node, start, end int) int {
	if w := left.width(); w.least == w.most {
		return start + w.least
	}
	if w := right.width(); w.least == w.most {
		return end - w.least
	}
	at := m.scan(left, forward, start, end, longest, m.lefts.reset(start, end))
	if m.lefts.count > 1 {
		m.scan(right, backward, end, start, longest, m.rights.reset(start, end))
		if m.lefts.intersect(&m.rights); left.prefers == shortest {
			at = m.lefts.first(start)
		} else {
			at = m.lefts.last()
		}
	}
	return at
}

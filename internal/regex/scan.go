package regex

import (
	"math/bits"
	"slices"
	"unicode/utf8"
)

const nowhere = -1

// scan reads from one place toward another, until no match can end further on. It gives the last place
// at which one ends, or the first if the shortest is preferred, and notes them all in ends, if there is one.
func (m *matcher) scan(n *node, c course, from, limit int, prefers preference, ends *marks) (found int) {
	a, s := m.pattern.automatonOf(n, c), m.subject
	step, lag, behind := 1, 0, otherSide // the next byte is s[at-lag]
	switch {
	case c != forward:
		step, lag, behind = -1, 1, sideAfter(s, from)
	case m.pattern.constrained:
		behind = sideBefore(s, from)
	}
	found = nowhere
	at, row, table := from, a.start(behind).row(), a.ascii
	for {
		next, size := unknown, 1
		if i := at - lag; uint(i) < uint(len(s)) && s[i] < rowLength {
			next = table[row+int(s[i])]
		}
		if next&(known|matched|stuck) == known && at != limit {
			at, row = at+step, next.row()
			continue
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
			// While the state stays the same, no look-up has to wait for the one before.
			if size == 1 && next&stuck == 0 && next.row() == row {
				for i := at - lag + step; at != limit && uint(i) < uint(len(s)) && s[i] < rowLength && table[row+int(s[i])] == next; i += step {
					at += step
				}
			}
			if ends != nil {
				ends.add(min(found, at), max(found, at))
			}
			found = at
		}
		if at == limit || next&stuck != 0 {
			break
		}
		at, row = at+step*size, next.row()
	}
	m.scanned = (at-from)*step + 1
	m.spend(m.scanned)
	return found
}

// readAt gives the move on the character that comes next at a place, and that character's size.
func (a *automaton) readAt(row int, s []byte, at int) (move, int) {
	c, size := utf8.DecodeRune(s[at:])
	if a.course != forward {
		c, size = utf8.DecodeLastRune(s[:at])
	}
	if size == 0 {
		c = endOfText
	}
	return a.read(row, c), size
}

// marks is a set of places within a stretch of the subject.
type marks struct {
	origin, count int
	words         []uint64
}

func (k *marks) reset(start, end int) *marks {
	length := (end-start)/64 + 1
	k.origin, k.count, k.words = start, 0, slices.Grow(k.words[:0], length)[:length]
	clear(k.words)
	return k
}

// add marks the places from first to last.
func (k *marks) add(first, last int) {
	k.count += last - first + 1
	for at, end := uint(first-k.origin), uint(last-k.origin+1); at < end; at = (at | 63) + 1 {
		k.words[at/64] |= ^uint64(0) >> (64 - min(end-at, 64)) << (at % 64)
	}
}

// keepOnly takes another set of the same stretch.
func (k *marks) keepOnly(other *marks) {
	for i, word := range other.words {
		k.words[i] &= word
	}
}

// first gives the first mark from a place on.
func (k *marks) first(from int) int {
	for at := uint(from - k.origin); at/64 < uint(len(k.words)); at = (at | 63) + 1 {
		if word := k.words[at/64] >> (at % 64); word != 0 {
			return k.origin + int(at) + bits.TrailingZeros64(word)
		}
	}
	return nowhere
}

func (k *marks) last() int {
	for i, word := range slices.Backward(k.words) {
		if word != 0 {
			return k.origin + 64*i + bits.Len64(word) - 1
		}
	}
	return nowhere
}

// locate gives the span of the first match from a place on. It tries the starts that the clues leave.
// If that comes to more than reading the subject, one sweep finds all the true starts.
func (m *matcher) locate(from int, prefers preference) (start, end int) {
	const patience = 32
	root, s := m.pattern.root, m.subject
	for last := nowhere; !m.swept && m.budget >= 0; from++ {
		if from, last = m.pattern.clues.nextStart(s, from, last); from == nowhere {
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

// middle gives the place at which two nodes that span some text meet, as the first prefers.
func (m *matcher) middle(left, right *node, start, end int) int {
	at := m.scan(left, forward, start, end, longest, m.lefts.reset(start, end))
	if m.lefts.count > 1 {
		m.scan(right, backward, end, start, longest, m.rights.reset(start, end))
		if m.lefts.keepOnly(&m.rights); left.prefers == shortest {
			at = m.lefts.first(start)
		} else {
			at = m.lefts.last()
		}
	}
	return at
}

package regex

import (
	"slices"
	"unicode/utf8"
)

// offsets is a sorted set of offsets into the subject. It is never changed once it has been passed on.
type offsets []int

// matcher searches one subject. It follows all the ways of matching at once, so that only back
// references make it try them one by one.
type matcher struct {
	subject    []byte
	pattern    *Pattern
	budget     int // the steps that are left; once it is negative, nothing matches
	unreported int
	stopped    error             // by the Meter
	depth      int               // of calls of reach
	loose      bool              // constraints hold everywhere
	lookbehind map[*node]offsets // where the sub of each can end
	groups     Match

	scanned, wasted       int          // the bytes that were read by the last scan, and by all from false starts
	swept                 bool         // starts has all the starts that are left
	starts, lefts, rights offsetBitmap // kept for their memory
}

const maxDepth = 100_000 // references can nest a pattern deeper than its text does

// stepsPerReport is the work that is worth telling the Meter.
const stepsPerReport = 1 << 10

func (m *matcher) spend(steps int) bool {
	m.budget -= steps
	if m.unreported += steps; m.unreported >= stepsPerReport {
		m.report()
	}
	return m.budget >= 0
}

func (m *matcher) report() {
	if err := m.pattern.meter(m.unreported); err != nil {
		m.budget, m.stopped = -1, err
	}
	m.unreported = 0
}

// reach returns the offsets, up to limit, at which a node can end if it starts at one of from. It treats a back
// reference as any text that its group could match.
func (m *matcher) reach(n *node, from offsets, limit int) (to offsets) {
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

func sorted(list offsets) offsets {
	slices.Sort(list)
	return slices.Compact(list)
}

func (m *matcher) keep(from offsets, move func(at int) (int, bool)) (to offsets) {
	for _, at := range from {
		if next, ok := move(at); ok {
			to = append(to, next)
		}
	}
	return to
}

// step passes over one character, if that is in a node's set.
func (m *matcher) step(n *node, at, limit int) (next int, ok bool) {
	c, size := utf8.DecodeRune(m.subject[at:])
	return at + size, at < limit && n.characters().has(c)
}

func (m *matcher) repeat(n *node, least, most int, from offsets, limit int) offsets {
	for range least {
		from = m.reach(n, from, limit)
	}
	if n.op == character && most == unbounded {
		return m.runs(n, from, limit)
	}
	seen, all := map[int]bool{}, offsets(nil)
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
func (m *matcher) runs(n *node, from offsets, limit int) (to offsets) {
	for _, at := range from {
		for ok := len(to) == 0 || at > to[len(to)-1]; ok && m.spend(1); at, ok = m.step(n, at, limit) {
			to = append(to, at)
		}
	}
	return to
}

// everywhere lists all the offsets at or after from.
func (m *matcher) everywhere(from int) offsets {
	return m.runs(&node{set: charSet{0, utf8.MaxRune}}, offsets{from}, len(m.subject))
}

func (m *matcher) holds(n *node, at int) bool {
	switch n.op {
	case ahead:
		return len(m.reach(n.subs[0], offsets{at}, len(m.subject))) > 0 != n.negated
	case behind:
		_, found := slices.BinarySearch(m.endsOf(n), at)
		return found != n.negated
	}
	return n.holdsBetween(sideBefore(m.subject, at), sideAfter(m.subject, at))
}

func (m *matcher) endsOf(lookbehind *node) offsets {
	ends, known := m.lookbehind[lookbehind]
	if !known {
		if ends = m.reach(lookbehind.subs[0], m.everywhere(0), len(m.subject)); m.lookbehind == nil {
			m.lookbehind = map[*node]offsets{}
		}
		m.lookbehind[lookbehind] = ends
	}
	return ends
}

// search finds the first match that starts at or after from.
func (m *matcher) search(root *node, from int) bool {
	const patience = 1 << 14 // then one pass tells whether any start will do
	budget, hopeful := m.budget, false
	for start, last := from, nowhere; m.budget >= 0; start++ {
		if start, last = m.pattern.prefilter.nextStart(m.subject, start, last); start == nowhere {
			break
		}
		for end := range inOrder(m.reach(root, offsets{start}, len(m.subject)), root.prefers) {
			if m.dissect(root, start, end) && (start < len(m.subject) || !root.has(refers) || m.triesEnd(root, from)) {
				m.groups[0], m.groups[1] = start, end
				return true
			}
		}
		if !hopeful && budget-m.budget > patience+len(m.subject)-start {
			if hopeful = len(m.reach(root, m.everywhere(start), len(m.subject))) > 0; !hopeful {
				break
			}
		}
	}
	return false
}

// triesEnd reports whether PostgreSQL looks for an empty match at the very end, having found none before.
// With back references it searches in stretches, each up to the first place where a match might end, and
// never begins a stretch at the end.
func (m *matcher) triesEnd(root *node, from int) bool {
	for {
		ends := m.reach(root, m.everywhere(from), len(m.subject))
		if len(ends) == 0 || ends[0] == len(m.subject) {
			return true
		}
		if from = ends[0] + prefixLength(m.subject[ends[0]:], 1); from == len(m.subject) {
			return false
		}
	}
}

package regex

import "slices"

// maxInstructions bounds the program of a pattern, in which counts are written out.
const maxInstructions = 1 << 17

// size is at least the number of instructions in a node's program, or else is past maxInstructions.
func (n *node) size() int {
	size := 1
	for _, sub := range n.subs {
		size += sub.size() + 1
	}
	return min(size*max(1, n.min, n.max), maxInstructions+1)
}

// program is a nondeterministic automaton. Its first instruction accepts.
type program []instruction

const accept = 0

// instruction goes on to next if a character or a constraint allows it. With neither, it forks.
type instruction struct {
	test        *node
	next, other int32
}

func (p *program) add(i instruction) int32 {
	*p = append(*p, i)
	return int32(len(*p) - 1)
}

// compile adds what matches a node and goes on to next, and returns where that begins.
func (p *program) compile(n *node, next int32, backward bool) int32 {
	switch n.op {
	case character, constraint:
		return p.add(instruction{test: n, next: next})
	case alternation:
		entry := p.compile(n.subs[0], next, backward)
		for _, sub := range n.subs[1:] {
			entry = p.add(instruction{next: p.compile(sub, next, backward), other: entry})
		}
		return entry
	case repetition:
		return p.compileRepetition(n, next, backward)
	}
	order := slices.Backward[[]*node]
	if backward {
		order = slices.All[[]*node]
	}
	for _, sub := range order(n.subs) {
		next = p.compile(sub, next, backward)
	}
	return next
}

func (p *program) compileRepetition(n *node, next int32, backward bool) int32 {
	entry, required := next, n.min
	if n.max == unbounded {
		entry = p.add(instruction{other: next})
		round := p.compile(n.subs[0], entry, backward)
		if (*p)[entry].next = round; required > 0 {
			entry, required = round, required-1
		}
	}
	for range n.max - n.min {
		entry = p.add(instruction{next: p.compile(n.subs[0], entry, backward), other: next})
	}
	for range required {
		entry = p.compile(n.subs[0], entry, backward)
	}
	return entry
}

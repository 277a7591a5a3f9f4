package regex

import "slices"

type op uint8

const (
	character   op = iota // one that is in a set
	constraint            // matches no text, at some places
	sequence              // of any number of subs
	alternation           // of the subs
	capture               // of its sub, as a group
	repetition            // of its sub
	reference             // to the text of a group; its sub is that group
	ahead                 // its sub matches from here
	behind                // its sub matches up to here
)

// preference says which of its possible matches a part of a pattern takes.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

const unbounded = -1

type node struct {
	op         op
	subs       []*node
	source     string  // of a character or a constraint, as package regexp writes it if that has it
	set        charSet // of a character, once it has been needed
	group      int
	min, max   int
	negated    bool // of ahead and behind
	asciiWords bool // of a constraint
	prefers    preference
	// These are made when they are first needed.
	measured *width
	automata [directions]*automaton

	traits // its own, and those of all that is inside it
}

type traits uint8

const (
	captures traits = 1 << iota
	refers
	looksAround
	constrains
	branches // it has alternatives, or repeats more than a character
	lazy
	greedy
)

func (t traits) has(some traits) bool { return t&some != 0 }

// newNode gives a node the traits of its subs, and the first preference among them.
func newNode(op op, own traits, subs ...*node) *node {
	n := &node{op: op, subs: subs, traits: own}
	for _, sub := range subs {
		if n.traits |= sub.traits; n.prefers == indifferent {
			n.prefers = sub.prefers
		}
	}
	return n
}

// characters is the set of a character.
func (n *node) characters() charSet {
	if n.set == nil {
		n.set = append(charSet{}, setOf(n.source)...)
	}
	return n.set
}

// needsDissection reports whether it matters how a node's match is split among its subexpressions.
func (n *node) needsDissection() bool { return n.has(captures|refers) || n.has(lazy) && n.has(greedy) }

// newSequence nests atoms as PostgreSQL shares text among them: a run of those that agree in their
// preference and capture nothing counts as one, and each takes its share before those after it.
func newSequence(atoms []*node) *node {
	var parts []*node
	for len(atoms) > 0 {
		length, run := 1, newNode(sequence, 0, atoms[0])
		for ; length < len(atoms) && !run.needsDissection(); length++ {
			if run = newNode(sequence, 0, run, atoms[length]); run.needsDissection() {
				break
			}
		}
		parts, atoms = append(parts, newNode(sequence, 0, atoms[:length]...)), atoms[length:]
	}
	if len(parts) == 0 {
		return newNode(sequence, 0)
	}
	all := parts[len(parts)-1]
	for _, part := range slices.Backward(parts[:len(parts)-1]) {
		all = newNode(sequence, 0, part, all)
	}
	return all
}

func textIf(on bool, text string) string {
	if on {
		return text
	}
	return ""
}

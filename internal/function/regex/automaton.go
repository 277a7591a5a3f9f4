package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// direction is the way in which an automaton reads the subject.
type direction uint8

const (
	forward  direction = iota
	backward           // from the end of a match to its start
	sweeping           // backward, for matches that end anywhere
	directions
)

// automaton is the DFA of a node's program. Its states are built lazily, as subjects reach them.
type automaton struct {
	pattern   *Pattern
	direction direction
	program   program
	entry     int32

	states  []state
	numbers map[string]transition // of the states
	starts  [sides]transition
	ascii   []transition // a row for each state
	others  map[transitionKey]transition

	visited []bool // by instruction, while a transition is worked out
}

// state is a DFA state: the set of active instructions, and the side (word, newline or other) of the character that was
// read last.
type state struct {
	threads []int32
	behind  side

	literal []byte     // the only text that can come next, if the transitions into the state are forced
	beyond  transition // the transition after the whole literal
}

// transition is the result of reading a character: the offset of the next state's row, with flags in the low bits.
type transition uint32

const (
	unknown transition = 0
	known   transition = 1 << 0
	matched transition = 1 << 1 // a match ends before the character, which constraints have to see first
	dead    transition = 1 << 2 // no match ends after it
	forced  transition = 1 << 3 // only a literal can follow it, which is quicker compared than read

	rowLength = utf8.RuneSelf
)

func (m transition) row() int { return int(m &^ (rowLength - 1)) }

// The end of the subject is read as a NUL would be. That is never in a string.
const endOfText = 0

type transitionKey struct {
	row       int32
	character rune
}

// maxAutomatonBytes is about the most that the automata of a pattern keep. Past it, they start afresh.
const maxAutomatonBytes = 4 << 20

func (p *Pattern) automatonOf(n *node, c direction) *automaton {
	if a := n.automata[c]; a != nil {
		return a
	}
	return p.newAutomaton(n, c)
}

func (p *Pattern) newAutomaton(n *node, c direction) *automaton {
	if p.automatonBytes > maxAutomatonBytes {
		p.dropAutomata(nil)
	}
	a := &automaton{pattern: p, direction: c, program: program{accept: {}}, numbers: map[string]transition{}, others: map[transitionKey]transition{}}
	a.entry = a.program.compile(n, accept, c != forward)
	a.visited = make([]bool, len(a.program))
	p.automatonBytes += 17 * len(a.program)
	p.matcher.spend(len(a.program))
	n.automata[c], p.automated = a, append(p.automated, n)
	return a
}

// dropAutomata forgets them all, but for the program of one that is in use.
func (p *Pattern) dropAutomata(inUse *automaton) {
	p.automatonBytes = 0
	p.automated = slices.DeleteFunc(p.automated, func(n *node) bool {
		for c, a := range n.automata {
			if a != inUse {
				n.automata[c] = nil
			}
		}
		return n.automata == [directions]*automaton{}
	})
	if a := inUse; a != nil {
		a.states, a.ascii, a.starts = a.states[:0], a.ascii[:0], [sides]transition{}
		clear(a.numbers)
		clear(a.others)
	}
}

// startAt is the transition into the first state, for an offset in a subject.
func (a *automaton) startAt(s []byte, at int) transition {
	behind := otherSide
	switch {
	case !a.pattern.constrained:
	case a.direction == forward:
		behind = sideBefore(s, at)
	default:
		behind = sideAfter(s, at)
	}
	if a.starts[behind] == unknown {
		a.starts[behind] = a.enter(state{threads: []int32{a.entry}, behind: behind})
	}
	return a.starts[behind]
}

func (a *automaton) enter(s state) transition {
	if len(s.threads) == 0 {
		return known | dead
	}
	key := []byte{byte(s.behind)}
	for _, thread := range s.threads {
		key = binary.AppendUvarint(key, uint64(thread))
	}
	m, ok := a.numbers[string(key)]
	if !ok {
		m = a.force(&s) | known
		m |= transition(len(a.ascii))
		a.numbers[string(key)], a.states, a.ascii = m, append(a.states, s), append(a.ascii, make([]transition, rowLength)...)
		a.pattern.automatonBytes += 4*rowLength + 4*cap(s.threads) + len(key) + len(s.literal)
	}
	return m
}

// force gives a state its literal, if it has one that is worth it.
func (a *automaton) force(s *state) transition {
	const least, most = 4, 64
	if a.direction != forward || len(s.threads) > 1 {
		return 0
	}
	var literal []byte
	end := state{threads: []int32{s.threads[0]}}
	for i := a.program[s.threads[0]]; i.test != nil; i = a.program[i.next] {
		c, ok := i.test.onlyCharacter()
		if !ok {
			break
		}
		if literal, end.threads[0] = utf8.AppendRune(literal, c), i.next; len(literal) > most {
			return 0 // each state along it would have a copy
		}
		if a.pattern.constrained {
			end.behind = sideOf(c)
		}
	}
	if len(literal) < least {
		return 0
	}
	s.literal, s.beyond = literal, a.enter(end)
	return forced
}

// read gives the transition from a state on any character.
func (a *automaton) read(row int, c rune) (m transition) {
	if c < rowLength {
		m = a.ascii[row+int(c)]
	} else {
		m = a.others[transitionKey{int32(row), c}]
	}
	if m != unknown {
		return m
	}
	from := a.states[row/rowLength]
	if a.pattern.automatonBytes > maxAutomatonBytes {
		a.pattern.dropAutomata(a)
		row = a.enter(from).row()
	}
	if m = a.follow(from, c); c < rowLength {
		a.ascii[row+int(c)] = m
	} else {
		a.others[transitionKey{int32(row), c}] = m
		a.pattern.automatonBytes += 32
	}
	return m
}

// follow takes the threads of a state through their forks and constraints, and then over a character.
func (a *automaton) follow(from state, c rune) (flags transition) {
	to := state{behind: sideOf(c)}
	if c == endOfText {
		to.behind = textSide
	}
	before, after := from.behind, to.behind
	if a.direction != forward {
		before, after = after, before
	}
	reached := make([]int32, 0, 2*len(from.threads))
	visit := func(at int32) {
		if !a.visited[at] {
			a.visited[at], reached = true, append(reached, at)
		}
	}
	for _, thread := range from.threads {
		visit(thread)
	}
	for done := 0; done < len(reached); done++ {
		switch i := a.program[reached[done]]; {
		case reached[done] == accept:
			flags = matched
		case i.test == nil:
			visit(i.next)
			visit(i.other)
		case i.test.op == constraint:
			if i.test.holdsBetween(before, after) {
				visit(i.next)
			}
		case i.test.characters().has(c):
			to.threads = append(to.threads, i.next)
		}
	}
	for _, at := range reached {
		a.visited[at] = false
	}
	if a.direction == sweeping {
		to.threads = append(to.threads, a.entry)
	}
	if !a.pattern.constrained {
		to.behind = otherSide
	}
	slices.Sort(to.threads)
	to.threads = slices.Compact(to.threads)
	a.pattern.matcher.spend(callCost + len(reached))
	return a.enter(to) | flags
}

package regex

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// prefilter is what can be known about where a pattern's matches start, without running an automaton.
type prefilter struct {
	anchored bool      // every match starts at the start of the subject
	empty    bool      // a match may be empty
	firsts   [256]bool // the bytes with which a match may start

	literal []byte // a string that every match contains
	lead    width  // from the start to the literal
	rarest  int    // the index of the literal's byte that is likely to be seen least
}

// width bounds a number of bytes.
type width struct{ least, most int }

// endless is more bytes than a subject has.
const endless = 1 << 40

func (w width) plus(other width) width {
	return width{min(w.least+other.least, endless), min(w.most+other.most, endless)}
}

func newPrefilter(root *node) (c prefilter) {
	var run []byte
	var passed, lead width
	for _, atom := range root.appendAtoms(nil) {
		c.anchored = c.anchored || atom.op == constraint && atom.source == textStart && passed.most == 0
		if only, ok := atom.onlyCharacter(); !ok {
			run = nil
		} else {
			if len(run) == 0 {
				lead = passed
			}
			if run = utf8.AppendRune(run, only); len(run) > len(c.literal) {
				c.literal, c.lead = run, lead
			}
		}
		passed = passed.plus(atom.width())
	}
	for i, b := range c.literal {
		if commonness(b) < commonness(c.literal[c.rarest]) {
			c.rarest = i
		}
	}
	if c.empty = c.addFirsts(root); c.empty {
		c.allowFirsts(charSet{0, utf8.MaxRune})
	}
	return c
}

// commonness ranks a byte by how often it is likely to occur in prose, names and addresses.
func commonness(b byte) int {
	if b >= 0xc0 {
		return 256 // it starts all the letters of some alphabet
	}
	return strings.IndexByte(`zqjxkvb:,-"9876543y/.gfwpm210ucdlhrsnioate `, b)
}

// appendAtoms lists the parts of a node that follow each other.
func (n *node) appendAtoms(atoms []*node) []*node {
	if n.op != sequence && n.op != capture {
		return append(atoms, n)
	}
	for _, sub := range n.subs {
		atoms = sub.appendAtoms(atoms)
	}
	return atoms
}

func (n *node) onlyCharacter() (rune, bool) {
	if n.op != character || len(n.characters()) != 2 {
		return 0, false
	}
	return n.set[0], n.set[0] == n.set[1]
}

func (n *node) width() width {
	if n.measured == nil {
		n.measured = new(n.measure())
	}
	return *n.measured
}

func (n *node) measure() (w width) {
	switch n.op {
	case character:
		if set := n.characters(); len(set) > 0 && set[len(set)-1] < utf8.RuneSelf {
			return width{1, 1}
		}
		return width{1, utf8.UTFMax}
	case reference:
		return width{0, endless}
	case sequence, capture:
		for _, sub := range n.subs {
			w = w.plus(sub.width())
		}
	case alternation:
		w.least = endless
		for _, sub := range n.subs {
			choice := sub.width()
			w = width{min(w.least, choice.least), max(w.most, choice.most)}
		}
	case repetition:
		round := n.subs[0].width()
		if w = w.plus(width{round.least * n.min, round.most * n.max}); n.max == unbounded {
			w.most = endless
		}
	}
	return w
}

// addFirsts allows the bytes with which a node can start, and reports whether it may take none.
func (c *prefilter) addFirsts(n *node) (empty bool) {
	switch n.op {
	case character:
		c.allowFirsts(n.characters())
		return false
	case reference:
		c.allowFirsts(charSet{0, utf8.MaxRune})
	case sequence, capture:
		for _, sub := range n.subs {
			if !c.addFirsts(sub) {
				return false
			}
		}
	case alternation:
		for _, sub := range n.subs {
			empty = c.addFirsts(sub) || empty
		}
		return empty
	case repetition:
		return c.addFirsts(n.subs[0]) || n.min == 0
	}
	return true
}

func (c *prefilter) allowFirsts(set charSet) {
	for ; len(set) > 0 && set[0] < utf8.RuneSelf; set = set[2:] {
		for b := set[0]; b <= min(set[1], utf8.RuneSelf-1); b++ {
			c.firsts[b] = true
		}
		if set[1] >= utf8.RuneSelf {
			break
		}
	}
	for b := 0xc0; b < len(c.firsts) && len(set) > 0; b++ {
		c.firsts[b] = true
	}
}

// nextStart returns the first offset at or after from at which a match may start. It also returns the last start that
// the same occurrence of the literal allows. Pass that as last in the next call, and nowhere in the first.
func (c *prefilter) nextStart(s []byte, from, last int) (int, int) {
	for ; !c.anchored || from == 0; from++ {
		if from > last {
			if from+c.lead.least > len(s) {
				break
			}
			if last = len(s); len(c.literal) > 0 {
				at := c.indexIn(s, from+c.lead.least)
				if at == nowhere {
					break
				}
				from, last = max(from, at-c.lead.most), at-c.lead.least
			}
		}
		if from == len(s) && c.empty || from < len(s) && c.firsts[s[from]] {
			return from, last
		}
	}
	return nowhere, nowhere
}

// indexIn finds the literal by its rarest byte, unless that turns out to be common.
func (c *prefilter) indexIn(s []byte, from int) int {
	const tries = 4
	for range tries {
		if from+len(c.literal) > len(s) {
			return nowhere
		}
		i := bytes.IndexByte(s[from+c.rarest:], c.literal[c.rarest])
		if i < 0 {
			return nowhere
		}
		if from += i + 1; bytes.HasPrefix(s[from-1:], c.literal) {
			return from - 1
		}
	}
	if i := bytes.Index(s[from:], c.literal); i >= 0 {
		return from + i
	}
	return nowhere
}

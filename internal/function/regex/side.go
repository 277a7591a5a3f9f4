package regex

import "unicode/utf8"

// side is all that a constraint such as ^ or \m needs to know about the character on one side of an offset.
type side uint8

const (
	otherSide side = iota
	wordSide
	wideWordSide // a letter or a digit outside ASCII
	lineSide     // a newline
	textSide     // nothing
	sides
)

var asciiSides = func() (table [utf8.RuneSelf]side) {
	for c := range rune(len(table)) {
		if isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			table[c] = wordSide
		}
	}
	table['\n'] = lineSide
	return table
}()

func sideOf(c rune) side {
	switch {
	case c < utf8.RuneSelf:
		return asciiSides[c]
	case wordCharacters().has(c):
		return wideWordSide
	}
	return otherSide
}

func sideBefore(s []byte, at int) side {
	switch {
	case at == 0:
		return textSide
	case s[at-1] < utf8.RuneSelf:
		return asciiSides[s[at-1]]
	}
	c, _ := utf8.DecodeLastRune(s[:at])
	return sideOf(c)
}

func sideAfter(s []byte, at int) side {
	if at == len(s) {
		return textSide
	}
	c, _ := utf8.DecodeRune(s[at:])
	return sideOf(c)
}

// holdsBetween tests a constraint.
func (n *node) holdsBetween(before, after side) bool {
	switch n.source {
	case textStart:
		return before == textSide
	case lineStart:
		return before >= lineSide
	case textEnd:
		return after == textSide
	case lineEnd:
		return after >= lineSide
	case wordStart:
		return !n.isWord(before) && n.isWord(after)
	case wordEnd:
		return n.isWord(before) && !n.isWord(after)
	}
	return n.isWord(before) != n.isWord(after) == (n.source == wordEdge)
}

func (n *node) isWord(s side) bool { return s == wordSide || s == wideWordSide && !n.asciiWords }

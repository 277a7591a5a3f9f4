package builtin

import (
	"io"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// longSearch is the most steps that a search may take without a poll.
const longSearch = 1 << 24

// sizeOf counts the states of an expression, with its counts written out.
func sizeOf(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += sizeOf(sub)
	}
	return size * max(1, tree.Min, tree.Max)
}

// readerOf gives nil if a search of the string is sure to be short. Otherwise it must go through
// the reader, which is slower, but is the only way to stop package regexp.
func (p *pattern) readerOf(s []byte) io.RuneReader {
	steps := len(s) * p.size
	if p.call.spend(steps) == nil && steps <= longSearch {
		return nil
	}
	return &stoppableReader{p, s}
}

func (p *pattern) search(compiled *regexp.Regexp, s []byte) match {
	if slow := p.readerOf(s); slow != nil {
		return compiled.FindReaderSubmatchIndex(slow)
	}
	return compiled.FindSubmatchIndex(s)
}

// stoppableReader ends early if the call is stopped.
type stoppableReader struct {
	pattern *pattern
	rest    []byte
}

func (r *stoppableReader) ReadRune() (char rune, size int, err error) {
	if len(r.rest) == 0 || r.pattern.call.spend(r.pattern.size) != nil {
		return 0, 0, io.EOF
	}
	char, size = utf8.DecodeRune(r.rest)
	r.rest = r.rest[size:]
	return char, size, nil
}

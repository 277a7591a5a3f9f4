package regex

import (
	"io"
	"regexp"
	"unicode/utf8"
)

// A Meter is told of the steps that matching takes, and stops that by returning an error.
type Meter func(steps int) error

// longSearch is the most steps that a search may take without telling the Meter.
const longSearch = 1 << 24

// size counts the states of a pattern, with its counts written out.
func (n *node) size() int {
	size := 1
	for _, sub := range n.subs {
		size += sub.size()
	}
	return size * max(1, n.min, n.max)
}

// stops tells the Meter of some steps, and reports whether matching is to end.
func (p *Pattern) stops(steps int) bool {
	p.stopped = p.meter(steps)
	return p.stopped != nil
}

// readerOf gives nil if a search of the string is sure to be short. Otherwise it must go through
// the reader, which is slower, but is the only way to stop package regexp.
func (p *Pattern) readerOf(s []byte) io.RuneReader {
	if steps := len(s) * p.size; !p.stops(steps) && steps <= longSearch {
		return nil
	}
	return &stoppableReader{p, s}
}

func (p *Pattern) search(compiled *regexp.Regexp, s []byte) Match {
	if slow := p.readerOf(s); slow != nil {
		return compiled.FindReaderSubmatchIndex(slow)
	}
	return compiled.FindSubmatchIndex(s)
}

// stoppableReader ends early if matching is stopped.
type stoppableReader struct {
	pattern *Pattern
	rest    []byte
}

func (r *stoppableReader) ReadRune() (char rune, size int, err error) {
	if len(r.rest) == 0 || r.pattern.stops(r.pattern.size) {
		return 0, 0, io.EOF
	}
	char, size = utf8.DecodeRune(r.rest)
	r.rest = r.rest[size:]
	return char, size, nil
}
